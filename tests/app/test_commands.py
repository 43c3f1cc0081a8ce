import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import cp_engine as cp
from swampwatch.cli import main


@pytest.fixture
def file(tmp_path):
    np.savez(tmp_path / "two.npz", easy=cp.Random(noise=0.01).tensor(), swamp=cp.BorderRank().tensor())
    return str(tmp_path / "two.npz")


def test_rank_and_diagnose_print_a_table_or_json(file, capsys):
    assert main(["rank", file, "--variable", "easy"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("The rank is 3")
    assert "core consistency" in printed
    assert main(["rank", file, "--variable", "easy", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rank"] == 3
    assert main(["diagnose", file, "--variable", "swamp", "--rank", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["regime"] == "boundary"


def test_trace_prints_each_rules_stop(tmp_path, capsys):
    fit = cp.run(cp.Leaning().tensor(), 3, max_sweeps=300)
    np.savetxt(tmp_path / "errors.txt", fit.trace.error)
    assert main(["trace", str(tmp_path / "errors.txt"), "--delta", "0.02", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["stops"][0]["sweep"] == cp.Window(0.02).stop(fit.trace).sweep


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "easy or swamp, as in --variable easy"),
        (["--variable", "easy", "--max-entries", "100"], "216 entries"),
        (["--variable", "easy", "--max-rank", "0"], "max_rank"),
    ],
)
def test_bad_input_gets_one_line_and_a_failure(file, capsys, options, cause):
    assert main(["rank", file, *options]) == 1
    out, (line,) = (captured := capsys.readouterr()).out, captured.err.splitlines()
    assert cause in line
    assert not out


def test_help_imports_no_numerical_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "swampwatch", "--help"], capture_output=True, text=True
    )
    assert "diagnose" in run.stdout
    assert "numpy" not in run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_large_scan_shows_progress_only_at_a_terminal_and_ends_cleanly_on_ctrl_c(tmp_path):
    import pty
    import termios

    rng = np.random.default_rng(0)
    tensor = np.einsum("ir,jr,kr->ijk", *rng.standard_normal((3, 140, 20)), optimize=True)
    np.save(tmp_path / "large.npy", np.where(rng.random(tensor.shape) < 0.5, np.nan, tensor))  # a minute of work
    command = [sys.executable, "-m", "swampwatch", "rank", str(tmp_path / "large.npy")]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    terminal, ours = pty.openpty()
    termios.tcsetwinsize(ours, (24, 80))
    with (
        subprocess.Popen(command, stderr=ours, preexec_fn=restore) as watched,
        subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=restore) as logged,
    ):
        shown = b""
        while shown.count(b"rank:") < 10:
            shown += os.read(terminal, 1000)
        for process in (watched, logged):
            process.send_signal(signal.SIGINT)
        log = logged.stderr.read()
    assert (watched.returncode, logged.returncode, b"rank:" in log, b"Traceback" in log) == (130, 130, False, False)
