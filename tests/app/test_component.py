"""The Explorer as Python sees it. `tests/browser/test_component.py` drives it in a notebook and in an app."""

import asyncio
import json
import threading

import numpy as np
import pandas as pd
import panel as pn
import param
import pytest

import cp_engine as cp
import swampwatch
from swampwatch import Explorer
from swampwatch.component.settings import NAMES, link_texts, names_on, python_value
from swampwatch.jobs import results
from swampwatch.shell.page import TITLES
from swampwatch.site import page_class


@pytest.fixture
def make():
    made = []
    yield lambda **values: made.append(Explorer(**values)) or made[-1]
    for explorer in made:
        explorer.close()


def from_the_browser(explorer, message):
    explorer.__panel__()._handle_msg({"view": "one", "message": json.dumps(message)})


def model_of(explorer):
    ready = threading.Event()
    explorer.param.watch(lambda event: event.new and ready.set(), "model")
    assert explorer.model or ready.wait(120)
    return explorer.model


@pytest.mark.parametrize("page", TITLES)
def test_its_params_are_the_pages_own(make, page):
    explorer, state = make(page=page), page_class(page).state_class
    assert type(explorer) is Explorer
    for name in state.defaults():
        own, declared = explorer.param[name], state.param[name]
        if isinstance(own, type(declared)):
            assert all(getattr(own, slot, 0) == getattr(declared, slot, 0) for slot in ("bounds", "doc"))
            assert {*getattr(declared, "objects", ())} <= {*getattr(own, "objects", ())}
    shown = {name for name in NAMES if explorer.param[name].precedence is None}
    assert shown == state.defaults().keys()


def test_params_and_page_follow_each_other_and_two_are_independent(make):
    first, second, seen = make(noise=0.01, run=2), make(noise=np.float64(0.01)), []
    first.param.watch(lambda event: seen.append(event.new), "cosine")
    from_the_browser(first, {"set": {"cosine": "random"}})
    first.tensor = 3
    assert (seen, first.run, first._window._page.state.tensor) == ([None], 0, 3)
    assert (second.cosine, second.tensor) == (0.6, 4)


def test_a_watcher_may_set_another_param(make):
    explorer = make()
    explorer.param.watch(lambda event: setattr(explorer, "delta", event.new / 10), "noise")
    from_the_browser(explorer, {"set": {"noise": "0.01"}})
    assert explorer.delta == explorer._window._page.state.delta == 0.001


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"noise": 2}, "noise cannot be “2”: give a number from 0 to 1.$"),
        ({"noise": "5%"}, "give a number"),
        ({"nosie": 0.1}, "Did you mean “noise”"),
        ({"threshold": 0.1}, "This page has no setting “threshold”"),
        ({"data": np.ones((2, 2)), "nonnegative": [2]}, "no mode 2"),
        ({"page": "data", "nonnegative": "2,3"}, "by number from 0"),
        ({"page": "swamp"}, "no page “swamp”"),
        ({"page": "story", "plateau": "deep"}, "no position “deep”.$"),
        ({"page": "story", "embed": "wal"}, "Did you mean “wall”"),
        ({"lesson": "nothing"}, "no lesson"),
        ({"lesson": "plateau", "step": 3}, "no step 3"),
        ({"lesson": "plateau", "page": "quiz"}, "Leave `page` out"),
        ({"page": np.ones((2, 2))}, "as `data=`"),
        ({"data": np.full((2, 2), np.nan)}, "Every entry is missing"),
        ({"page": "story", "data": np.ones((2, 2))}, "Only the page “data”"),
        ({"data": [1, 2, 3]}, "two modes or more"),
    ],
)
def test_a_bad_value_raises_with_its_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        Explorer(**values)


@pytest.mark.parametrize(
    ("name", "good", "bad"), [("plateau", "end", "deep"), ("embed", "wall", "wal"), ("lesson", "rank", "x")]
)
def test_a_bad_value_that_is_set_later_changes_nothing(make, name, good, bad):
    explorer = make(page="story", **{name: good})
    with pytest.raises(ValueError, match=bad):
        setattr(explorer, name, bad)
    assert getattr(explorer, name) == getattr(explorer._window._page.state, name) == good


