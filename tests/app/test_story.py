import json
import re
from base64 import b64decode
from functools import partial
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from tensorly.cp_tensor import CPTensor
from tensorly.datasets import load_kinetic
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.solvers.starts import random_start
from cp_engine.store.cache import Store
from cp_engine.store.substances import Status
from cp_engine.support.notation import number, percent
from swampwatch.story import FIGURES
from swampwatch.story.computing import StorySpec, what_works
from swampwatch.story.computing.boundary import wall_tensor
from tests.driving import drawn


@pytest.mark.parametrize("name", FIGURES)
def test_every_position_has_readable_words_a_valid_link_and_marks_that_have_panels(visit, name):
    visitor = visit(page="story")
    frame = visitor.settle()
    scene = json.loads(frame[f"figure:{name}"])
    figure = re.search(rf'id="figure-{name}".*?</figure>', visitor.page.body(frame), re.DOTALL)[0]
    panels = {panel for owner in (scene, *scene["positions"]) for panel in owner.get("panels", {})}
    assert panels == set(re.findall(r'data-panel="([^"]+)"', figure))
    assert {panel for position in scene["positions"] for panel in position.get("marks", {})} <= panels
    captions = scene["steered"]["captions"] if "steered" in scene else [each["caption"] for each in scene["positions"]]
    for text in (*captions, frame[f"html:{name}-text"], frame[f"html:{name}-more"]):
        assert not re.search(r"\de-\d|\.\d{7}|\bnan\b|\binf\b|undefined", re.sub("<.*?>", "", text))
    for link in {position["link"] for position in scene["positions"] if "link" in position}:
        assert visit(**dict(parse_qsl(urlsplit(link).query))).page.notices == []


def test_the_plateau_links_to_the_same_run_on_explore(visit):
    frame = visit(page="story").settle()
    position = json.loads(frame["figure:plateau"])["positions"][frame["place:plateau"]]
    (dot,) = position["marks"]["error"]
    explore = visit(**dict(parse_qsl(position["link"][1:]))).wait_until(lambda shown: "plot:curves" in shown)
    stops = zip(drawn(explore, "stops")["x"], drawn(explore, "stops")["y"])
    assert (dot["x"][0], pytest.approx(dot["y"][0], rel=1e-4)) in list(stops)


def test_a_link_holds_each_figures_position_and_a_bad_one_gets_a_notice(visit):
    frame = visit(page="story", sum="0.29", wall="1,1", cure="swamp", floor="deep").settle()
    values = {
        name: json.loads(frame[f"figure:{name}"])["positions"][frame[f"place:{name}"]]["value"] for name in FIGURES
    }
    assert (values["sum"], values["wall"], values["cure"], values["floor"]) == ("0.3", "1,1", "swamp", "0.01")
    assert "no position “deep”" in unescape(frame["html:notices"])


def test_the_page_itself_carries_only_the_first_figure(visit):
    visitor = visit(page="story")
    assert re.findall(r'"figure:(\w+)"', visitor.page.body(visitor.settle())) == ["stakes"]


def test_a_run_that_only_the_budget_ends_is_no_early_stop_on_any_page(visit):
    story = visit(page="story")
    story.settle()
    position = story.page.scene("ranks").positions[-1]
    explore = visit(**dict(parse_qsl(position.link.lstrip("?"))))
    labels = drawn(explore.settle(), "stops")["name"]
    assert position.facts["early"] == sum(label.endswith(": on a plateau") for label in labels)
    assert f"lets {sum('out of sweeps' in label for label in labels)} " in position.caption
    numbers = visit(page="findings").settle()["html:still-1-numbers"]
    assert ("never" in numbers, "<td>6,000<" in numbers) == (True, False)


def test_a_position_past_a_dials_end_gets_a_notice(visit):
    frame = visit(page="story", slow="0.99").settle()
    assert "does not reach 0.99. Showing 0.9." in frame["html:notices"]


@pytest.fixture
def story(visit):
    visitor = visit(page="story")
    visitor.settle()
    return visitor.page


def marks(scene, position, panel, name=""):
    """Those of a panel at one position, whose names hold these words."""
    own = {**scene.panels, **position.panels}[panel].marks
    return [mark for mark in (*own, *position.marks.get(panel, ())) if mark.name and name in mark.name]


