"""The picture of a fit is the fit, and its labels and the page's answer say what it shows."""

import re
from dataclasses import replace
from importlib.resources import files
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.store.cache import Store
from cp_engine.store.film import FilmSpec
from cp_engine.store.grid import GRID, Setting
from cp_engine.store.substances import NOBODY, Status, substances_of
from cp_engine.store.survey import SurveySpec
from swampwatch.common.fit_picture import missed_row, reel_of
from swampwatch.common.peaks import term_curves, true_curves
from swampwatch.explore.scenes import SCENES

OPENING = SCENES["plateau"].state.setting


def filmed(setting, tensor=3, rank=3, start=0):
    spec = FilmSpec(setting, tensor, rank, start)
    return spec.result(spec.compute())


def run_to(film, sweep):
    problem, rank, start = film.spec.problem, film.spec.rank, film.spec.start
    return cp.run(problem.tensor(), rank, init=problem.start(rank, start), stop=cp.Budget(), max_sweeps=sweep)


@pytest.mark.parametrize("sweep", [1, 13, 20])
def test_the_lines_are_the_terms_summed_over_the_other_modes(sweep):
    film = filmed(OPENING)
    fit, highest = run_to(film, sweep), np.einsum("ir,jr,kr->ri", *film.spec.problem.factors()).max()
    summed = np.einsum("r,ir,jr,kr->ri", fit.weights, *fit.factors)
    np.testing.assert_allclose(reel_of(film).lines[film.frame_at(sweep)], summed / highest, atol=1e-4)


@given(st.floats(0.05, 0.99), st.integers(3, 12), st.integers(0, 99))
def test_leaning_vectors_are_drawn_as_peaks_as_high_as_their_sizes(cosine, size, seed):
    problem = cp.Leaning(cosine=cosine, size=size, seed=seed)
    curves = true_curves(problem)
    np.testing.assert_allclose(np.linalg.norm(curves, axis=1), substances_of(problem).sizes)
    assert curves.min() > -1e-9 and (np.diff(curves @ np.arange(12) / curves.sum(axis=1)) > 0).all()


def test_a_term_that_is_turned_over_is_drawn_upside_down():
    substances = substances_of(problem := cp.Leaning())
    turned = substances.vectors * np.array([1, -1, 1])[:, None, None]
    np.testing.assert_allclose(term_curves(problem, substances.sizes, turned), -true_curves(problem))


@pytest.mark.parametrize("setting", [Setting(), Setting(cosine=None), replace(OPENING, noise=0)])
def test_an_exact_fit_finds_all_three_and_two_terms_never_do(setting):
    assert (reel_of(filmed(replace(setting, start="pencil"))).statuses[-1] == Status.FOUND).all()
    assert (reel_of(filmed(setting, rank=2)).statuses.max(axis=1) == Status.MISSING).all()


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("start", range(5))
def test_a_label_agrees_with_the_lines(noise, start):
    reel = reel_of(filmed(replace(OPENING, noise=noise), start=start))
    for lines, owners, statuses in zip(reel.lines, reel.owners, reel.statuses):
        for substance, (shape, status) in enumerate(zip(reel.truth, statuses)):
            gaps = np.linalg.norm(lines[owners == substance] - shape, axis=1) / np.linalg.norm(shape)
            assert (status == Status.MISSING) == (len(gaps) == 0)
            assert status != Status.FOUND or gaps.min() < 0.4


@pytest.mark.parametrize(("scale", "status"), [(1.1, Status.FOUND), (0.5, Status.DISTORTED), (4, Status.MISSING)])
def test_a_term_of_the_right_shape_needs_the_right_size_too(scale, status):
    substances = substances_of(cp.Peaks())
    assert substances.statuses(substances.sizes * [1, 1, scale], substances.vectors).tolist() == [0, 0, status]


def test_two_terms_that_share_a_substance_both_take_its_colour():
    film = filmed(OPENING)
    assert sorted(reel_of(film).owners[film.frame_at(13)]) == [0, 0, 1]
    assert sorted(reel_of(film).owners[-1]) == [0, 1, 2]


def test_only_a_substance_that_is_hard_to_see_is_magnified():
    assert [reel_of(filmed(replace(OPENING, spread=spread))).magnified for spread in (1, 20)] == [None, 2]


