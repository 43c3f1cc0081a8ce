import json
import re
from itertools import pairwise
from urllib.parse import parse_qsl

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.cache import Store
from cp_engine.store.grid import COSINES, NOISES, Setting
from cp_engine.support.notation import percent
from swampwatch.explore.page import Explore
from swampwatch.explore.scenes import SCENES
from swampwatch.jobs import results
from tests.driving import drawn


def headline(frame):
    return re.search("<h2.*?>(.*)</h2>", frame["html:caption"])[1]


def test_markers_and_caption_match_independent_fits(visit):
    frame, problem = visit(delta=0.02, window=20).settle(), cp.Leaning(index=4)
    fits = [cp.run(problem.tensor(), 3, init=problem.start(3, n), stop=cp.Window(0.02, 20)) for n in range(5)]
    sweeps = [fit.stop.sweep for fit in fits]
    assert drawn(frame, "stops")["x"] == sweeps
    assert drawn(frame, "stops")["y"] == pytest.approx([fit.error for fit in fits], rel=1e-4)
    kept = min(fits, key=lambda fit: fit.error)
    assert f"at sweep {kept.stop.sweep}, on a plateau at {percent(kept.error, 3)}" in frame["html:caption"]
    assert "precomputed" in frame["html:source"]


def test_every_grid_position_draws_at_once_with_readable_numbers(visit):
    visitor = visit(family="peaks", size=12)
    for step, (noise, cosine) in enumerate((noise, cosine) for noise in NOISES for cosine in COSINES):
        visitor.send(noise=noise, cosine=cosine, rank=2 + step % 4, tensor=1 + step % 6)
        assert {*visitor.look()["mark:stale"]} <= {"terms-panel"}  # which awaits one short run
        frame = visitor.shown
        assert not re.search(r"\de-\d|\.\d{7}|\bnan\b|\binf\b|undefined", frame["html:caption"] + frame["html:why"])


def test_a_typed_delta_is_refitted_and_agrees_with_the_shipped_columns(visit):
    typed, shipped = visit(delta=0.0123, column="0.01").settle(), visit(tensor=5).settle()
    assert "refitted" in typed["html:source"]
    assert drawn(typed, "stops")["x"] == drawn(shipped, "stops")["x"]


def test_missing_files_lead_to_a_refit_of_the_same_picture(visit, monkeypatch, tmp_path):
    shipped = dict(visit(noise=0.01).settle())
    monkeypatch.setattr(results, "STORE", Store(tmp_path))
    monkeypatch.setattr(results, "_CACHE", {})
    refitted = visit(noise=0.01).settle()
    assert "refitted" in refitted["html:source"]
    assert drawn(refitted, "stops")["x"] == drawn(shipped, "stops")["x"]


def test_a_newer_request_replaces_an_older_one_and_cancel_goes_back(visit):
    visitor = visit(noise=0.001)
    visitor.settle()
    for seed in range(1, 6):
        visitor.send(seed=seed, size=12, cap=20000)
        assert visitor.wait_until(lambda shown: shown["mark:stale"] == ["cells-panel", "tally"])["busy"]
        assert len(results.FITS) <= 2  # this seed's survey, and the rest of its film
    visitor.send("cancel")
    assert (visitor.look()["url"], visitor.shown["busy"], len(results.FITS)) == ("noise=0.001", False, 0)


def test_a_buried_term_is_not_blamed_on_the_stop(visit):
    frame = visit(noise=0.03, cosine=0.99).settle()
    assert "0 of 6" in frame["html:cells"]  # as Findings counts it
    assert "the noise keeps even the best fit" in frame["html:why"]
    assert 'class="wrong"' not in frame["html:cells"]


