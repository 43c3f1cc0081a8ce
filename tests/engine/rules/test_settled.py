import pickle

import numpy as np
import pytest
import tensorly.decomposition as tensorly
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.floors import expected_floor
from cp_engine.problems import with_noise
from cp_engine.tensors import compose

PLATEAU = cp.Leaning(noise=1e-4, index=4)


def noisy(shape, rank, noise, seed=0):
    rng = np.random.default_rng(seed)
    return with_noise(compose([rng.standard_normal((size, rank)) for size in shape]), noise, rng)


def test_it_waits_out_a_plateau_on_which_the_window_test_stops():
    starts = [PLATEAU.start(3, number) for number in range(5)]
    hasty, patient = (cp.record([PLATEAU.tensor()] * 5, starts, stop=rule(1e-2)) for rule in (cp.Window, cp.Settled))
    assert min(trace.error[-1] for trace in hasty) > 50 * PLATEAU.noise
    stopped = [trace.error[-1] for trace in patient if cp.Settled(1e-2).stop(trace).reason is cp.Reason.RULE]
    assert stopped and max(stopped) < 1.5 * PLATEAU.noise


@pytest.mark.parametrize("shape", [(9, 7, 11), (5, 6, 5, 7), (30, 20)])
def test_on_a_noisy_floor_it_stops_where_the_window_test_does_live_or_replayed(shape):
    tensor, rule = noisy(shape, 3, 0.01), cp.Settled(1e-2)
    whole = cp.run(tensor, 4, init="svd", max_sweeps=300).trace
    assert cp.run(tensor, 4, init="svd", stop=rule).stop == rule.stop(whole) == cp.Window(1e-2).stop(whole)
    assert rule.stop(pickle.loads(pickle.dumps(whole))) == rule.stop(whole)


@pytest.mark.parametrize("shape", [(20, 25, 15), (8, 9, 7, 8), (3, 30, 40)])
def test_the_expected_floor_is_the_best_fits_error_under_white_noise(shape):
    tensor = noisy(shape, 3, 0.05)
    assert expected_floor(tensor, 3).expected == pytest.approx(cp.run(tensor, 3, init="pencil").error, rel=0.02)


def test_a_matrix_has_the_floor_of_eckart_and_young():
    matrix = np.random.default_rng(0).standard_normal((9, 14))
    best = np.linalg.norm(np.linalg.svdvals(matrix)[4:]) / np.linalg.norm(matrix)
    assert (expected_floor(matrix, 4).expected, expected_floor(matrix, 4).factor) == pytest.approx((best, 1))


@given(st.lists(st.integers(4, 7), min_size=3, max_size=4), st.integers(1, 3), st.floats(0.001, 2), st.integers(0, 99))
def test_a_stop_is_within_the_guarantee_of_any_other_fit(shape, rank, noise, seed):
    tensor, rule = noisy(shape, 2, noise, seed) ** 3, cp.Settled(1e-1, 2)
    fit, rival = cp.run(tensor, rank, stop=rule, max_sweeps=60), cp.run(tensor, rank, init="pencil", max_sweeps=60)
    floor = fit.trace.floor
    assert floor.bound <= rival.error
    assert rule.ceiling(floor) <= rule.guarantee(floor) * floor.bound * (1 + 1e-9)
    assert fit.stop.reason is not cp.Reason.RULE or fit.error <= rule.guarantee(floor) * rival.error


def test_where_there_is_no_floor_it_says_so_and_stops_nothing_early():
    holed, changed = PLATEAU.tensor(), PLATEAU.tensor()
    holed[0, 0, 0] = np.nan
    traces = {"missing": cp.run(holed, 3, max_sweeps=99).trace, "no room": cp.run(changed, 6, max_sweeps=99).trace}
    assert traces["no room"].floor.lack
    traces |= {
        "errors alone": cp.Trace(*np.linspace([0.1] * 4, [0.0999] * 4, 99).T),
        "changed": cp.run(changed, 3).trace,
    }
    changed[0] = 0
    for cause, trace in traces.items():
        assert cause in cp.Settled(0.1).stop(trace).note
        assert cp.Settled(0.1).stop(trace).sweep == len(trace) > cp.Window(0.1).stop(trace).sweep
    assert "no floor to expect" in repr(cp.run(holed, 3, stop=cp.Settled(), max_sweeps=20))