def last(mark):
    return np.ravel(mark.y)[-1]


def tenfold(line):
    return number(float((line.x[1] - line.x[0]) / np.log10(line.y[0] / line.y[1])), 3)


def shapes(drawn, shape):
    return sum(getattr(mark, "shape", None) == shape for mark in drawn)


def said_of_cure(at, position):
    errors, terms = (at(panel) for panel in ("error", "term"))
    if position.value == "plateau":
        return [f"costs {errors[0].x[-1]:,.0f} under ALS", f"{errors[1].x[-1]:,.0f} under Gauss-Newton"]
    if position.value == "swamp":
        return [f"ends at {number(last(terms[0]))} times the data under ALS", f"rests at {number(last(terms[2]))}"]
    return [f"a term {number(last(terms[0]))} times", f"to {number(last(terms[1]))}", f"in {errors[2].x[-1]:.0f} sw"]


def said_of_works(at, position):
    if position.value == "window":
        return [f"stops {shapes(at('error'), 'inverted_triangle')} far too high"]
    unfinished = len(at("error", "unfinished"))
    return [f"at sweep {at('error', 'on the floor')[0].x}", f"lets {unfinished} run on" if unfinished else ""]


def said_of_floor(at, position):
    (stop,), late = at("error", "the stop"), at("error", "the run")[-1]
    return [f"at sweep {stop.x}, with an error of {percent(stop.y, 3)}", f"only {percent(1 - last(late) / stop.y)}"]


def said_of_apart(at, position):
    if "cannot fire" in position.caption:
        return []
    caught, alarms = (
        sum(np.sum(np.ravel(m.x) <= int(position.value)) for m in at("strip") if m.tag == tag and not m.hollow)
        for tag in ("catches", "alarms")
    )
    return [f"caught {caught} of", f"raised {alarms} false"]


SAID = {
    "solves": lambda at, _: [f"{percent(last(_.marks['error'][0]), 3)}."],
    "slow": lambda at, _: [f"gives {tenfold(line)} sweeps" for line in at("error", "theory")],
    "floor": said_of_floor,
    "ranks": lambda at, _: [
        f"stops {shapes(at('error'), 'inverted_triangle') or 'none'} of",
        f"report {at('ranks', 'named')[0].x}",
    ],
    "laws": lambda at, _: [
        f"at sweep {at('error', 'predicted')[0].x:,}",
        f"comes at {at('error', 'the stop')[-1].x:,}",
    ],
    "limit": lambda _, position: [
        f"them is {number(position.marks['sizes'][0].y)}",
        f"target by {percent(position.marks['sizes'][1].y)}",
    ],
    "apart": said_of_apart,
    "cure": said_of_cure,
    "works": said_of_works,
}


@pytest.mark.parametrize("name", SAID)
def test_a_caption_says_what_its_marks_show(story, name):
    scene = story.scene(name)
    for position in scene.positions:
        for words in SAID[name](partial(marks, scene, position), position):
            assert words in position.caption


def test_the_sums_caption_gives_the_size_of_its_residual(story):
    for position in story.scene("sum").positions[1:]:
        residual, data = (np.linalg.norm(position.panels[name].tensor) for name in ("residual", "data"))
        assert f"the error is {percent(residual / data)}" in position.caption


def test_the_plateaus_caption_follows_the_gold_line(story):
    for position in story.scene("plateau").positions:
        is_gold = position.marks["a"][-1].tone == "three"
        assert not is_gold if "the plateau" in position.caption else is_gold or "found" not in position.caption


def test_the_opening_asks_while_a_substance_is_missing_and_ends_with_all_found(story):
    scene = story.scene("stakes")
    first, statuses = scene.place(""), np.array(scene.extras["reel"]["statuses"])
    assert scene.positions[first].caption.endswith("Is it finished?") and statuses[-1, first] == Status.MISSING
    assert "Now it has finished" in scene.positions[-1].caption and not statuses[:, -1].any()


def test_the_valleys_dial_rises_to_the_right_and_quotes_the_true_floor(story):
    positions = story.scene("valley").positions
    assert [float(position.value) for position in positions] == sorted(float(each.value) for each in positions)
    for position in (each for each in positions if float(each.value) < 0):
        assert position.facts["lowest"] == pytest.approx(-float(position.value) / np.sqrt(3), rel=0.02)
        assert f"towards {percent(position.facts['lowest'])}" in position.caption


