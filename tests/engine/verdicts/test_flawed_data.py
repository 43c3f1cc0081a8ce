import runpy
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.problems import with_noise
from cp_engine.support.notation import percent
from cp_engine.tensors import compose
from cp_engine.verdicts.soundness import cramer_rao_bound
from swampwatch.findings.flawed import FLAWS, flawed
from tests.reference import planted


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_leaves_the_rank_named_or_listed(flaw):
    cases = [flawed(flaw, (14, index)) for index in range(3)]
    choices = [(cp.choose_rank(tensor), rank) for tensor, rank in cases]
    assert all(rank in choice.candidates for choice, rank in choices)
    assert sum(choice.rank == rank for choice, rank in choices) >= 2


@settings(max_examples=8)
@given(st.sampled_from(FLAWS), st.permutations(range(4)), st.integers(0, 99))
def test_the_order_of_modes_and_slices_and_a_mode_of_size_one_change_nothing(flaw, modes, seed):
    tensor, rng = flawed(flaw, seed)[0][:9, :12, :10], np.random.default_rng(seed)
    orders = [rng.permutation(size) for size in tensor.shape]
    first, second = cp.choose_rank(tensor), cp.choose_rank(tensor[np.ix_(*orders)][..., None].transpose(modes))
    assert (first.rank, first.candidates, first.best) == (second.rank, second.candidates, second.best)
    assert [e.error for e in first.evidence.values()] == pytest.approx([e.error for e in second.evidence.values()])


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("size", [0.2, 30])
def test_a_spike_is_named_and_not_counted(noise, size):
    tensor = planted(1, (14, 9, 11), 3, noise)
    tensor[12, 3, 7] += size * np.linalg.norm(tensor)
    choice = cp.choose_rank(tensor)
    assert choice.rank == 3 and "[12, 3, 7]" in choice.explanation


@pytest.mark.parametrize("seed", range(3))
def test_more_spikes_than_a_scan_has_terms_never_give_a_wrong_rank(seed):
    rng = np.random.default_rng(seed)
    tensor = compose([rng.standard_normal((size, 3)) for size in (14, 12, 10)], np.array([100.0, 1, 1]))
    size = tensor.std()
    tensor += 1e-3 * size * rng.standard_normal(tensor.shape)
    tensor.flat[rng.choice(tensor.size, 20, replace=False)] += size / 2
    assert cp.choose_rank(tensor).rank in (3, None)


def test_the_entries_of_a_diagonal_tensor_are_its_terms():
    assert cp.choose_rank(compose([np.eye(8, 4)] * 3)).rank == 4


@pytest.mark.parametrize(("shape", "rank"), [((2, 2, 200), 2), ((5, 3000), 3), ((2, 200, 1, 3), 2)])
def test_a_thin_tensor_is_not_called_noise(shape, rank):
    tensor = planted(2, shape, rank, 0.01)
    choice = cp.choose_rank(tensor)
    assert rank in choice.candidates
    fit = choice.evidence[rank]
    assert np.linalg.norm(tensor - compose(fit.factors, fit.weights)) == pytest.approx(
        fit.error * np.linalg.norm(tensor)
    )


def test_nine_entries_in_ten_missing():
    rng = np.random.default_rng(3)
    tensor = compose([rng.random((50, 3)) for _ in range(3)]) + 0.005 * rng.standard_normal((50, 50, 50))
    assert cp.choose_rank(np.where(rng.random(tensor.shape) < 0.9, np.nan, tensor)).rank == 3


def test_drift_gets_a_word_on_what_is_left():
    tensor, rank = flawed("drift", 0)
    choice = cp.choose_rank(tensor)
    assert choice.rank == rank and "not white noise" in choice.explanation


def test_undecided_counts_get_advice_and_more_than_one_candidate():
    rng = np.random.default_rng(0)
    factors = [rng.gamma(2, size=(15, 8)) for _ in range(3)]
    choice = cp.choose_rank(rng.poisson(compose(factors, 0.6 ** np.arange(8))))
    assert choice.rank is None and len(choice.candidates) > 1 and choice.best in choice.candidates
    assert "square roots" in choice.explanation


def test_the_cramer_rao_bound_is_the_spread_of_refitted_terms():
    rng, noise = np.random.default_rng(0), 1e-3
    factors = [rng.standard_normal((3, 3)) + 0.5 for _ in range(3)]
    terms = np.array([compose([f[:, [r]] for f in factors]) for r in range(3)])
    units = [f / np.linalg.norm(f, axis=0) for f in factors]
    moves = [
        np.einsum("i,j,k->ijk", *(np.eye(3)[i] if m == mode else units[m][:, r] for m in range(3))).ravel()
        for r in range(3) for mode in range(3) for i in range(3)
    ]  # fmt: skip
    jacobian = np.array(moves).T
    steps = np.linalg.pinv(jacobian, 1e-10) @ (noise * rng.standard_normal((27, 4000)))
    spreads = [
        np.sqrt(((jacobian[:, 9 * r : 9 * r + 9] @ steps[9 * r : 9 * r + 9]) ** 2).sum(0).mean()) for r in range(3)
    ]
    expected = max(spreads / np.linalg.norm(terms.reshape(3, -1), axis=1))
    assert cramer_rao_bound(factors, noise) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("shape", [(5, 10, 20_000), (2, 2, 250_000)])
def test_a_long_tensor_takes_under_six_times_its_memory(shape):
    tensor = planted(0, shape, 2, 0.01)
    cp.examine(tensor[..., :300])  # compiling is not counted
    tracemalloc.start()
    choice, _ = cp.examine(tensor)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert choice.rank == 2 and peak + tensor.nbytes < 6 * tensor.nbytes