def test_the_model_on_show_comes_back_with_its_steps_and_outlasts_a_visit_to_another_page(make):
    data = cp.Peaks(noise=0.01, spread=2).tensor()
    explorer, kept = make(data=data), data.copy()
    data[:] = 0
    assert model_of(explorer).rank == 3
    from_the_browser(explorer, {"action": "prepare", "value": {"kind": "centre", "mode": "mode 1"}})
    for link in ("page=story", "page=data"):
        explorer.__panel__()._handle_msg({"view": "one", "link": link, "anchor": ""})
    model = model_of(explorer)
    assert [type(learned.step) for learned in model.steps] == [cp.Centre]
    np.testing.assert_allclose(cp.project(model, kept), model.factors[0], atol=1e-3)


def test_a_table_keeps_its_labels(make):
    index = pd.MultiIndex.from_product([[*"abcdef"]] * 3, names=["site", "year", "depth"])
    assert model_of(make(data=pd.Series(cp.Random().tensor().ravel(), index))).modes == ("site", "year", "depth")


@pytest.mark.parametrize("by_a_layout", [False, True])
def test_closing_one_ends_its_jobs_and_not_anothers(make, by_a_layout):
    first, second = (make(seed=seed + 100 * by_a_layout, cap=20000, cosine=0.99) for seed in (901, 902))
    if by_a_layout:
        layout = pn.Column(first)
        layout._cleanup(layout.get_root())
    else:
        first.close()
    assert [bool(each._window._page.results._jobs) for each in (first, second)] == [False, True]
    second.close()
    assert len(results.FITS) == 0


def test_a_notebook_that_lacks_what_it_needs_is_told_of_the_extra(make, monkeypatch):
    monkeypatch.setattr("swampwatch.component.explorer.find_spec", lambda name: None)
    monkeypatch.setattr(pn.extension, "_loaded", True)
    with pn.config.set(comms="vscode"), pytest.raises(ImportError, match=r"\[jupyter\]"):
        make()._repr_mimebundle_()


def test_a_lesson_can_be_stepped_from_python_across_pages(make):
    explorer = make(lesson="plateau")
    for step, page in ((2, "explore"), (1, "story")):
        explorer.step = step
        assert (explorer.step, explorer.page, explorer._window._page.name) == (step, page, page)
    with pytest.raises(ValueError, match="no step 3"):
        explorer.step = 3
    explorer.lesson = "apart"
    assert (explorer.lesson, explorer.step, explorer._window._page.name) == ("apart", 1, "swamps")
    explorer.lesson = "none"
    assert (explorer.lesson, explorer._window._page.name) == ("none", "swamps")


def test_new_data_gives_a_new_model(make):
    explorer = make(data=cp.Random(noise=0.01).tensor())
    model_of(explorer)
    explorer.data = cp.Random(size=7, noise=0.01).tensor()
    assert len(model_of(explorer).factors[0]) == 7


def test_values_may_be_written_as_links_write_them(make):
    explorer = make(more=1, cosine="random", width=900)
    assert (on_page(explorer).more, on_page(explorer).cosine, explorer.width) == (True, None, 900)
    findings, story = make(page="findings", noise=0.01), make(page="story", slow=0.5)
    assert (on_page(findings).noise, on_page(story).slow, findings.spread) == ("0.01", "0.5", 20)


def on_page(explorer):
    return explorer._window._page.state


@pytest.mark.parametrize("refer", [lambda slider: slider, lambda slider: slider.rx() * 1, lambda s: pn.bind(float, s)])
def test_a_reference_leads_the_page_even_after_a_drag_or_a_refusal(make, refer):
    slider = pn.widgets.FloatInput(value=0.01)
    explorer = make(noise=refer(slider))
    assert on_page(explorer).noise == 0.01
    from_the_browser(explorer, {"set": {"noise": "0.1"}})
    assert explorer.noise == 0.1
    with pytest.raises(ValueError, match="from 0 to 1"):
        slider.value = 2
    slider.value = 0.03
    assert explorer.noise == on_page(explorer).noise == 0.03


def test_a_widget_made_from_a_param_goes_both_ways(make):
    explorer = make()
    slider = pn.widgets.FloatSlider.from_param(explorer.param.noise)
    slider.value = 0.03
    assert (slider.end, on_page(explorer).noise) == (1, 0.03)
    from_the_browser(explorer, {"set": {"noise": "0.1"}})
    assert slider.value == 0.1


def test_panels_own_params_reach_what_is_drawn(make):
    explorer = make(name="x")
    drawn = explorer.get_root()
    assert (explorer.name, drawn.sizing_mode, drawn.height, drawn.margin) == ("x", "stretch_width", 760, 0)
    explorer.param.update(width=600, visible=False)
    assert (drawn.sizing_mode, drawn.width, drawn.visible) == ("fixed", 600, False)
    explorer.width = None
    assert drawn.sizing_mode == "stretch_width"
    assert make(width=500, height=400).get_root().sizing_mode == "fixed"
    assert make(sizing_mode="stretch_both").get_root().sizing_mode == "stretch_both"


