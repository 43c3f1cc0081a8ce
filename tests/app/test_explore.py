import re

import pytest

import cp_engine as cp
from cp_engine.experiments.grid import COSINES, NOISES, Setting
from cp_engine.experiments.store import Store
from swampwatch.jobs import results


def test_markers_and_caption_match_independent_fits(visit):
    frame, problem = visit(delta=0.02, window=20).settle(), cp.Leaning(index=4)
    fits = [cp.fit(problem.tensor(), 3, init=problem.start(3, n), stop=cp.Window(0.02, 20)) for n in range(5)]
    sweeps = [fit.stop.sweep for fit in fits]
    assert frame["data:stops"]["x"] == sweeps
    assert frame["data:stops"]["y"] == pytest.approx([fit.error for fit in fits], rel=1e-4)
    assert f"sweep {min(sweeps)} to {max(sweeps)}" in frame["html:caption"]
    assert "precomputed" in frame["html:source"]


def test_every_grid_position_draws_at_once_with_readable_numbers(visit):
    visitor = visit()
    for step, (noise, cosine) in enumerate((noise, cosine) for noise in NOISES for cosine in COSINES):
        visitor.send(noise=noise, cosine="random" if cosine is None else cosine, rank=2 + step % 4, tensor=1 + step % 6)
        frame = visitor.look()
        assert not frame["busy"]
        assert not re.search(r"\de-\d|\.\d{7}|\bnan\b|\binf\b|undefined", frame["html:caption"] + frame["html:why"])


def test_a_typed_delta_is_refitted_and_agrees_with_the_shipped_columns(visit):
    typed, shipped = visit(delta=0.0123, column="0.01").settle(), visit().settle()
    assert "refitted" in typed["html:source"]
    assert typed["data:stops"]["x"] == shipped["data:stops"]["x"]


def test_missing_files_lead_to_a_refit_of_the_same_picture(visit, monkeypatch, tmp_path):
    shipped = dict(visit(noise=0.01).settle())
    monkeypatch.setattr(results, "STORE", Store(tmp_path))
    monkeypatch.setattr(results, "_CACHE", {})
    refitted = visit(noise=0.01).settle()
    assert "refitted" in refitted["html:source"]
    assert refitted["data:stops"]["x"] == shipped["data:stops"]["x"]


def test_a_newer_request_replaces_an_older_one_and_cancel_goes_back(visit):
    visitor = visit(noise=0.001)
    visitor.settle()
    for seed in range(1, 6):
        visitor.send(seed=seed, size=12, cap=20000)
        assert visitor.wait_until(lambda shown: "curves-panel" not in shown["mark:stale"])["busy"]
        assert len(results.FITS) == 1
    visitor.send("cancel")
    assert (visitor.look()["url"], visitor.shown["busy"], len(results.FITS)) == ("noise=0.001", False, 0)


def test_a_buried_term_is_not_blamed_on_the_stop(visit):
    frame = visit(noise=0.03, cosine=0.99).settle()
    assert "no fault of the stop" in frame["html:why"]
    assert 'class="wrong"' not in frame["html:cells"]


@pytest.mark.parametrize("rule", ["collinearity", "agreement", "ridge"])
def test_each_proposed_rule_can_be_chosen(visit, rule):
    problem = Setting(seed=1).problem(4)  # off the grid, so that both sides are fitted on this processor
    kind = {"collinearity": cp.CollinearityWindow, "agreement": cp.Agreement}.get(rule, cp.Window)
    starts = [problem.start(3, number) for number in range(5)]
    traces = cp.record([problem.tensor()] * 5, starts, stop=kind(1e-2), ridge=1e-4 * (rule == "ridge"))
    assert visit(rule=rule, seed=1).settle()["data:stops"]["x"] == [len(trace) for trace in traces]
