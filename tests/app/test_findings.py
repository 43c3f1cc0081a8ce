import csv
import io
import json
import re
from urllib.parse import parse_qsl

import pytest

from cp_engine.experiments.store import Store
from cp_engine.experiments.studies import NAMES, StudySpec
from swampwatch.cli import main
from swampwatch.findings.answers import ANSWERS
from swampwatch.findings.claims import claims


@pytest.fixture
def tables():
    return {name: Store().load(StudySpec(name)) for name in NAMES}


def test_a_verdict_follows_its_table(tables):
    def verdict():
        return next(claim.verdict for claim in claims(tables) if claim.claim.startswith("δ = 10⁻³ keeps"))

    assert (verdict(), ANSWERS["collinearity"](tables["collinearity"])[0]) == ("fails", "No.")
    for row in (*tables["cost"], *tables["collinearity"]):
        row["kept"] = 1.0
    assert (verdict(), ANSWERS["collinearity"](tables["collinearity"])[0]) == ("holds", "Yes.")


def test_every_claim_links_to_a_valid_setting(capsys, visit):
    assert main(["claims", "--json"]) == 0
    checked = json.loads(capsys.readouterr().out)
    assert {claim["verdict"] for claim in checked} == {"holds", "fails"}

    for link in {claim["link"] for claim in checked}:
        visitor, query = visit(**dict(parse_qsl(link[1:]))), dict(parse_qsl(link[1:]))
        assert visitor.page.notices == []
        assert set(query) - {"page"} <= set(visitor.page.state.texts())


@pytest.mark.parametrize("family", ["slow", "noisy"])
def test_answers_hold_no_raw_numbers(visit, family):
    frame = visit(page="findings", family=family).look()
    for name in ANSWERS:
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