def test_the_eigenvalues_agree_with_the_pencil_test(story):
    for position in story.scene("roots").positions:
        is_swamp = cp.pencil_test(wall_tensor(0, float(position.value)), 2).boundary
        assert (position.marks["eigenvalues"][0].tone == "swamp") == is_swamp


def test_tensorly_finds_the_measured_jump_and_the_measured_swamp_too(story):
    data, facts = load_kinetic(), story.scene("reaction").facts
    tensor, seen = (
        np.delete(x, data.outlier_measurements_idx, 0) for x in (data.tensor, ~data.missing_values_position)
    )
    start = CPTensor((None, random_start(tensor.shape, 4, 0)))
    times = parafac(tensor * seen, 4, facts["stop"], init=start, mask=seen, tol=0).factors[-1]
    kinks = np.abs(np.diff(times / np.linalg.norm(times, axis=0), 2, axis=0)).max(axis=1)
    assert data.ticks[-1][1 + kinks.argmax()] == pytest.approx(facts["jump_at"], abs=0.4) and kinks.max() > 0.1
    assert "It has finished" in story.scene("reaction").positions[-1].caption
    assert (story.scene("cells").facts["regime"], story.scene("cells").facts["growth"] > 5) == ("boundary", True)


def test_the_reactions_jump_goes_with_the_filling_and_the_cells_swamp_with_fewer_or_nonnegative_terms(story):
    reaction, cells = story.scene("reaction").facts, story.scene("cells").facts
    assert reaction["jumping_observed"] == 0 < reaction["jumping"] and reaction["unlike_observed"] > 0
    assert (cells["sound"], cells["diverging"], cells["is_cured_nonnegative"]) == ([2], [3, 4, 5, 6], True)


def test_the_walls_eigenvalues_are_the_roots_of_its_targets_quadratic(story):
    scene = story.scene("wall")
    (spots,), steps = (scene.extras["steered"][name] for name in ("spots", "steps"))
    real, imaginary = (np.frombuffer(b64decode(spots["points"]), "<i2") / steps).reshape(-1, 2, 2).transpose(1, 0, 2)
    s, p = np.array([position.value.split(",") for position in scene.positions], float).T
    roots = real + 1j * imaginary
    np.testing.assert_allclose([roots.sum(axis=1), roots.prod(axis=1)], [s, p], atol=0.005)


def test_the_valley_has_pits_where_its_caption_says_so(story):
    for position in story.scene("valley").positions:
        has_pits = any(mark.tag == "pits" for mark in position.marks["ground"])
        assert has_pits == ("two stars" in position.caption) == (float(position.value) > 0)


def test_the_wall_draws_no_fit_inside_it_and_says_when_one_ends_off_the_map(story):
    steered, plane = story.scene("wall").extras["steered"], story.scene("wall").panels["plane"]
    assert {track["mark"]["kind"] for track in steered["tracks"] if track["panel"] == "plane"} == {"dots"}
    values = np.frombuffer(b64decode(steered["runs"]), "<i2") / steered["steps"]
    for run, caption in zip(np.split(values, 4 * np.cumsum(steered["lengths"])[:-1]), steered["caption"]):
        ends = zip(run.reshape(4, -1)[:2, -1], (plane.x.range, plane.y.range))
        if abs(beyond := max(max(low - at, at - high) for at, (low, high) in ends)) > 0.001:
            assert (beyond > 0) == ("off this map" in steered["captions"][caption])


def test_the_counts_in_the_prose_are_the_engines(story):
    frame, (window, settled, added, pencil) = story.frame(), Store().load(StorySpec(what_works.cures)).counts
    words = " ".join(frame["html:works-more"].split())
    assert f"window test stops {window[0]} fits far too high. The settled test stops {settled[0] or 'none'}" in words
    assert f"{settled[2]} runs are still there" in words
    assert f"at a time, {added[2] or 'none'} end too high, and from the pencil {pencil[2] or 'none'} do" in words
    apart = story.scene("apart")
    caught, raised = re.search(r"caught (\d+).*raised (\d+)", apart.positions[apart.place("")].caption).groups()
    assert f"catches {caught} of the swamps, but it also raises {raised} false" in frame["html:apart-more"]
