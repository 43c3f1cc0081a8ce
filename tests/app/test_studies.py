import math

import numpy as np
import pytest
from scipy.stats import binomtest

from cp_engine.store.cache import Store
from swampwatch.findings.samples import Sample
from swampwatch.findings.studies import NAMES, StudySpec, study
from swampwatch.findings.tables import rate


def shipped(name):
    return Store().load(StudySpec(name))


@pytest.mark.parametrize(("hits", "count"), [(0, 60), (13, 60), (60, 60), (297, 300)])
def test_intervals_match_scipy(hits, count):
    row, theirs = rate("r", np.arange(count) < hits), binomtest(hits, count).proportion_ci(method="wilson")
    assert (row["r_low"], row["r_high"]) == pytest.approx(tuple(theirs), abs=1e-4)


def test_the_scoreboard_runs_the_real_library():
    table, fresh = shipped("scoreboard"), study("scoreboard").measure(None, Sample(tensors=2))
    assert [row["method"] for row in fresh] == table.column("method")
    assert all(row["right"] + row["undecided"] + row["wrong"] == pytest.approx(1) for row in table)
    assert fresh[-1]["method"].startswith("TensorLy") and fresh[-1]["right"] > 0
    assert fresh[0]["right"] == 1


@pytest.mark.parametrize("name", [name for name in NAMES if name != "scoreboard"])
def test_a_shipped_study_equals_a_rerun_of_its_first_point(name):
    table, module = shipped(name), study(name)
    assert min(table.column("tensors")) >= 60
    for stored, fresh in zip(table, module.measure(module.POINTS[0], Sample())):
        assert list(stored) == list(fresh)
        for column, value in fresh.items():
            if f"{column}_low" in fresh and not math.isnan(value):  # late sweeps differ between processors
                low, high = stored[f"{column}_low"], stored[f"{column}_high"]
                assert low - 1e-9 <= value <= high + 1e-9, "Run `swampwatch precompute`."


@pytest.mark.parametrize(
    ("cosine", "spread", "counts"),
    [
        ("0.9", 1, (60, 60, 60, 60)),
        ("0.9", 10, (59, 41, 51, 54)),
        ("0.9", 20, (49, 12, 33, 38)),
        ("0.99", 10, (6, 9, 5, 5)),
    ],
)
def test_the_map_agrees_with_an_independent_prototype(cosine, spread, counts):
    # Its counts are of 60 other tensors, so allow three standard errors of the difference.
    for delta, count in zip((0, 1e-2, 1e-3, 1e-4), counts):
        ours = shipped("map").one(noise=0, cosine=cosine, spread=spread, delta=delta)["right"]
        pooled = (ours + count / 60) / 2
        assert abs(ours - count / 60) <= 3 * math.sqrt(2 * pooled * (1 - pooled) / 60)
