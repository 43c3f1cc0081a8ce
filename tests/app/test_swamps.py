import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.cache import Store
from swampwatch.common.endings import Ending
from swampwatch.common.gallery import GallerySpec
from swampwatch.site.shipped import SHIPPED
from swampwatch.swamps.plateaus import CANCELLING, PAIRS, PAUSE, PlateausSpec
from tests.driving import drawn


def test_the_count_matches_independent_fits(visit):
    test, flagged = cp.Deadline(0.33, 15, 40), {}
    for kind in (Ending.ORDINARY, Ending.PLATEAU, Ending.SWAMP, Ending.STALL):
        spec = GallerySpec(kind, cosine=0.8)
        fits = [cp.run(p.tensor(), spec.rank, init=start, max_sweeps=40) for p, start in map(spec.run, range(30))]
        flagged[kind] = sum(test.fires(fit.trace) > 0 for fit in fits)
    frame = visit(page="swamps", threshold=0.33, window=15, deadline=40, cosine=0.8, more=1).settle()
    assert f"{flagged.pop(Ending.SWAMP)} catches, {sum(flagged.values())} false alarms" in frame["html:count"]
    assert [len(drawn(frame, tag, "strip")["x"]) for tag in ("catches", "alarms")] == [30, 90]


def test_a_ridge_keeps_the_swamps_terms_small(visit):
    plain, ridged = (
        drawn(visit(page="swamps", ridge=ridge).settle(), "line", "term-stack-2")["y"] for ridge in (0, 0.01)
    )
    assert max(ridged) < max(plain) / 3


def test_the_look_ahead_names_each_regime(visit):
    frame = visit(page="swamps", opinion=1).settle()
    for slot, regime in enumerate(["a floor", "a plateau or a slow fit", "a swamp", "a plateau or a slow fit"]):
        assert f"<b>{regime}</b>" in frame[f"html:opinion-{slot}"]


def test_it_opens_on_a_plateau_beside_a_swamp_and_counts_what_it_draws(visit):
    frame = visit(page="swamps").settle()
    markers = drawn(frame, "alarms", "strip")["shape"]
    catches = drawn(frame, "catches", "strip")["tone"].count("swamp")
    assert [text for _, text in frame["plot:strip"]["y"]["ticks"]] == ["swamp", "plateau"]
    assert f"{catches} catches, {markers.count('x')} false alarms" in frame["html:count"]


@pytest.mark.parametrize("spec", [spec for spec in SHIPPED if isinstance(spec, GallerySpec)], ids=str)
def test_the_run_shown_gets_its_familys_commonest_verdict(spec):
    gallery, test = Store().load(spec), cp.Deadline()
    flags = test.says_boundary(gallery.fired(test))
    assert (flags == flags[gallery.shown]).mean() >= 0.5


def test_a_window_as_long_as_the_deadline_is_explained(visit):
    assert "cannot fire before its window ends" in visit(page="swamps", window=50).settle()["html:count"]


def test_a_chosen_run_is_drawn_with_its_own_verdict(visit):
    spec, marks = GallerySpec(Ending.PLATEAU), visit(page="swamps").settle()["marks:strip:alarms"]
    (chosen,) = next(mark["sets"] for mark in marks if mark.get("shape") == "x")
    frame = visit(page="swamps", **chosen).settle()
    problem, start = spec.run(int(chosen["run"].split("-")[1]) - 1)
    assert "A false alarm" in frame["html:run-1"]
    errors = cp.run(problem.tensor(), 3, init=start, max_sweeps=20).trace.error
    assert drawn(frame, "line", "error-stack-1")["y"][:20] == pytest.approx(errors, rel=1e-4)


def test_the_pencil_test_stands_beside_the_deadline_test(visit):
    frame = visit(page="swamps", more=1).settle()
    assert "30 catches, 0 false alarms" in frame["html:pencil-count"]
    apart, meeting, turning = (drawn(frame, "", f"pencil-{place}") for place in range(3))
    assert (len({*apart["x"][1:]}), np.ptp(meeting["x"][1:]) < 1e-4, min(turning["y"]) < -0.1) == (3, True, True)


@pytest.mark.parametrize("number", range(1, PAIRS + 1))
def test_a_pair_is_flat_at_one_height_and_only_one_has_an_answer_ahead(number):
    plateaus, runs = Store().load(PlateausSpec()), {}
    for film in plateaus.films(number):
        problem = film.setting.problem(film.tensor)
        runs[film.setting.is_swamp] = problem, cp.run(problem.tensor(), film.rank, init=problem.start(film.rank, 0))
    (mixture, plateau), (_, swamp) = runs[False], runs[True]
    assert swamp.trace.error[PAUSE - 1] == pytest.approx(plateau.trace.error[PAUSE - 1], rel=0.01)
    assert all(fit.trace.error[PAUSE - 1] > 0.98 * fit.trace.error[PAUSE - 11] for fit in (plateau, swamp))
    assert cp.run(mixture.tensor(), 3, init=mixture.factors()).error < plateau.trace.error[PAUSE - 1] / 10
    assert swamp.error > 0.85 * swamp.trace.error[PAUSE - 1]
    assert swamp.trace.largest_term[-1] > 3 * swamp.trace.largest_term[PAUSE - 1] and swamp.trace.cosine[-1] < -0.98
    assert plateaus.cancels[number - 1] == (plateau.trace.cosine[PAUSE - 1 :].min() < CANCELLING)


def test_the_plateau_stands_on_either_side_and_the_page_counts_those_that_cancel(visit):
    plateaus = Store().load(PlateausSpec())
    assert {plateaus.films(number)[0].setting.is_swamp for number in range(1, PAIRS + 1)} == {False, True}
    assert f"{plateaus.cancels.sum()} hold two terms that cancel" in visit(page="swamps").settle()["html:cancelling"]


def test_a_lesson_names_neither_fit_before_the_guess(visit):
    asked = visit(lesson="apart").settle()
    assert not any(word in asked[f"html:pair-words-{place}"] for word in ("swamp", "plateau") for place in (0, 1))