@pytest.mark.parametrize("rule", ["collinearity", "agreement", "ridge", "settled"])
def test_each_proposed_rule_can_be_chosen(visit, rule):
    problem = Setting(seed=1).problem(4)  # off the grid, so that both sides are fitted on this processor
    kind = {"collinearity": cp.CollinearityWindow, "agreement": cp.Agreement, "settled": cp.Settled}.get(
        rule, cp.Window
    )
    starts = [problem.start(3, number) for number in range(5)]
    traces = cp.record([problem.tensor()] * 5, starts, stop=kind(1e-2), ridge=1e-4 * (rule == "ridge"))
    stops = [pytest.approx(len(trace), rel=0.02 * (trace.error[-1] < 1e-9)) for trace in traces]  # rounding ends those
    assert drawn(visit(rule=rule, seed=1).settle(), "stops")["x"] == stops


@pytest.mark.parametrize("delta", [0.1, 0.01, 0.002, 1e-5])
def test_no_column_repeats_your_delta(visit, delta):
    columns = visit(delta=delta).page.state.columns
    assert len(set(columns.values())) == len(columns) == 7 - (delta in (0.01, 1e-5))
    assert columns["yours"] == cp.Window(delta)


def test_a_link_that_changes_a_hidden_control_opens_with_it_in_view(visit):
    assert visit(marks="tools").look()["values"]["more"] == "1"
    visitor = visit(marks="tools")
    visitor.send(more=0)
    assert visit(**dict(parse_qsl(visitor.look()["url"]))).look()["values"] == visitor.shown["values"]


def test_cancel_undoes_only_what_needs_a_refit(visit):
    visitor = visit(theme="dark", noise=0.007, size=12, cap=20000, embed="delta,window", delta=0.001, tensor=2)
    assert visitor.look()["busy"]
    visitor.send("cancel")
    frame = visitor.settle()
    assert dict(parse_qsl(frame["url"])).keys() - {"more"} == {"theme", "embed", "delta", "tensor"}
    assert "noise to 0, size to 6 and cap to 6000" in frame["html:notices"]


def test_a_stamp_names_what_produced_its_picture_even_during_a_refit(visit):
    visitor = visit(tensor=2, column="1e-05", noise=0.001)
    stamp, cells = visitor.settle()["plot:curves"]["setting"], visitor.shown["table:cells"]
    for part in ("δ = 10⁻⁵", "tensor 2", "rank 3", "seed 0", "size 6", "noise 0.1%", "spread 20"):
        assert part in stamp
    assert "10⁻²" not in stamp
    visitor.send(size=12, seed=41)
    assert visitor.look()["table:cells"] == cells


@pytest.mark.parametrize(
    ("change", "legend"),
    [
        ({"seed": 3, "cap": 50}, "seed 0, cap 6000"),
        ({"delta": 1e-4}, "δ = 10⁻²"),
        ({"rule": "ridge"}, "no ridge"),
        ({}, "this same setting"),
    ],
)
def test_the_pinned_legend_names_what_differs(visit, change, legend):
    visitor = visit(tensor=5)
    visitor.send("pin")
    visitor.send(**change)
    assert f"pinned: {legend}<" in visitor.settle()["html:legend"]


@pytest.mark.parametrize(
    ("query", "notice"),
    [
        ({"pin": "garbage"}, "Nothing is pinned"),
        ({"pin": "noise=7"}, "Nothing is pinned"),
        ({"pin": "noise=0.01&cosine=0.9&spread=2"}, "cut short"),
        ({"nosie": "0.01"}, "Did you mean “noise”?"),
        ({"embed": "foo,delta"}, "no control “foo”"),
        ({"page": "swamps", "tensor": "2"}, "no setting “tensor”"),
    ],
)
def test_a_link_that_cannot_be_followed_says_so(visit, query, notice):
    assert notice in visit(**query).look()["html:notices"]


def test_what_others_add_to_a_link_is_ignored(visit):
    assert visit(utm_source="mail", fbclid="x", embed="none").page.notices == []


