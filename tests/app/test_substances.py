"""The picture of a fit is the fit, and its labels and the page's answer say what it shows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.store.cache import Store
from cp_engine.store.film import FilmSpec
from cp_engine.store.grid import GRID, Setting
from swampwatch.common.peaks import peak_basis
from swampwatch.common.substances import Status, substances
from swampwatch.explore.scenes import SCENES
from swampwatch.figure.reel import NOBODY


def filmed(setting, tensor=0, rank=3, start=0):
    spec = FilmSpec(setting, tensor, rank, start)
    return spec.result(spec.compute())


@given(st.floats(0.2, 0.99), st.integers(3, 12), st.integers(0, 99))
def test_leaning_vectors_are_drawn_with_their_own_lengths_and_angles(cosine, size, seed):
    basis = peak_basis(cp.Leaning(cosine=cosine, size=size, seed=seed))
    for drawn in basis.curves @ basis.maps:
        np.testing.assert_allclose(drawn.T @ drawn, np.eye(size), atol=2e-3)


@pytest.mark.parametrize("setting", [Setting(cosine=0.7, noise=0.01), Setting(family="swamp")])
def test_the_drawn_terms_add_up_to_the_runs_own_error(setting):
    film, problem = filmed(setting, rank=2), setting.problem(0)
    basis, reel, tensor = peak_basis(problem), substances(film).reel, problem.tensor()
    data = np.einsum("ai,bj,ck,ijk->abc", *basis.maps, tensor / np.linalg.norm(tensor))
    orders = [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]  # the modes are drawn in any order
    for frame in (0, 20, -1):
        fit = np.einsum("r,ar,br,cr->abc", reel.sizes[frame], *reel.loadings[frame])
        error = min(np.linalg.norm(data.transpose(order) - fit) for order in orders)
        assert error == pytest.approx(film.errors[film.sweeps[frame] - 1], rel=0.01)


@pytest.mark.parametrize("setting", [Setting(), Setting(cosine=None), Setting(family="peaks", size=12, cosine=0.6)])
def test_an_exact_fit_finds_all_three_and_two_terms_never_do(setting):
    exact = Setting(**vars(setting) | {"start": "pencil"})
    assert (substances(filmed(exact)).statuses[-1] == Status.FOUND).all()
    assert (substances(filmed(setting, rank=2)).statuses.max(axis=1) == Status.MISSING).all()


def test_a_label_follows_both_the_lines_and_the_size():
    found = substances(filmed(SCENES["plateau"].state.setting))
    reel = found.reel
    gap = np.linalg.norm(reel.shapes[:, 0] - reel.shapes[:, 1])
    for frame, term in zip(*np.nonzero(reel.owners != NOBODY)):
        owner = reel.owners[frame, term]
        lines = np.linalg.norm(reel.loadings[frame, :, :, term] - reel.shapes[:, owner], axis=1) / gap
        is_on_top = lines.max() < 0.1 and abs(reel.sizes[frame, term] / reel.true_sizes[owner] - 1) < 0.15
        assert lines.mean() < 0.5 and (found.statuses[frame, owner] == Status.FOUND) == is_on_top
    assert {*found.statuses[:, 2]} == {*Status}


def test_a_swamps_two_lines_close_in_while_their_sizes_grow_and_cancel():
    reel = substances(filmed(Setting(family="swamp"), rank=2)).reel
    early, late = (np.linalg.norm(np.diff(reel.loadings[frame]), axis=1).max() for frame in (30, -1))
    assert late < early / 2
    assert reel.sizes[-1, 0] > 2 * reel.sizes[30, 0] and reel.sizes[-1, 1] == pytest.approx(
        -reel.sizes[-1, 0], rel=0.05
    )


def test_a_shipped_film_equals_a_refit():
    spec = FilmSpec(SCENES["plateau"].state.setting, 0, 3, 0)
    np.testing.assert_allclose(Store().load(spec).factors[:30], spec.compute()["factors"][:30], atol=1e-4)


@pytest.mark.parametrize("number", range(0, len(GRID), 7))
def test_the_answer_agrees_with_the_labels_and_the_marker(visit, number):
    setting = GRID[number]
    dials = {"noise": setting.noise, "cosine": setting.cosine or "random", "spread": setting.spread}
    visitor = visit(**dials, family=setting.family, tensor=1 + number % 6, rank=3 + number % 2)
    frame = visitor.settle()
    reel, answer = frame["reel:fit"], frame["html:caption"].partition("</h2>")[0]
    at = np.searchsorted(reel["sweeps"], frame["span"][0], side="right") - 1
    worst = max((statuses[at] for statuses in reel["statuses"]), default=0)
    assert [word for word in ("distorted", "missing") if word in answer] == [Status(worst).word][: bool(worst)]
    (marker,) = (mark for mark in frame["marks:curves:stops"] if mark.get("size") != "small")
    assert not (">Yes" in answer and marker["tone"] == "bad") and not (">No." in answer and marker["tone"] == "good")