@pytest.mark.parametrize(
    "values",
    [
        {"noise": 0.03, "tensor": 2, "run": 1, "width": 500},
        {"page": "swamps", "window": 30},
        {"page": "findings", "noise": 0.01},
        {"page": "data", "example": "swamp", "nonnegative": [0]},
        {"lesson": "plateau", "step": 2},
    ],
)
def test_a_clone_shows_the_same_and_goes_its_own_way(make, values):
    explorer = make(**values)
    clone = explorer.clone(height=300)
    assert (on_page(clone).texts(), clone.width, clone.height) == (on_page(explorer).texts(), explorer.width, 300)
    clone.theme = "dark"
    other = clone.clone(page="quiz")
    assert (explorer.theme, other.theme, other._window._page.name) == ("auto", "dark", "quiz")
    clone.close(), other.close()


def test_a_subclass_has_its_own_params_defaults_and_watchers():
    class Mine(Explorer):
        page = param.Selector(default="swamps")
        cosine = param.Number(0.95)
        threshold = param.Number(0.25, bounds=(0.1, 0.3))
        seen = param.List()

        @param.depends(watch=True, on_init=True)
        def begin(self):
            self.deadline = 70

        @param.depends("cosine", watch=True)
        def note(self):
            self.seen.append(self.cosine)

    mine = Mine()
    assert (type(mine), mine._window._page.name, on_page(mine).cosine) == (Mine, "swamps", 0.95)
    assert (on_page(mine).deadline, mine.param.threshold.bounds) == (70, (0.1, 0.3))
    with pytest.raises(ValueError, match="window cannot be"):
        mine.window = 0
    from_the_browser(mine, {"set": {"cosine": "0.9"}})
    assert mine.seen == [0.9]
    clone = mine.clone()
    assert (type(clone), clone.cosine) == (Mine, 0.9)
    mine.close(), clone.close()


@pytest.mark.parametrize(
    "values",
    [
        {"noise": 0.03, "delta": 7},
        {"noise": 0.03, "embed": "nose"},
        {"noise": 0.03, "lesson": "x"},
        {"lesson": "plateau", "delta": 7},
        {"page": "swamps", "noise": 3},
        {"data": np.ones((3, 3)), "delta": 7},
        {"data": np.ones(3), "delta": 0.1},
    ],
)
def test_an_update_with_a_bad_value_changes_nothing_anywhere(make, values):
    explorer, seen = make(), []
    before = explorer.param.values(), on_page(explorer).texts()
    explorer.param.watch(lambda *events: seen.extend(events), [*values])
    with pytest.raises(ValueError, match=r"cannot be|has no|is no|two modes"):
        explorer.param.update(values)
    assert (explorer.param.values(), on_page(explorer).texts()) == before
    assert (seen, explorer._window._page.notices) == ([], [])


def test_one_value_changes_no_other(make):
    plain, dark = on_page(make()).texts(), on_page(make(theme="dark")).texts()
    assert dark == plain | {"theme": "dark"}


def test_the_page_can_be_turned_and_each_keeps_its_values(make):
    tabs = pn.widgets.Select(options=["explore", "swamps"])
    explorer = make(page=tabs, window=50, theme="dark")
    tabs.value = "swamps"
    assert (explorer._window._page.name, explorer.window, on_page(explorer).theme) == ("swamps", 20, "dark")
    tabs.value = "explore"
    assert explorer.window == on_page(explorer).window == 50


def test_data_can_be_read_watched_replaced_and_taken_away(make):
    explorer, tensor, seen = make(), cp.Random(noise=0.01).tensor(), []
    explorer.param.watch(lambda event: seen.append(event.new), "data")
    explorer.param.update(data=tensor, rank=2)
    assert (explorer.page, model_of(explorer).rank) == ("data", 2)
    assert explorer.data is tensor
    explorer.data = tensor[:5]
    assert [len(model_of(explorer).factors[0]), explorer.rank] == [5, 2]
    explorer.data = None
    assert ([np.shape(each) for each in seen], explorer.model) == ([(6, 6, 6), (5, 6, 6), ()], None)


