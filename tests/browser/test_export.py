import random

import pytest

from swampwatch.cli import main
from tests.driving import picture, settle


@pytest.fixture(scope="module")
def exported(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "swampwatch.html"
    assert main(["export", "--out", str(path)]) == 0
    return path


def test_the_export_is_small_works_offline_and_shows_what_the_server_does(visit, exported):
    assert exported.stat().st_size < 15e6
    copy, served, rng = visit("more=1", url=exported.as_uri(), offline=True), visit(), random.Random(0)
    for step in range(30):
        if step % 3:
            dial = copy.locator(f"#dial-{rng.choice(['noise', 'cosine', 'spread', 'delta', 'window'])}")
            dial.fill(str(rng.randint(0, int(dial.get_attribute("max")))))
        else:
            targets = copy.locator(rng.choice([".cells button:not([id$=opinion])", "[name=rank]"]))
            targets.nth(rng.randrange(targets.count())).click()
        values = settle(copy).evaluate("Swampwatch.shown.values")
        served.evaluate("set => Swampwatch.send({ set })", values)
        assert picture(copy) == picture(settle(served))
    copy.wait_for_function("location.search.slice(1) === Swampwatch.shown.url")
    copy.reload()
    assert picture(settle(copy)) == picture(served)
