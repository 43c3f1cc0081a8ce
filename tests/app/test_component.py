"""The Explorer as Python sees it. `tests/browser/test_component.py` drives it in a notebook and in an app."""

import json
import threading

import numpy as np
import pandas as pd
import panel as pn
import pytest

import cp_engine as cp
from swampwatch import Explorer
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
    assert isinstance(explorer, Explorer)
    assert {*explorer.param} == {*state.param, "page", "height", "model"}
    assert all(type(explorer.param[name]) is type(state.param[name]) for name in state.defaults())


def test_params_and_page_follow_each_other_and_two_are_independent(make):
    first, second, seen = make(noise=0.01, run=2), make(noise=np.float64(0.01)), []
    first.param.watch(lambda event: seen.append(event.new), "cosine")
    from_the_browser(first, {"set": {"cosine": "random"}})
    first.tensor = 3
    assert (seen, first.run, first._window._page.state.tensor) == ([None], 0, 3)
    assert (second.cosine, second.tensor) == (0.9, 5)


def test_a_watcher_may_set_another_param(make):
    explorer = make()
    explorer.param.watch(lambda event: setattr(explorer, "delta", event.new / 10), "noise")
    from_the_browser(explorer, {"set": {"noise": "0.01"}})
    assert explorer.delta == explorer._window._page.state.delta == 0.001


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"noise": 2}, "at most 1"),
        ({"nosie": 0.1}, "Did you mean “noise”"),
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
    first, second = (make(seed=seed + 100 * by_a_layout, size=12, cap=20000, cosine=0.99) for seed in (901, 902))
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
        assert (explorer.step, explorer._window._page.name) == (step, page)
    with pytest.raises(ValueError, match="no step 3"):
        explorer.step = 3
    explorer.lesson = "apart"
    assert (explorer.lesson, explorer.step, explorer._window._page.name) == ("apart", 1, "swamps")
    explorer.lesson = "none"
    assert (explorer.lesson, explorer._window._page.name) == ("none", "story")


def test_new_data_gives_a_new_model_and_a_mistyped_name_raises(make):
    explorer = make(data=cp.Random(noise=0.01).tensor())
    model_of(explorer)
    explorer.data = cp.Random(size=7, noise=0.01).tensor()
    assert len(model_of(explorer).factors[0]) == 7
    with pytest.raises(ValueError, match="Did you mean “delta”"):
        explorer.dleta = 0.1


def test_values_may_be_written_as_links_write_them(make):
    explorer = make(more=1, cosine="random", width=900)
    assert (explorer.more, explorer.cosine, explorer.__panel__().width) == (True, None, 900)
    assert (make(page="findings", noise=0.01).noise, make(page="story", slow=0.5).slow) == ("0.01", "0.5")
