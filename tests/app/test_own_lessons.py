import gzip
import json
import re
from base64 import b64decode

import pytest

from swampwatch import lessons
from swampwatch.cli import main
from swampwatch.export import OFFERS, pages, steps
from swampwatch.site import trying_texts
from swampwatch.site.rehearsal import use_lessons
from swampwatch.story import FIGURES
from tests.driving import ROOT, drawn

DOCUMENTED = re.search(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text("utf-8"), re.DOTALL)[1]
HEAD = 'version = 1\n[mine]\ntitle = "Mine"\n\n[[mine.steps]]\ntext = "Look."\n\n[[mine.steps]]\n'
ASKS = 'text = "Look."\nquestion = "Which?"\nreveal = "So."\n'


@pytest.fixture
def use(tmp_path):
    ours = dict(lessons.LESSONS)

    def write_and_use(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        use_lessons(tmp_path / "mine.toml")

    yield write_and_use
    lessons.use(ours)


def test_the_export_names_a_step_that_is_off_its_grid(use):
    assert steps.off_the_grid(OFFERS) == []
    use(HEAD + 'text = "Look."\ndials = "cosine=0.7&window=30"\n')
    (line,) = steps.off_the_grid(OFFERS)
    assert "step 2" in line and "window 30" in line and "cosine" not in line


def test_a_swamps_step_counts_what_the_page_shows_and_holds_it_back(use, visit):
    use(HEAD + 'page = "swamps"\ntext = "Look."\nreveal = "{{ alarms }} false alarms"\n')
    assert visit(lesson="mine", step=2).settle()["html:count"] == ""
    shown = visit(lesson="mine", step=2, guess=9).settle()
    assert re.search(r"\d+ false alarms", shown["html:lesson"])[0] in shown["html:count"]


def test_our_own_lessons_are_a_valid_start_even_as_windows_saves_them(use, capsys):
    before = lessons.order()
    assert main(["lessons"]) == 0
    use(capsys.readouterr().out.replace("\n", "\r\n"), "utf-8-sig")
    assert lessons.order() == before


def test_the_documented_example_plays_across_pages(use, visit):
    use(DOCUMENTED)
    visitor = visit(lesson="week-3")
    assert visitor.settle()["alone"] == "wall"
    assert visitor.send("next") == {"go": "?lesson=week-3&step=2&guess=0"}
    visitor = visit(lesson="week-3", step=2)
    asked = visitor.settle()
    assert [xs[-1] for xs in drawn(asked, "whole")["xs"]] == drawn(asked, "stops")["x"]
    assert all(re.fullmatch(r"start \d", label) for label in drawn(asked, "stops")["name"])
    visitor.send("guess", 2)
    early = drawn(visitor.settle(), "stops")["shape"].count("inverted_triangle")
    assert f"<b>Right.</b> It stops {early} of" in visitor.shown["html:lesson"]
    assert visitor.shown["values"]["delta"] == "0.01"
    assert "<math" in visitor.shown["html:lesson"]
    assert "no lesson “plateau”" in visit(lesson="plateau").look()["html:notices"]


@pytest.mark.parametrize(
    "where", ['dials = "?page=swamps&threshold=0.1"', 'page = "findings"', 'page = "data"\ndials = "example=trace"']
)
def test_a_step_can_stand_on_any_page(use, visit, where):
    use(f'{HEAD}{where}\n{ASKS}options = [{{ text = "A" }}, {{ text = "B", right = true }}]')
    assert "✓ B" in visit(lesson="mine", step=2, guess=1).settle()["html:lesson"]
    tables = (
        gzip.decompress(b64decode(steps.packed_table(offer))) for offer in (pages.SWAMPS, pages.FINDINGS, pages.DATA)
    )
    assert sum("mine,2,1" in json.loads(table)["states"] for table in tables) == 1


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('txet = "Look."', "Did you mean “text”"),
        ("text = 3", "`text` must be text"),
        ('text = "Look."\npage = "swamp"', "Did you mean “swamps”"),
        ('text = "Look."\nfigure = "walls"', "Did you mean “wall”"),
        ('text = "Look."\nfigure = "wall"\ndials = "wall=up"', "no position “up”"),
        ('text = "Look."\nfigure = "slow"\ndials = "slow=0.99"', "does not reach 0.99"),
        ('text = "Look."\nfigure = "slow"\nomit = ["residual"]', "no part to hide or omit called “residual”"),
        ('text = "Look."\ndials = "nosie=0.01"', "Did you mean “noise”"),
        ('text = "Look."\nreveal = "So."\nthen = "noise=7"', "noise cannot be “7”"),
        ('text = "Look."\nomit = ["cells-pannel"]', "Did you mean “cells-panel”"),
        ('text = "{{ erly }}"', "'erly' is undefined. This step has: .*early"),
        ('text = "{{ early * [0] * 10**12 }}"\ndials = "delta=0.1"', "runs out of memory"),
        ('text = "{{ early"', "cannot be filled in"),
        ("text = \"{{ study('cost', family='slow').right }}\"", "rows of the study"),
        ("text = \"{{ study('costs').right }}\"", "no study “costs”"),
        (f'{ASKS}options = [{{ text = "A" }}]', "either a `fact`"),
        (f'{ASKS}fact = "erly"\noptions = [{{ text = "A" }}]', "Did you mean “early”"),
        (f'{ASKS}fact = "early"\noptions = [{{ text = "A", below = 0 }}]', "No option is right"),
        (f'{ASKS}fact = "regime"\noptions = [{{ text = "A", below = 1 }}]', "cannot compare"),
        (f'{ASKS}fact = "early"\noptions = [{{ text = "A" }}, {{ text = "B" }}]', "would always be right"),
        (f'{ASKS}fact = "early"\noptions = [{{ text = "A", is = "5" }}, {{ text = "B" }}]', "cannot compare"),
        (f'{ASKS}fact = "regime"\noptions = [{{ text = "A", is = "plateau" }}, {{ text = "B" }}]', "converged, slow"),
        ('text = "Look."\npage = "explore"\ndials = "page=swamps"', "a link to swamps"),
        ('text = "Look."\nfigure = "wall"\ndials = "plateau=stop"', "another figure"),
        (r'text = "a \times b"', "single quotes"),
    ],
)
def test_a_mistake_is_named_with_its_place(use, step, cause):
    with pytest.raises(ValueError, match=rf"mine.toml, lesson “mine”, step 2 \(line 8\): .*{cause}"):
        use(HEAD + step)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2", "has version 2"),
        ("[mine]", "has no version"),
        ("version = 1", "no lesson"),
        (f"{HEAD}text = ", "line 9|end of document"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(use, text, cause):
    with pytest.raises(ValueError, match=cause):
        use(text)


@pytest.mark.parametrize(
    "text", ["{{ ''.__class__.__mro__ }}", "{{ study.__self__.state }}", "{% include 'layout.html' %}"]
)
def test_a_text_cannot_reach_past_its_facts(use, text):
    with pytest.raises(ValueError, match="cannot be filled in"):
        use(f'{HEAD}text = "{text}"')


def test_a_text_that_never_ends_is_stopped_and_named(use, monkeypatch):
    monkeypatch.setattr(trying_texts, "SECONDS", 1)
    loops = "{% for a in range(99999) %}" * 3 + "{% endfor %}" * 3
    with pytest.raises(ValueError, match=r"step 2 \(line 8\): Filling in its text took over"):
        use(f'{HEAD}text = "{loops}"')


def test_a_text_stays_text_but_for_its_styling(use, visit):
    use(f'{HEAD}text = "x < y, <b>so</b> <script>alert(1)</script>"')
    assert "x &lt; y, <b>so</b> &lt;script&gt;" in visit(lesson="mine", step=2).settle()["html:lesson"]


@pytest.mark.parametrize("command", [["serve", "--port", "0"], ["export", "--out", "site.html"]])
def test_nothing_is_served_or_written_after_a_mistake(use, tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.toml").write_text(f"{HEAD}txet = 1")
    assert main([*command, "--lessons", "bad.toml"]) == 1
    assert "step 2" in capsys.readouterr().err
    assert not (tmp_path / "site.html").exists()


VERSION_1_NAMES = {
    "sum": ("data residual term-0 term-1 term-2", "entries error noise size"),
    "solves": ("a ahead b c error fitted", ""),
    "floor": ("ahead error window", "cap delta endless gain last last_change level many near noise pause stop window"),
    "plateau": (
        "a ahead b c data error fitted residual term-0 term-1 term-2 two-terms",
        "cap early fall leaves level many near spread stop stop_error stuck",
    ),
    "slow": ("a error", "equal highest lowest quickest slowest"),
    "ranks": ("ahead error named ranks", "delta early errors loose many named right strict worthwhile"),
    "limit": ("first second sizes sum target", ""),
    "wall": ("error plane term", "arrived cap far growth inside_error inside_term near"),
    "apart": ("alarms catches error plateau strip swamp term", "alarms catches deadline runs threshold window"),
    "cure": ("error plain rivals term", "arrived budget costs errors many newton_growth newton_share ridge sizes"),
}
"""Each figure's parts and facts."""


def test_our_lessons_of_version_1_still_play(use):
    use((ROOT / "tests/app/lessons-version-1.toml").read_text("utf-8"))
    assert len(lessons.order()) == 16


@pytest.mark.parametrize("figure", VERSION_1_NAMES)
def test_a_figure_keeps_its_parts_and_facts_of_version_1(visit, figure):
    visitor, (parts, facts) = visit(page="story"), VERSION_1_NAMES[figure]
    visitor.settle()
    scene = visitor.page.scene(figure)
    assert set(parts.split()) <= {*scene.parts, *FIGURES[figure].former_parts}
    assert set(facts.split()) <= {*scene.facts, *(name for position in scene.positions for name in position.facts)}


@pytest.mark.parametrize(
    "tex", [r"\href{javascript:alert(1)}{x}", r"\text{<img src=x onerror=alert(1)>}", r"\style{color:red}{x}", "$a<b$"]
)
def test_an_equation_can_only_typeset(use, visit, tex):
    use(f"{HEAD}text = 'Look.'\nequation = '{tex}'")
    formula = re.search("<math.*</math>", visit(lesson="mine", step=2).settle()["html:lesson"], re.DOTALL)[0]
    assert all(tag.startswith("m") for tag in re.findall(r"</?(\w+)", formula))
    assert not re.search(r"href=|style=|\$", formula)


@pytest.mark.parametrize(("tex", "words"), [(r"\nosuch x", r"\\nosuch"), (r"x^", "not a whole TeX formula")])
def test_an_equation_that_cannot_be_typeset_is_refused_with_its_step(use, tex, words):
    with pytest.raises(ValueError, match=f"step 2.*{words}"):
        use(f"{HEAD}text = 'Look.'\nequation = '{tex}'")
