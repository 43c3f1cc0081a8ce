import csv
import io
import json
import re
from html import unescape
from urllib.parse import parse_qsl

import pytest

from cp_engine.store.cache import Store
from swampwatch.cli import main
from swampwatch.explore.state import ExploreState
from swampwatch.findings.studies import DRAWN, NAMES, StudySpec, study


@pytest.fixture
def tables():
    return {name: Store().load(StudySpec(name)) for name in NAMES}


def test_an_answer_follows_its_table(tables):
    assert study("collinearity").answer(tables["collinearity"])[0] == "No."
    for row in tables["collinearity"]:
        row["kept"] = 1.0
    assert study("collinearity").answer(tables["collinearity"])[0] == "Yes."


@pytest.mark.parametrize("noise", ["0", "0.01"])
@pytest.mark.parametrize("spread", ["1", "20"])
def test_every_map_cell_opens_a_tensor_that_is_typical_of_it(visit, noise, spread):
    cells = re.findall(
        r'href="\?([^"]+)".*?>(\d+)</a>', visit(page="findings", noise=noise, spread=spread).look()["html:map"]
    )
    beside = [link for link, _ in cells if "column=settled" in link]
    assert len(cells) == 153 + len(beside) == 162
    for link, share in cells:
        state = ExploreState()
        assert state.apply(dict(parse_qsl(unescape(link)))) == []
        if (survey := Store().load(state.spec)) and share != "50":  # a refit's late sweeps differ between processors
            assert (survey.named_ranks(state.shown_rule)[state.tensor - 1] == 3) == (int(share) > 50), link


def test_the_redrawn_rank_cells_are_explores(visit):
    table = visit(page="findings", essays=20).look()["html:still-5-numbers"]
    cells = re.findall(r'id="cell-\d-yours".*?<b>(.*?)</b>', visit(page="explore").settle()["html:cells"])
    assert " ".join(cells).replace("+", "") in re.sub(" ?[✓✗]", "", table)


def test_the_spread_dial_moves_only_the_figures_of_leaning_terms(visit):
    one, twenty = (visit(page="findings", essays=spread).look() for spread in (1, 20))
    tables = [key for key in one if key.startswith("html:") and key.endswith("-numbers")]
    assert len(tables) == 9
    assert [key for key in tables if one[key] == twenty[key]] == ["html:still-1-numbers", "html:still-2-numbers"]


@pytest.mark.parametrize("family", ["slow", "noisy"])
def test_answers_hold_no_raw_numbers(visit, family):
    frame = visit(page="findings", family=family).look()
    for name in DRAWN:
        assert not re.search(r"\de-\d|\.\d{7}|\bnan\b|undefined", frame[f"html:{name}-answer"])


def test_a_study_reruns_to_csv_and_json(capsys, tmp_path):
    options = ["study", "overshoot", "--tensors", "2", "--size", "4"]
    assert main([*options, "--out", str(tmp_path / "a.json")]) == main(options) == 0
    stored, printed = json.loads((tmp_path / "a.json").read_text()), capsys.readouterr().out
    assert [float(row["excess"]) for row in csv.DictReader(io.StringIO(printed))] == [row["excess"] for row in stored]
    assert main([*options, "--seed", "1"]) == 0
    assert capsys.readouterr().out != printed


def test_studies_are_listed_and_a_wrong_name_is_refused(capsys):
    assert main(["study", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(NAMES)
    assert main(["study", "nothing"]) == 1
    assert "Choose from map" in capsys.readouterr().err
