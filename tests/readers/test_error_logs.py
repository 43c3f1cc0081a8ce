import numpy as np
import pandas as pd
import pytest
from tensorly.decomposition import non_negative_parafac, parafac, randomised_parafac

import cp_engine as cp
from cp_engine.readers.error_logs import read_log
from swampwatch.your_data.downloads import traces_csv
from swampwatch.your_data.log_captions import log_verdict, stop_rows, trace_verdict

ERRORS = [0.5, 0.25, 0.125, 0.0625, 0.06]
TENSOR = cp.Leaning(cosine=0.95, spread=1).tensor()


def errors_of(text, **options):
    (trace,) = read_log(text, **options).traces
    return trace.error


@pytest.mark.parametrize(
    "text",
    [
        str(ERRORS),
        f"errors = {[*map(np.float64, ERRORS)]}",
        repr(np.array(ERRORS)),
        f"Out[12]: {ERRORS}",
        str(pd.Series(ERRORS, name="error")),
        f"In [12]: errors\nOut[12]:\n{ERRORS}".replace(", ", ",\n "),
        f">>> fit.errors[:5]\n{np.array(ERRORS)!r}\n>>> ",
        f">>> errors = {ERRORS}",
        str(np.array(ERRORS)),
        "[1] 0.5 0.25 0.125\n[4] 0.0625 0.06\n",
        "0.5 0.25\t0.125; 0.0625, 6e-2",
        "0,5 0,25 0,125 0,0625 0,06",
        "\n".join(map(str, ERRORS)),
        ",\n".join(map(str, ERRORS)),
        "\n\n".join(map(str, ERRORS)).replace(".", ","),
        "Error\n" + "\n".join(map(str, ERRORS)),
        "\n".join(f"{n},{e}" for n, e in enumerate(ERRORS)),
        "My run\nITERATION;seconds;rel_error\n"
        + "\n".join(f"{n};{n / 3};{e}" for n, e in enumerate(ERRORS, 1)).replace(".", ","),
        ",fit\n" + "\n".join(f"{n},{1 - e}" for n, e in enumerate(ERRORS)),
        str([1 - e for e in ERRORS]),
        "CP_ALS:\n"
        + "".join(f" Iter {n:2}: f = {1 - e:e} f-delta = 1.0e-01\n" for n, e in enumerate(ERRORS, 1))
        + " Final f = 0.94",
        "".join(f"CP_ALS: iteration {n}, objective {e}, improvement inf.\r" for n, e in enumerate(ERRORS, 1)),
    ],
)
def test_every_way_of_writing_a_trace_reads_alike(text):
    np.testing.assert_allclose(errors_of(text), ERRORS)


def test_tensorlys_log_gives_its_errors(capsys):
    errors = parafac(TENSOR, 3, verbose=1, return_errors=True)[1]
    np.testing.assert_array_equal(errors_of(capsys.readouterr().out), errors)


def test_a_line_search_run_is_not_called_finished(capsys):
    errors = parafac(TENSOR, 3, verbose=1, linesearch=True, return_errors=True)[1]
    logged = read_log(capsys.readouterr().out).traces[0]
    assert len(errors) < 60 < len(logged)
    assert cp.Usual().stop(logged).reason is cp.Reason.BUDGET
    for trace in (logged, read_log(str(errors)).traces[0]):
        state, *words = trace_verdict(trace)
        assert state == "falling"
        assert "converged" not in " ".join(words)


@pytest.mark.parametrize("every", [1, 10])
def test_pyttbs_log_gives_its_errors(capsys, every):
    ttb, start = pytest.importorskip("pyttb", reason="a benchmark dependency"), cp.Leaning().start(3, 0)
    ours = cp.run(TENSOR, 3, init=start, max_sweeps=41).trace.error
    ttb.cp_als(ttb.tensor(TENSOR), 3, stoptol=0, maxiters=41, init=ttb.ktensor(start), printitn=every)
    np.testing.assert_allclose(errors_of(capsys.readouterr().out)[::every], ours[::every], atol=1e-6)


def test_tensorlys_other_logs_are_one_run_each(capsys):
    errors = non_negative_parafac(np.abs(TENSOR), 3, 20, verbose=1, return_errors=True)[1]
    np.testing.assert_array_equal(errors_of(capsys.readouterr().out), errors)
    randomised_parafac(TENSOR, 3, 30, n_iter_max=12, verbose=1, random_state=0)
    printed = capsys.readouterr().out
    assert len(errors_of(printed)) == printed.count("error=") > 3


@pytest.mark.parametrize(("noise", "sweeps", "state"), [(0.05, 100, "still"), (0, 100, "exact"), (0.05, 6, "falling")])
def test_a_finished_run_is_told_from_one_cut_short(capsys, noise, sweeps, state):
    error = parafac(cp.Random(noise=noise).tensor(), 3, sweeps, verbose=1, return_errors=True)[1][-1]
    found, _, detail = log_verdict(read_log(capsys.readouterr().out))
    assert found == state
    assert not noise or f"explains {100 * (1 - error**2):.2f}%" in detail