def test_real_tensors_with_flaws(shared):
    amino, dorrit = np.load(shared / "data/amino.npy"), np.load(shared / "data/dorrit_masked.npy")
    band = np.abs(np.linspace(250, 450, 201)[:, None] - np.linspace(240, 300, 61)) <= 10
    tensors = [amino[:, ::3, ::2].transpose(2, 0, 1), np.where(band, np.nan, amino), amino[:2, :, [10, 40]], dorrit]
    assert [cp.choose_rank(tensor).rank for tensor in tensors] == [3, 3, 2, 4]


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_no_fit_to_covid_is_worse_than_plain_als_finds(shared, rank):
    covid = np.load(shared / "data/covid.npy")
    found, turned = cp.diagnose(covid, rank), cp.diagnose(covid.T, rank)
    assert found.regime == turned.regime and (rank != 4 or found.regime != "boundary")
    assert found.error <= min(cp.run(covid, rank, seed=seed, max_sweeps=500).error for seed in range(5)) * (1 + 1e-4)


def test_a_sample_of_the_realistic_population(shared):
    population = runpy.run_path(shared / "acceptance/realistic.py")
    table = population["score"](lambda tensor: ((choice := cp.choose_rank(tensor)).rank, choice.candidates), 9, 2)
    counts = sum(table.values(), Counter())
    assert counts["right"] >= 18 and not counts["wrong"]


@pytest.mark.parametrize("shape", [(2, 2, 2), (2, 2, 3), (2, 3, 3), (3, 3), (3, 3, 3)])
def test_a_tensor_too_small_to_show_its_noise_is_not_called_noise(shape):
    for seed in range(5):
        assert cp.choose_rank(planted(seed, shape, 2, 0.01)).candidates


@pytest.mark.parametrize(("shape", "rank"), [((5, 5), 4), ((8, 6), 5), ((3, 3, 3), 3), ((30, 2, 2), 3), ((30, 4), 4)])
def test_a_tensor_that_its_terms_nearly_fill_gets_no_lower_rank(shape, rank):
    rng = np.random.default_rng(0)
    for _ in range(6):
        tensor = compose([rng.standard_normal((size, rank)) for size in shape]) + 1e-3 * rng.standard_normal(shape)
        assert cp.choose_rank(tensor).rank in (None, rank)


def test_a_matrix_with_uneven_rows_gets_no_higher_rank():
    rng = np.random.default_rng(0)
    for _ in range(10):
        noise = 0.1 * rng.standard_normal((20, 15)) * rng.lognormal(size=(20, 1))
        assert cp.choose_rank(rng.standard_normal((20, 2)) @ rng.standard_normal((2, 15)) + noise).rank in (None, 2)


def test_a_spike_in_a_small_tensor_is_named_by_the_diagnosis_too():
    tensor = planted(0, (6, 5, 4), 2, 0.02)
    tensor[1, 2, 1] += 2 * np.linalg.norm(tensor)
    assert cp.choose_rank(tensor).rank == 2 and "[1, 2, 1]" in cp.diagnose(tensor, 2).explanation


def test_a_code_for_missing_values_is_not_called_noise():
    tensor = planted(0, (12, 10, 8), 2, 0.1)
    tensor[np.random.default_rng(0).random(tensor.shape) < 0.05] = -999
    choice = cp.choose_rank(tensor)
    assert (choice.rank, choice.suggestions[0].step) == (2, cp.MarkMissing(-999))


def test_the_named_rank_shows_the_agreement_that_it_was_named_on():
    choice, found = cp.examine(cp.Leaning(cosine=0.9, spread=20, noise=1e-4).tensor())
    assert choice.rank == 3 and found[3].agreement >= 0.25


def test_holes_in_a_band_hide_no_best_fit():
    rows, columns, _ = np.ogrid[:20, :20, :20]
    for seed in range(4):
        tensor = np.where(abs(rows - columns) > 3, np.nan, planted(seed, (20, 20, 20), 3, 0.02))
        assert cp.diagnose(tensor, 3).error < 0.03


@pytest.mark.parametrize("flaw", ["clipped", "spike"])
def test_the_fit_that_is_given_is_the_one_that_the_verdict_describes(flaw):
    rng = np.random.default_rng(0)
    tensor = with_noise(compose([rng.random((n, 2)) ** 2 for n in (12, 14, 10)]), 0.01, rng)
    if flaw == "clipped":
        tensor = np.minimum(tensor, np.quantile(tensor, 0.9))
    else:
        tensor[1, 2, 3] = 30
    choice = cp.choose_rank(tensor)
    for found in (choice.evidence[2], cp.diagnose(tensor, 2), cp.examine(tensor).diagnoses[2]):
        kept = cp.prepare(tensor, *found.set_aside)
        measured = np.sqrt(np.nansum(cp.residual(kept, found).values ** 2) / np.nansum(kept.values**2))
        assert found.missing == kept.missing > 0
        assert found.error == pytest.approx(measured)
        assert percent(found.error) in choice.explanation


@pytest.mark.parametrize("rank", [3, 4, 5])
def test_noise_that_was_clipped_at_zero_takes_no_term(rank):
    rng, along = np.random.default_rng(rank), np.linspace(0, 1, 20)[:, None]
    curves = [np.exp(-(((along - rng.permutation(np.linspace(0.1, 0.9, rank))) / 0.1) ** 2)) for _ in range(2)]
    clean = np.einsum("ir,jr,kr->ijk", rng.random((12, rank)), *curves)
    tensor = np.maximum(clean + 0.1 * np.sqrt(np.mean(clean**2)) * rng.standard_normal(clean.shape), 0)
    assert cp.choose_rank(tensor).best == rank
