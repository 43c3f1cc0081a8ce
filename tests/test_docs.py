import re
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

from cp_engine.tensors import term_cosines
from swampwatch.site import open_page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(capsys):
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)), {})
    assert "rule fired at sweep" in capsys.readouterr().out


def test_the_worked_examples_run_on_the_raw_files(shared, monkeypatch, tmp_path):
    for path in (shared / "data").glob("*.np?"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(
        "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/modelling.md").read_text("utf-8"), re.DOTALL)),
        names := {},
    )
    published = np.load("dreem_published_loadings.npz")
    cosines = term_cosines([published["em_loadings"], published["ex_loadings"]], names["six"].factors[1:])
    assert min(cosines.max(axis=0).min(), cosines.max(axis=1).min()) >= 0.96


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
    for link in map(urlsplit, re.findall(r"\]\((.*?)\)", page.read_text("utf-8"))):
        if link.hostname == "localhost":
            assert open_page(dict(parse_qsl(link.query)), lambda: None).notices == []
        elif link.path:
            assert (page.parent / link.path).is_file()