def test_n_ways_sums_of_squares_become_errors():
    rows = "".join(f" {400 * e**2:.10f}  {10 * n}  {100 - 100 * e**2:.4f}  \n" for n, e in enumerate(ERRORS, 1))
    errors = errors_of(f" Sum-of-Squares   Iterations  Explained\n of residuals   variation\n{rows}")
    np.testing.assert_allclose(errors[9::10], ERRORS)


def test_a_log_of_many_runs(capsys):
    for seed in range(25):
        parafac(TENSOR, 3, 5, "random", verbose=1, random_state=seed)
    assert [*map(len, read_log(capsys.readouterr().out).traces)] == [5] * 25


@pytest.mark.parametrize(
    ("name", "state", "last"),
    [
        ("tensorly_finished", "still", 0.02505),
        ("tensorly_cut_short", "falling", 0.0272),
        ("tensorly_exact", "exact", 1.74e-8),
        ("tensorly_nonnegative", "falling", 0.0341),
        ("tensorly_randomised", "falling", 0.256),
        ("nway", "falling", 0.0196),
        ("pyttb_quick", "still", 0.0992),
        ("tensorly_quick", "still", 0.0499),
    ],
)
def test_published_logs(shared, name, state, last):
    log = read_log((shared / f"data/logs/{name}.log").read_text())
    assert (len(log.traces), log_verdict(log)[0], log.traces[0].error[-1]) == (1, state, pytest.approx(last, rel=3e-3))


def test_a_log_is_judged_by_the_last_change_that_it_gives(shared):
    for name, change in (("pyttb_quick", "3×10⁻⁶"), ("tensorly_quick", "3×10⁻⁷"), ("pyttb_every_tenth", "10⁻⁹")):
        detail = log_verdict(read_log((shared / f"data/logs/{name}.log").read_text()))[2]
        assert f"{change}. By the tool's own test, the run is finished" in detail
    assert "by 0.001 a sweep (1% of itself)" in trace_verdict(read_log("[0.9, 0.5, 0.101, 0.1]").traces[0])[1]


def test_our_own_download_reads_back():
    traces = [cp.run(TENSOR, 3, seed, max_sweeps=30).trace for seed in range(3)]
    for before, after in zip(traces, read_log(traces_csv(traces).decode()).traces, strict=True):
        np.testing.assert_array_equal(before.error, after.error)


@pytest.mark.parametrize(
    ("errors", "state"),
    [
        (0.1 - 5e-6 * np.arange(200), "falling"),
        (np.r_[0.5, 0.2, np.full(30, 0.1)], "still"),
        (0.5 ** np.arange(1, 50), "exact"),
        (np.r_[0.5, 0.2, 0.1, 0.2, 0.3, 0.4], "rising"),
        (np.r_[0.5, 0.3, 0.2, 0.25], "rising"),
    ],
)
def test_errors_alone_never_show_a_floor(errors, state):
    found, _, detail = trace_verdict(read_log(str(errors.tolist())).traces[0])
    assert found == state
    assert "ive the tensor" in detail


def test_a_rule_that_never_fires_is_told_from_one_that_meets_its_cap():
    trace = read_log(str((0.9 ** np.arange(60)).tolist())).traces[0]
    stops = {row[0]: row[1] for row in stop_rows(trace, cp.TOOL_DEFAULTS)}
    assert (stops["TensorLy"], stops["Tensor Toolbox"]) == ("not yet", "50 (its cap)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello there", "No errors"),
        ("iteration,error\n1,\n2,\n3,\n", "No errors"),
        ("0.5", "Fewer than three"),
        ("[0.5, 0.4, nan, 0.2]", "Value 3"),
        ("[0.5 0.4 ... 0.2]", "left out"),
        ("a,b\n0.5,0.4\n0.4,0.3\n0.3,0.1", "a or b"),
        ("Iter 1: f = 0.5\nIter 2: f = 0.6\nIter 999999999: f = 0.7", "limits"),
    ],
)
def test_a_bad_trace_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_log(text)


@pytest.mark.parametrize(
    "text",
    [
        str([ERRORS, ERRORS[1:]]),
        f"{ERRORS}\n{ERRORS[1:]}\n",
        repr([np.array(ERRORS), np.array(ERRORS[1:])]),
    ],
)
def test_each_list_is_a_run(text):
    assert [[*trace.error] for trace in read_log(text).traces] == [ERRORS, ERRORS[1:]]


def test_a_column_of_lists_of_one_is_one_run():
    assert [*errors_of(str(np.array(ERRORS)[:, None]))] == ERRORS


def test_a_table_may_have_its_newest_row_first():
    assert [*errors_of(pd.DataFrame({"iteration": range(5), "error": ERRORS})[::-1].to_csv(index=False))] == ERRORS


def test_runs_that_are_mixed_under_an_unknown_name_are_refused():
    table = pd.DataFrame({"side": ["a", "b"] * 5, "iteration": np.repeat(range(5), 2), "error": np.repeat(ERRORS, 2)})
    with pytest.raises(ValueError, match="column named “run”"):
        read_log(table.to_csv(index=False))
