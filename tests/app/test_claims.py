import json
from urllib.parse import parse_qsl

import pytest
from scipy.stats import binomtest

import cp_engine as cp
from cp_engine.store.cache import Store
from swampwatch.cli import main
from swampwatch.findings.claims import claims
from swampwatch.findings.essay_claims import CLAIMS
from swampwatch.findings.evidence import Count, Happens, Seldom, Value
from swampwatch.findings.studies import StudySpec
from swampwatch.findings.tables import StudyTable

MADE = [claim for made in CLAIMS.values() for claim in made]
# The spreads at which each claim is not borne out, read off the study's table. All other claims replicate.
FAILS_AT = {
    "slow: finishes": [20],
    "slow: early at 0.01": [1, 3],
    "slow: early at 0.001": [1],
    "slow: 0.01 changes it": [1, 3],
    "slow: cost of 0.001": [1, 3],
    "slow: more aligned": [1, 3],
    "mild: fires": [20],
    "slow: fires": [1, 3],
    "slow: fires after 300": [1, 3, 20],
    "slow: in time": [20],
    "slow: still fires at 0.4": [1, 3],
    "stalled: shrinking": [20],
}


@pytest.fixture
def table():
    return Store().load(StudySpec("essays"))


@pytest.mark.parametrize("share", [0.0, 0.02, 0.3, 0.5, 0.7, 236 / 240, 1.0])
@pytest.mark.parametrize(("hits", "of"), [(0, 6), (2, 6), (5, 6), (6, 6), (24, 24)])
def test_a_count_is_judged_by_scipys_binomial_test(hits, of, share):
    chance = min(binomtest(hits, of, share, alternative=side).pvalue for side in ("less", "greater"))
    assert Count(hits, of).agrees({"value": share}) == (chance >= 0.05)


@pytest.mark.parametrize("claim", MADE, ids=lambda claim: claim.measure)
def test_each_claim_has_its_grade(table, claim):
    graded = claims(table)[MADE.index(claim)]
    failing = [trial.spread for trial in graded.trials if trial.agrees is False]
    assert failing == FAILS_AT.get(claim.measure, [])
    tried = [trial for trial in graded.trials if trial.agrees is not None]
    assert graded.verdict == (
        "replicates" if not failing else "contradicted" if len(failing) == len(tried) else "depends"
    )
    assert bool(graded.depends_on) == (graded.verdict == "depends")


@pytest.mark.parametrize("claim", MADE, ids=lambda claim: claim.measure)
def test_each_claim_can_pass_and_can_fail(table, claim):
    def grade(*values):
        rows = [
            row | {"count": 300, "value": v, "value_low": v, "value_high": v}
            for row, v in zip(table.where(measure=claim.measure), values)
        ]
        return claims(StudyTable([*(row for row in table if row["measure"] != claim.measure), *rows]))[
            MADE.index(claim)
        ].verdict

    match claim.report:
        case Count(hits, of):
            good, bad = hits / of, float(2 * hits < of)
        case Happens():
            good, bad = 1.0, 0.0
        case Seldom():
            good, bad = 0.0, 1.0
        case Value(value):
            good, bad = value, 10 * value
    assert (grade(good, good, good), grade(bad, bad, bad)) == ("replicates", "contradicted")
    assert grade(good, bad, good) == ("depends" if len(table.where(measure=claim.measure)) > 1 else "replicates")


def test_a_rate_equals_one_from_plain_fits(table):
    fired = 0
    for problem in (cp.Leaning(spread=3, index=index) for index in range(300)):
        fired += cp.Deadline().fires(cp.run(problem.tensor(), 3, init=problem.start(3, 0), max_sweeps=50).trace) > 0
    assert table.one(measure="slow: in time", spread=3)["value"] == pytest.approx(fired / 300, abs=0.01)


def test_the_command_gives_grades_and_valid_links(capsys, visit):
    assert main(["claims", "--json"]) == 0
    graded = json.loads(capsys.readouterr().out)
    assert {claim["verdict"] for claim in graded} <= {"replicates", "depends", "contradicted"}
    assert {claim["stance"] for claim in graded} == {"made", "refused"}
    for link in {trial["link"] for claim in graded for trial in claim["trials"]}:
        assert visit(**dict(parse_qsl(link[1:]))).page.notices == []


@pytest.mark.parametrize("spread", [1, 3, 20])
def test_a_claim_about_ranks_opens_a_tensor_that_shows_the_commoner_outcome(table, visit, spread):
    graded = claims(table)[[claim.measure for claim in MADE].index("slow: 0.01 changes it")]
    (trial,) = (trial for trial in graded.trials if trial.spread == spread)
    state = visit(**dict(parse_qsl(trial.link[1:]))).page.state
    usual, loose = (
        Store().load(state.spec).named_ranks(rule)[state.tensor - 1] for rule in (cp.Usual(), state.shown_rule)
    )
    assert (usual != loose) == (table.one(measure="slow: 0.01 changes it", spread=spread)["value"] > 0.5)