@pytest.mark.parametrize("rule", [cp.Settled(1e-2), cp.Window(1e-3), cp.CollinearityWindow(1e-2), cp.TOOL_DEFAULTS[2]])
def test_the_callback_stops_tensorly_where_our_own_fit_stops(rule):
    problem = cp.Leaning(noise=1e-3, cosine=0.7, spread=5)
    tensor, start = problem.tensor(), problem.start(3, 0)
    ours, callback = cp.run(tensor, 3, init=start, stop=rule), cp.tensorly_callback(tensor, 3, rule)
    tensorly.parafac(tensor, 3, callback=callback, n_iter_max=3)
    for _ in range(2):  # it begins afresh with each fit
        options = {"init": (np.ones(3), start), "n_iter_max": 6000, "tol": 1e-30, "return_errors": True}
        _, errors = tensorly.parafac(tensor, 3, callback=callback, **options)
        assert (len(errors), errors[-1]) == (ours.stop.sweep, pytest.approx(ours.error, rel=1e-6))


def test_the_callback_warns_of_a_missing_floor_and_refuses_another_rank():
    with pytest.warns(UserWarning, match="no floor"):
        cp.tensorly_callback(PLATEAU.tensor(), 7, cp.Settled())
    with pytest.raises(ValueError, match="another shape or rank"):
        tensorly.parafac(PLATEAU.tensor(), 2, callback=cp.tensorly_callback(PLATEAU.tensor(), 3, cp.Settled()))


@pytest.mark.parametrize("fault", ["another tensor", "rescaled", "zeros under the mask", "no mask"])
def test_the_callback_refuses_a_fit_of_anything_but_its_own_tensor(fault):
    tensor = cp.Random(noise=0.01).tensor()
    mask = np.random.default_rng(0).random(tensor.shape) > 0.2
    ours, theirs, options = {
        "another tensor": (tensor, cp.Random(noise=0.01, index=1).tensor(), {}),
        "rescaled": (tensor, 1.01 * tensor, {}),
        "zeros under the mask": (tensor * mask, tensor * mask, {"mask": mask * 1.0}),
        "no mask": (np.where(mask, tensor, np.nan), tensor * mask, {}),
    }[fault]
    with pytest.raises(ValueError, match="Give both the same tensor"):
        tensorly.parafac(theirs, 3, callback=cp.tensorly_callback(ours, 3, cp.Window(1e-2)), **options)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("way", ["mask", "linesearch", "normalize_factors", "float32"])
def test_the_callback_takes_every_way_in_which_tensorly_fits_its_tensor(way, noise):
    tensor = cp.Random(noise=noise).tensor().astype(np.float32 if way == "float32" else float)
    mask = np.random.default_rng(0).random(tensor.shape) > 0.2 * (way == "mask")
    options = {"mask": mask * 1.0} if way == "mask" else {} if way == "float32" else {way: True}
    callback = cp.tensorly_callback(np.where(mask, tensor, np.nan), 3, cp.Window(1e-4))
    fitted = tensorly.parafac(tensor * mask, 3, n_iter_max=2000, tol=1e-30, callback=callback, **options).to_tensor()
    assert np.linalg.norm((fitted - tensor)[mask]) < (noise + 1e-3) * np.linalg.norm(tensor)


def test_with_no_floor_to_expect_it_stops_only_an_exact_fit():
    def still_at(error):
        return cp.Trace(error * (1 - 1e-5 * np.arange(30)), *np.ones((3, 30)))

    assert cp.Settled().stop(still_at(1e-10)).reason is cp.Reason.RULE
    assert cp.Settled().stop(still_at(1e-8)).reason is cp.Reason.BUDGET