def test_data_becomes_what_the_reader_opens(make):
    explorer = make(data=np.ones((2, 3, 4)))
    with pytest.raises(ValueError, match="delta"):
        explorer.param.update(example="swamp", delta=7)
    assert explorer._window._page.tensor.shape == (2, 3, 4)
    from_the_browser(explorer, {"set": {"example": "swamp"}})
    model_of(explorer)
    np.testing.assert_array_equal(explorer.data, swampwatch.example("swamp"))


def test_a_watcher_of_the_model_may_set_a_param(make):
    explorer, done = make(data=cp.Random(noise=0.01).tensor()), threading.Event()
    model_of(explorer)
    explorer.param.watch(lambda event: event.new and (setattr(explorer, "delta", 0.1), done.set()), "model")
    explorer.rank = 5
    assert done.wait(120)
    assert on_page(explorer).delta == 0.1


@pytest.mark.parametrize(
    ("given", "read"), [([1, 2], [1, 2]), (True, True), ("mode 1", [0]), ((0, 1, 2), True), ([], False)]
)
def test_nonnegative_means_what_it_means_to_fit(make, given, read):
    tensor = cp.Peaks(noise=0.01, spread=2).tensor()
    explorer = make(data=tensor)
    explorer.nonnegative = given
    assert explorer.nonnegative is given
    assert python_value("nonnegative", on_page(explorer).nonnegative) == read
    assert model_of(explorer).nonnegative == cp.diagnose(tensor, 3, nonnegative=given).nonnegative


def test_a_view_whose_answer_was_lost_gets_another(make, monkeypatch):
    monkeypatch.setattr("swampwatch.component.window.load_kernels", lambda: None)  # which would outlast this test
    explorer, sent = make(), []
    explorer.__panel__()._send_msg = sent.append
    for _ in range(2):
        explorer.__panel__()._handle_msg({"view": "one", "opens": True})
    from_the_browser(explorer, {"action": "hello"})
    explorer.__panel__()._handle_msg({"view": "one", "opens": True})
    assert sum("bokeh" in parts for parts in sent) == 2


def test_an_update_keeps_a_value_that_another_would_reset(make):
    explorer = make(run=1)
    explorer.param.update(tensor=2, run=1)
    assert explorer.run == on_page(explorer).run == 1


def test_a_clone_of_a_lesson_that_has_moved_to_another_page(make):
    explorer = make(lesson="plateau")
    explorer.__panel__()._handle_msg({"view": "one", "link": "lesson=plateau&step=2", "anchor": ""})
    clone = explorer.clone()
    assert on_page(clone).texts() == on_page(explorer).texts()
    clone.close()


def test_an_asynchronous_reference_sets_each_value_once(make):
    async def rising():
        for noise in (0.01, 0.03):
            await asyncio.sleep(0)
            yield noise

    async def shown():
        explorer, seen, done = make(noise=rising), [], asyncio.Event()
        explorer.param.watch(lambda event: seen.append(event.new), "noise", onlychanged=False)
        explorer.param.watch(lambda event: event.new == 0.03 and done.set(), "noise")
        await asyncio.wait_for(done.wait(), 60)
        return seen, on_page(explorer).noise

    assert asyncio.run(shown()) == ([0.01, 0.03], 0.03)


def test_widgets_and_references_outlast_every_turn_of_the_page(make):
    slider = pn.widgets.FloatInput(value=0.01)
    explorer = make(size=slider.rx().rx.pipe(lambda value: 6 if value < 0.1 else 7))
    panel = pn.Param(explorer)
    panel.get_root()
    for page in [*TITLES, *reversed(TITLES)]:
        explorer.page = page
        assert link_texts({name: getattr(explorer, name) for name in names_on(page)}, None) == on_page(explorer).texts()
    slider.value = 0.2
    assert explorer._window._page.name == "story"
    explorer.page = "explore"
    assert on_page(explorer).texts() == on_page(make(size=7)).texts()


def test_no_reference_to_a_param_sees_a_value_that_is_refused(make):
    explorer = make(noise=0.01)
    reading = pn.widgets.FloatInput(value=explorer.param.noise)
    with pytest.raises(ValueError, match="from 0 to 1"):
        explorer.noise = 2
    assert reading.value == 0.01


def test_new_data_must_have_the_modes_that_are_held_non_negative(make):
    explorer = make(data=(cube := np.ones((2, 3, 4))), nonnegative=[2])
    with pytest.raises(ValueError, match="no mode 2"):
        explorer.data = cube[0]
    assert explorer.data is cube