def test_a_bare_link_opens_where_each_dial_but_the_noise_changes_the_outcome(visit):
    """One notch of noise must not, since it only hides the plateau. `test_noise_dial.py` has what it does."""

    def outcome(frame):
        return (
            drawn(frame, "stops")["tone"],
            drawn(frame, "stops")["shape"],
            re.findall("<b>(.*?)</b>", frame["html:cells"]),
        )

    opening = dict(visit().settle())
    for name in ("cosine", "delta", "window"):
        place, dial = opening["dials"][name][0], visit().page.state.dials[name]
        moved = (dict(parse_qsl(opening["url"])) | {name: dial.positions[place + way]} for way in (-1, 1))
        assert any(outcome(visit(**query).settle()) != outcome(opening) for query in moved), name
    plain = visit(theme="auto").settle()
    assert visit(**dict(parse_qsl(plain["url"]))).settle()["values"] == plain["values"] != opening["values"]


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("name", ["noise", "cosine"])
def test_every_notch_of_the_data_changes_the_answer(visit, scene, name):
    """The swamp misses a sixth of its data whatever the noise, so there noise under 1% moves no figure's digits."""
    visitor, headlines = visit(**SCENES[scene].values), []
    positions = () if name in visitor.look()["idle"] else visitor.page.state.dials[name].positions
    for position in (position for position in positions if scene != "swamp" or position >= 0.01):
        visitor.send(**{name: position})
        headlines.append(visitor.settle()["html:caption"])
    assert all(before != after for before, after in pairwise(headlines))


@pytest.mark.parametrize(
    ("scene", "words"),
    [("floor", "Yes."), ("plateau", "faint substance is still missing"), ("slow", "a slow fit"), ("swamp", "never")],
)
def test_each_scene_shows_what_it_is_called(visit, scene, words):
    assert words in headline(visit(**SCENES[scene].values).settle())


def test_the_expected_floor_is_drawn_under_the_plateau_and_the_settled_test_waits_for_it(visit):
    frame, problem = visit(noise=0.001, column="settled").settle(), cp.Leaning(noise=0.001, index=4)
    floor = cp.run(problem.tensor(), 3, max_sweeps=1).trace.floor.expected
    assert drawn(frame, "floor")["ys"][-1] == [pytest.approx(floor, rel=1e-4)]
    assert frame["plot:curves"]["y"]["range"][0] < floor
    stops = drawn(frame, "stops")
    assert all(y < 1.5 * floor or x == 6000 for x, y in zip(stops["x"], stops["y"]))
    assert min(stops["x"]) < 6000


@pytest.mark.parametrize("noise", [0, 0.001])
def test_the_predicted_slope_lies_on_the_last_fall_of_each_curve(visit, noise):
    frame = visit(spread=1, tensor=1, noise=noise).settle()
    curves, slopes = drawn(frame, "whole"), drawn(frame, "slope")
    for xs, ys, along, predicted in zip(curves["xs"], curves["ys"], slopes["xs"], slopes["ys"], strict=True):
        sweep, error = next((x, y) for x, y in zip(xs, ys) if y < (1.5 * noise or 1e-6))
        assert np.exp(np.interp(sweep, along, np.log(predicted))) == pytest.approx(error, rel=0.1)


@pytest.mark.parametrize(("delta", "window"), [(0.1, 2), (0.01, 10), (1e-4, 30), (1e-6, 100)])
def test_the_close_up_is_the_true_curve_and_just_fits_its_box(visit, delta, window):
    frame, problem = (
        visit(noise=0.001, cosine=0.7, delta=delta, window=window).settle(),
        cp.Leaning(noise=0.001, cosine=0.7, index=4),
    )
    curve, (stop,) = (drawn(frame, "curve", "close-up"), drawn(frame, "stop", "close-up")["x"])
    start = problem.start(3, int(curve["name"][0][-1]) - 1)
    errors = cp.run(problem.tensor(), 3, init=start, stop=cp.Budget()).trace.error
    inside = [(x, y) for x, y in zip(curve["x"], curve["y"]) if x >= stop - window]
    true = [errors[x - 1] / errors[stop - 1] - 1 for x, _ in inside]
    assert [y for _, y in inside] == pytest.approx(true, abs=delta / 1000, rel=1e-3)


def test_the_pencil_start_needs_no_wait(visit):
    frame = visit(start="pencil").settle()
    assert headline(frame) == "Yes. All three substances are found."
    assert max(drawn(frame, "stops")["x"]) < 20


