from urllib.parse import urlsplit

import pytest
from bokeh.server.util import check_allowlist

from swampwatch.server.origins import allowed_origins


@pytest.mark.parametrize(
    ("given", "browser", "allowed"),
    [
        ([], "http://localhost:8080", True),
        ([], "http://[::1]:8080", True),
        ([], "http://class.example:5006", False),
        (["class.example:443"], "https://class.example", True),
        (["https://Class.Example/"], "https://class.example", True),
        (["class.example"], "http://class.example", True),
        (["class.example:5006"], "http://class.example:5006", True),
        (["class.example:5006"], "http://class.example:5007", False),
        (["class.example:443"], "https://other.example", False),
    ],
)
def test_bokeh_matches_the_origin_that_a_browser_sends(given, browser, allowed):
    assert check_allowlist(urlsplit(browser).netloc, allowed_origins("0.0.0.0", 5006, given)) is allowed


def test_a_bad_origin_is_named():
    with pytest.raises(ValueError, match="name:port"):
        allowed_origins("0.0.0.0", 5006, ["name:port"])
