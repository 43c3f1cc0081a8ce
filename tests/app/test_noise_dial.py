"""Noise neither causes a plateau nor cures it. It hides it, and at last drowns the substance."""

import re

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.grid import COSINES, NOISES
from swampwatch.explore.scenes import SCENES
from tests.driving import drawn


def along_the_dial(visit, scene="plateau", **changes):
    visitor, frames = visit(**SCENES[scene].values | changes), {}
    for noise in NOISES:
        visitor.send(noise=noise)
        frames[noise] = dict(visitor.settle())
    return frames


def count(frame):
    return tuple(map(int, re.search(r"(\d+) of (\d+) stops", frame["html:tally"]).groups()))


@pytest.mark.parametrize("scene", SCENES)
def test_the_water_rises_on_an_axis_that_stays_still(visit, scene):
    frames = along_the_dial(visit, scene)
    assert len({str(frame["plot:curves"]["y"]) for frame in frames.values()}) == 1
    low, high = frames[0]["plot:curves"]["y"]["range"]
    for noise in NOISES[1:]:
        level = max(drawn(frames[noise], "water")["y"])
        assert low < level < high and level == pytest.approx(noise / np.hypot(1, noise), rel=0.05)


def test_a_typed_noise_under_the_dials_end_still_has_its_water_in_view(visit):
    frame = visit(noise=1e-6).settle()
    assert frame["plot:curves"]["y"]["range"][0] < max(drawn(frame, "water")["y"]) == pytest.approx(1e-6, rel=0.01)


def test_the_words_follow_the_three_stretches_in_order(visit):
    def stretch(frame):
        headline = frame["html:caption"].partition("</h2>")[0]
        assert "faint substance" in headline and "Yes" not in headline
        return 2 if "drown" in headline else 1 if "noise hides" in headline else 0

    frames = along_the_dial(visit)
    stretches = [*map(stretch, frames.values())]
    assert stretches == sorted(stretches) and set(stretches) == {0, 1, 2}
    assert "has drowned" in frames[NOISES[-1]]["html:caption"]
    for frame, place in zip(frames.values(), stretches):
        assert ("All three substances are found" in frame["answers"][-1][2]) == (place < 2)


@pytest.mark.parametrize(("noise", "cosine"), [(0.001, 0.6), (0.03, 0.2), (0.5, 0.6)])
def test_the_count_is_that_of_thirty_independent_stops(visit, noise, cosine):
    lost = 0
    for problem in (cp.Peaks(noise=noise, cosine=cosine, index=index) for index in range(6)):
        true = [factor / np.linalg.norm(factor, axis=0) for factor in problem.factors()]
        for number in range(5):
            fit = cp.run(problem.tensor(), 3, init=problem.start(3, number), stop=cp.Window(0.01))
            lost += np.prod([a.T @ b for a, b in zip(true, fit.factors)], axis=0).max(axis=1).min() < 0.9
    frame = visit(**SCENES["plateau"].values | {"noise": noise, "cosine": cosine}).settle()
    assert count(frame) == (lost, 30)
    assert len(re.findall("[▼▽]</i>", frame["html:tally"])) == lost


def test_the_count_stays_until_the_substance_drowns(visit):
    counts = {noise: count(frame)[0] for noise, frame in along_the_dial(visit).items()}
    assert np.ptp([lost for noise, lost in counts.items() if noise <= 0.03]) <= 2
    assert counts[0] < counts[0.5] == 30


def test_every_notch_from_the_opening_is_precomputed_with_its_picture(visit):
    for name, positions in (("noise", NOISES), ("cosine", COSINES)):
        visitor = visit()
        for position in positions:
            visitor.send(**{name: position})
            assert not visitor.look()["busy"], (name, position)


def test_the_cells_do_not_call_a_substance_drowned_that_keep_going_finds(visit):
    hidden, drowned = (visit(**SCENES["plateau"].values | {"noise": noise}).settle() for noise in (0.1, 0.5))
    assert "even a finished third term gains too little" in hidden["html:why"]
    assert "keeps even the best fit from finding them all" in drowned["html:why"]
