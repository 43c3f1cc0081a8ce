"""Captions are checked against the curves that they stand beside, by reading both."""

import re
from itertools import product

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.cache import Store
from cp_engine.store.error_curves import ErrorCurves
from cp_engine.store.grid import GRID, NOISES, RANKS, TENSORS
from cp_engine.store.survey import stored_survey
from swampwatch.common.captions import rank_caption, stop_caption

RULES = [cp.Window(1e-1, 2), cp.Window(1e-3), cp.Window(1e-6, 100), cp.Usual()]


def said(pattern, text):
    return int(found[1]) if (found := re.search(pattern, text)) else 0


@pytest.mark.parametrize("noise", NOISES)
def test_every_count_in_a_caption_matches_its_curves_across_the_grid(noise):
    for setting in (setting for setting in GRID[::3] if setting.noise == noise and setting.family != "swamp"):
        survey = Store().load(stored_survey(setting))
        for tensor, rank, rule in product(range(TENSORS), RANKS, RULES):
            text = " ".join(stop_caption(ErrorCurves.from_survey(survey, tensor, rank), rule))
            sweeps, errors = (column[tensor, RANKS.index(rank)].astype(float) for column in survey.stops(rule))
            ends = survey.stops(cp.Usual())[1][tensor, RANKS.index(rank)].astype(float)
            answer = min(ends.min(), survey.known_error(tensor, rank))
            early = (sweeps < setting.cap) & (errors > max(10 * answer, 1e-9))
            where = setting, tensor, rank, text
            assert said(r"stops (\d) of 5 starts (far|at least \S+ times)", text) == early.sum(), where
            assert said(r"(\d) starts? ran to the cap", text) + 5 * ("never fires" in text) == np.sum(
                sweeps == setting.cap
            ), where
            if "Left running" in text:
                assert said(r"(\d) gets? there", text) == np.sum(early & (ends <= max(1.25 * answer, 1e-9))), where
                assert said(r"(\d) stays? stuck", text) == np.sum(early & (errors <= 1.25 * ends)), where
            assert not re.search(r"\de-\d|\bnan\b|\binf\b|undefined|-\d+ (get|stay)", text), where


def test_a_start_that_reaches_the_answer_is_not_called_stuck(visit):
    frame = visit(noise=0.0001, cosine=0.95, delta=0.001, tensor=2, rank=5).settle()
    assert "stuck" not in frame["html:caption"]


@pytest.mark.parametrize("gain", [0.1996, 0.19996, 0.1999996, 0.1951])
def test_a_gain_just_under_the_mark_gets_enough_digits(gain):
    assert float(re.search(r"only ([\d.]+)%", rank_caption({2: 1.0, 3: 1 - gain}))[1]) < 20


def test_a_ridge_is_blamed_for_its_own_floor(visit):
    frame = visit(rule="ridge", ridge=0.01, delta=1e-4).settle()
    assert "the ridge of 10⁻² holds its error up" in frame["html:caption"]
    assert "far above" not in frame["html:caption"]
    assert "the ridge holds the error up" in frame["html:why"]
