import numpy as np
import pytest
import tensorly as tl
from hypothesis import given
from hypothesis import strategies as st
from tensorly.decomposition import parafac

import cp_engine as cp
from cp_engine.rules.replay import stop_sweeps

TOOLS = {rule.name: rule for rule in cp.TOOL_DEFAULTS}
windows = st.builds(
    lambda kind, delta, window: kind(delta, window),
    st.sampled_from([cp.Window, cp.CollinearityWindow, cp.Agreement]),
    st.sampled_from([1e-1, 1e-2, 1e-4, 1e-6]),
    st.integers(1, 60),
)
rules = windows | st.sampled_from([cp.Usual(), *cp.TOOL_DEFAULTS])
problems = st.builds(
    cp.Leaning, cosine=st.sampled_from([0.0, 0.9]), noise=st.sampled_from([0.0, 0.01]), index=st.integers(0, 99)
)


def trace_of(error, cosine=None):
    error = np.array(error, dtype=float)
    return cp.Trace(error, np.ones_like(error), np.zeros_like(error) if cosine is None else cosine, np.ones_like(error))


@given(problems, st.integers(2, 4), rules)
def test_a_live_run_stops_where_a_replay_does(problem, rank, rule):
    tensor = problem.tensor()
    live, whole = (
        cp.run(tensor, rank, max_sweeps=700, stop=rule),
        cp.run(tensor, rank, max_sweeps=700, stop=cp.Budget()),
    )
    assert live.stop == rule.stop(whole.trace)
    np.testing.assert_array_equal(live.trace.error, whole.trace.error[: live.stop.sweep])
    true = np.linalg.norm(tensor - live.to_tensor()) / np.linalg.norm(tensor)
    assert true == pytest.approx(live.error, rel=1e-9, abs=1e-15)


@given(problems, st.lists(rules, min_size=1, max_size=4))
def test_live_replayed_and_tabulated_stops_agree_over_several_starts(problem, chosen):
    tensors, starts = [problem.tensor()] * 5, [problem.start(3, number) for number in range(5)]
    whole = cp.record(tensors, starts, 500)
    for rule, row in zip(chosen, stop_sweeps(chosen, whole).tolist()):
        assert row == [stop.sweep for stop in rule.stops(whole)]
        assert row == [len(trace) for trace in cp.record(tensors, starts, 500, stop=rule)]


def test_the_window_test_on_a_closed_form():
    # e[s] = 1 + 2⁻ˢ falls by 1023·2⁻ˢ over ten sweeps, which first passes under 10⁻³·e[s] at s = 20.
    stop = cp.Window(1e-3, 10).stop(trace_of(1 + 0.5 ** np.arange(1, 40)))
    assert (stop.sweep, stop.reason, stop.threshold) == (20, cp.Reason.RULE, 1e-3)
    assert stop.value == pytest.approx(1023 / (2**20 + 1))


def test_the_three_reasons_differ():
    assert cp.Window().stop(trace_of(0.9 ** np.arange(50))).reason is cp.Reason.BUDGET
    assert cp.Window().stop(trace_of([1, 0.5, 0.5, 0.5])).reason is cp.Reason.UNCHANGED
    assert cp.Usual().stop(trace_of([1e-14, 3e-16, 3.5e-16, 1e-16])).sweep == 3


def test_the_collinearity_window_waits_for_the_terms():
    trace = trace_of(1 - 1e-9 * np.arange(100), cosine=np.minimum(np.arange(100), 50) / 100)
    assert (cp.Window(1e-3, 10).stop(trace).sweep, cp.CollinearityWindow(1e-3, 10).stop(trace).sweep) == (11, 61)


def test_agreement_waits_for_a_second_start():
    drift = 1 - 1e-9 * np.arange(100)
    lone, first, late = 0.5 * drift, 0.1 * drift, np.where(np.arange(100) < 40, 0.3, 0.1) * drift
    assert [stop.sweep for stop in cp.Agreement().stops([*map(trace_of, (lone, first, late))])] == [100, 41, 51]


@pytest.mark.parametrize("problem", [cp.Random(noise=0.01, index=i) for i in range(3)] + [cp.Leaning(cosine=0.99)])
class TestRealTools:
    def test_tensorly(self, problem):
        tensor, start = problem.tensor(), problem.start(3, 0)
        errors = parafac(tensor, 3, init=tl.cp_tensor.CPTensor((np.ones(3), problem.start(3, 0))), return_errors=True)[
            1
        ]
        assert cp.run(tensor, 3, init=start, stop=TOOLS["TensorLy"]).stop.sweep == len(errors)

    def test_pyttb(self, problem):
        ttb = pytest.importorskip("pyttb", reason="pyttb is a benchmark dependency")
        tensor, start = problem.tensor(), problem.start(3, 0)
        report = ttb.cp_als(ttb.tensor(tensor), 3, init=ttb.ktensor(problem.start(3, 0)), printitn=0)[2]
        assert cp.run(tensor, 3, init=start, stop=TOOLS["pyttb"]).stop.sweep == report["iters"] + 1


@pytest.mark.parametrize(
    ("errors", "rank"),
    [
        ([0.3, 0.01, 0.0095, 0.009], 3),
        ([0.3, 1e-10, 1e-15, 1e-16], 3),
        ([0.3, 0.25, 0.01, 0], 2),
        ([1, 0.5, 0.2, 0.1], None),
    ],
)
def test_the_ratio_rule(errors, rank):
    assert cp.ratio_rule(dict(zip((2, 3, 4, 5), errors))) == rank


@pytest.mark.parametrize("errors", [{}, [0.5, 0.1], {1: 0.5, 3: 0.1}, {1: 0.5, 2: np.nan}])
def test_the_ratio_rule_refuses_what_it_cannot_compare(errors):
    with pytest.raises(ValueError, match="ranks in a row"):
        cp.ratio_rule(errors)