def test_a_swamps_two_lines_grow_into_mirror_images_that_add_up_to_the_data():
    reel = reel_of(filmed(Setting(family="swamp"), rank=2))
    first, second = reel.lines[-1]
    assert (reel.owners == NOBODY).all() and np.abs(first).max() > 2 * np.abs(reel.lines[30]).max()
    assert np.corrcoef(first, second)[0, 1] < -0.95
    np.testing.assert_allclose(first + second, reel.truth[0], atol=0.02)


def test_the_row_is_real_data_and_its_miss_has_a_shape_only_on_the_plateau():
    def smoothness(noise, sweep):
        film = filmed(replace(OPENING, noise=noise))
        row, data = missed_row(film, sweep), film.spec.problem.tensor()
        left = (data - run_to(film, int(film.sweeps[film.frame_at(sweep)])).to_tensor()) / np.linalg.norm(data)
        misses = row.misses[film.frame_at(sweep)]
        np.testing.assert_allclose(row.measured * np.linalg.norm(data), data[:, *row.place])
        np.testing.assert_allclose(misses, left[:, *row.place], atol=2e-6)
        assert np.linalg.norm(misses) > 0.9 * np.linalg.norm(left, axis=0).max() or sweep > 13
        return misses[1:] @ misses[:-1] / (misses @ misses)

    assert smoothness(0.001, 13) > 0.8 > 0.5 > smoothness(0.01, 6000)


def test_a_shipped_film_equals_a_refit():
    spec = FilmSpec(OPENING, 3, 3, 0)
    np.testing.assert_allclose(Store().load(spec).factors[:30], spec.compute()["factors"][:30], atol=1e-4)


def test_a_films_first_stretch_is_that_of_the_whole():
    spec = FilmSpec(OPENING, 3, 3, 1)
    first, whole = (each.result(each.compute()) for each in (replace(spec, until=100), spec))
    assert 100 <= first.sweeps[-1] < 110 < whole.sweeps[-1]
    assert first.factors.tolist() == whole.factors[: len(first.sweeps)].tolist()


def test_a_survey_notes_the_same_substances_as_each_film():
    setting = replace(OPENING, noise=0.01, cap=700, seed=2)
    spec = SurveySpec(setting, tensors=(3,), ranks=(3,), follows_substances=True)
    for start, noted in enumerate(spec.result(spec.compute()).statuses[0, 0]):
        statuses = reel_of(filmed(setting, start=start)).statuses
        assert noted.T[: len(statuses)].tolist() == statuses.tolist()
        assert noted.T[-1].tolist() == statuses[-1].tolist()


@pytest.mark.parametrize("number", range(0, len(GRID), 11))
def test_the_answer_agrees_with_the_labels_and_the_marker(visit, number):
    setting = GRID[number]
    dials = {"noise": setting.noise, "cosine": setting.cosine or "random", "spread": setting.spread}
    frame = visit(**dials, family=setting.family, size=setting.size, tensor=1 + number % 6).settle()
    reel, answer = frame["reel:fit"], frame["html:caption"].partition("</h2>")[0]
    at = min(np.searchsorted(reel["sweeps"], frame["span"][0]), len(reel["sweeps"]) - 1)
    labels = {name: reel["words"][statuses[at]] for name, statuses in zip(reel["names"], reel["statuses"])}
    if said := re.search("[Tt]he (.*) substances? (?:is|are) still (missing|distorted)", answer):
        assert {labels[name] for name in said[1].split(" and ")} == {said[2]}
    (marker,) = (mark for mark in frame["marks:curves:stops"] if mark.get("size") != "small")
    assert (marker.get("shape") == "inverted_triangle") == any(label != "found" for label in labels.values())
    assert f'data-tone="{marker.get("tone", "ink")}"' in answer


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.mark.parametrize("eye", EYES)
@pytest.mark.parametrize("theme", [0, 1])
def test_the_terms_colours_differ_for_colour_blind_readers(theme, eye):
    def lab(tone):
        styles = (files("swampwatch") / "static/base.css").read_text("utf-8")
        rgb = np.array([*bytes.fromhex(re.findall(rf"--{tone}: #(\w+)", styles)[theme])]) / 255
        seen = np.clip(np.array(EYES[eye]) @ ((rgb + 0.055) / 1.055) ** 2.4, 0, 1)
        x, y, z = np.cbrt(TO_XYZ @ seen / TO_XYZ.sum(axis=1))
        return np.array([116 * y, 500 * (x - y), 200 * (y - z)])

    assert min(np.linalg.norm(a - b) for a, b in combinations(map(lab, ["one", "two", "three", "grey"]), 2)) > 19