def test_the_look_aheads_cell_is_judged_like_the_others(visit):
    assert "The rank is 2" in (why := visit(noise=0.01, tensor=1, column="opinion").settle()["html:why"])
    assert "There are 3." in why


def test_the_close_up_of_a_refused_stop_names_the_first_crossing(visit):
    plain, frame = (visit(column=column, **SCENES["plateau"].values).settle() for column in ("yours", "settled"))
    (crossing, *_), (stop, *_) = (drawn(each, "stops")["x"] for each in (plain, frame))
    assert (
        f"at sweep {crossing}. This rule asks for more, and it runs on to sweep {stop}" in frame["html:close-up-says"]
    )


def test_no_predicted_fall_begins_before_the_first_sweep(visit):
    assert min(drawn(visit(**SCENES["slow"].texts).settle(), "slope")["x"]) >= 1


def test_a_dial_goes_back_to_the_stop_and_another_mixture_to_its_best_run(visit):
    visitor = visit(run=2, sweep=100)
    visitor.send(delta=0.001)
    assert (visitor.page.state.run, visitor.page.state.sweep) == (2, 0)
    visitor.send(tensor=2)
    assert visitor.page.state.run == 0


@pytest.mark.parametrize(
    ("column", "dial", "kept"),
    [("usual", "window", False), ("usual", "delta", False), ("0.001", "window", True), ("settled", "delta", True)],
)
def test_a_dial_of_the_rule_moves_the_curves_whichever_cell_was_clicked(visit, column, dial, kept):
    visitor = visit(column=column, noise=0.001)
    before = drawn(visitor.settle(), "stops")["x"]
    visitor.send(**{dial: {"window": 100, "delta": 1e-5}[dial]})
    assert drawn(visitor.settle(), "stops")["x"] != before
    assert (visitor.page.state.column == column) == kept


def test_released_links_keep_their_tensors(visit):
    assert visit(page="explore").page.state.setting.problem(4) == cp.Leaning(index=4)
    assert visit(family="peaks", noise=0.0003).page.state.setting.problem(0) == cp.Peaks(size=6, cosine=0.9, noise=3e-4)
    assert visit(cosine="random").settle()["dials"]["cosine"][1] == "random"


def test_new_start_never_repeats_a_start(visit):
    visitor, firsts = visit(noise=0.01), set()
    for _ in range(7):
        frame = visitor.settle()
        firsts.add(drawn(frame, "kept")["y"][0])
        visitor.send(**json.loads(re.search("data-set='(.*?)'", frame["html:restarts"])[1]))
    assert len(firsts) == 7


def test_a_run_that_stays_stuck_says_so(visit):
    frame = visit(noise=0.001, cosine=0.7, tensor=1, run=3).settle()
    assert "hardly moves" in frame["html:onward"]
    assert frame["answers"][-1][1] == "bad"


def test_a_step_that_awaits_its_guess_sends_no_fit(visit, monkeypatch):
    monkeypatch.setattr(Explore, "withholding", True)
    frame = visit(noise=0.001).settle()
    assert (frame["reel:fit"], frame["row:fit"], frame["answers"]) == (None, None, [])
    assert frame["html:caption"] == frame["html:tally"] == frame["html:onward"] == ""


@pytest.mark.parametrize("noise", NOISES)
def test_two_terms_that_still_grow_at_the_cap_are_never_called_finished(visit, noise):
    frame = visit(family="swamp", tensor=1, rank=2, noise=noise).settle()
    answers = [headline(frame), *(words for *_, words in frame["answers"])]
    assert frame["span"][1] < 6000 or not any(words.startswith("Yes") for words in answers)


def test_a_class_that_turns_noise_and_cosine_keeps_its_results_in_memory(visit):
    """Each position needs its own results, and about one more short film."""
    before = set(results._CACHE)
    visit(family="peaks", size=12, noise=0.03, cosine=0.8, seed=811).settle()
    each = len({type(key) for key in set(results._CACHE) - before}) + 1
    assert 3 < each <= results._CACHE.maxsize / (len(NOISES) * len(COSINES))
