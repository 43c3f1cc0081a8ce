"""No command destroys a file, and no click throws an analyst's work away."""

import gc
import io
import json
import os
import signal
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.support import notation
from cp_engine.support.saving import check_target, write_file
from swampwatch.cli import main
from swampwatch.jobs import memory
from swampwatch.jobs.isolation import isolated
from swampwatch.jobs.queue import Passing
from swampwatch.lessons import OURS
from swampwatch.your_data.recipe import step_from
from tests.app.test_your_data import buttons, give, npy
from tests.driving import drawn
from tests.engine.test_nonnegative import positive
from tests.engine.test_preparing import spectra

TENSOR = positive(0, (6, 5, 4), 2)
posix = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits, links and signals")


@posix
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_no_command_writes_over_its_input(tmp_path, monkeypatch, capsys, link):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(OURS)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.csv").write_text("data")
    for given_file, command in {
        "mine.toml": ["export", "--lessons", "mine.toml", "--out"],
        "data/a.csv": ["rank", "data", "--save-factors"],
    }.items():
        before, target = (tmp_path / given_file).read_bytes(), f"{command[0]}.csv" if link else f"./{given_file}"
        if link:
            link(given_file, target)
        assert main([*command, target]) == 1
        assert "is an input" in capsys.readouterr().err
        assert (tmp_path / given_file).read_bytes() == before


@posix
def test_a_write_that_fails_leaves_the_older_file_and_nothing_else(tmp_path):
    import resource

    (path := tmp_path / "older.csv").write_bytes(b"older")
    path.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(ValueError, match="File too large"):
            write_file(path, bytes(5000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), len([*tmp_path.iterdir()])) == (b"older", 2)
    write_file(tmp_path / "link.csv", b"newer")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"newer", 0o600)


def test_a_forgotten_name_before_a_glob_costs_no_sample(tmp_path):
    for number, matrix in enumerate(TENSOR):
        pd.DataFrame(matrix).to_csv(tmp_path / f"s{number}.csv")
    first, *rest = map(str, sorted(tmp_path.iterdir()))
    assert main(["diagnose", "--rank", "1", "--save-factors", first, *rest]) == 1
    assert [main(["diagnose", "--rank", "1", "--save-factors", str(tmp_path / "f.csv"), *rest]) for _ in "12"] == [0, 0]


@pytest.mark.parametrize(
    "command",
    [
        ["diagnose", "a.npy", "--rank", "1", "--save-factors", "mine.csv"],
        ["diagnose", "a.npy", "--rank", "1", "--save-report", "mine.html"],
        ["study", "overfit", "--tensors", "2", "--out", "mine.csv"],
        ["study", "overfit", "--tensors", "2", "--out", "mine.json"],
    ],
)
def test_a_save_replaces_only_a_file_of_its_own_kind_unless_told_to(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", TENSOR)
    (mine := tmp_path / command[-1]).write_text("site,year,value")
    assert (main(command), main(["export", "--out", mine.name]), mine.read_text()) == (1, 1, "site,year,value")
    assert "--overwrite" in capsys.readouterr().err
    assert [main([*command, "--overwrite"]), main(command)] == [0, 0]


def test_an_answer_can_be_changed_without_another_upload(visit):
    np.savez(out := io.BytesIO(), X=TENSOR.reshape(6, 20), DimX=TENSOR.shape)
    visitor = give(visit(page="data"), "a.npz", out.getvalue())
    visitor.send("answer", {"fold": "first"})
    visitor.send(*buttons(visitor.settle(), "ways")["Change"])
    assert "can be folded" in visitor.settle()["html:read"]


def test_an_infinite_entry_can_be_marked_as_the_refusal_advises(visit):
    visitor = give(visit(page="data"), "a.npy", npy(np.where(TENSOR.max() == TENSOR, -np.inf, TENSOR)))
    assert "is infinite" in visitor.settle()["html:notices"]
    visitor.send(*buttons(visitor.shown, "offers")["Mark the infinite entries as missing"])
    assert "The rank is 2" in visitor.settle()["html:verdict"]


def test_the_paste_box_tells_a_typed_tensor_from_two_runs_of_a_trace(visit):
    cube = give(visit(page="data"), "the pasted text", b"1 0\n0 1\n\n0 1\n0 0", trace=True)
    assert "The rank is 3" in cube.settle()["html:verdict"]
    runs = give(visit(page="data"), "the pasted text", b"1 0.5\n2 0.4\n3 0.3\n\n1 0.6\n2 0.3\n3 0.2", trace=True)
    assert "2 runs" in runs.settle()["html:read"]


def test_precompute_spares_another_programs_manifest(tmp_path):
    (tmp_path / "manifest.json").write_text('{"name": "mine"}')
    assert main(["precompute", "--out", str(tmp_path)]) == 1
    assert (tmp_path / "manifest.json").read_text() == '{"name": "mine"}'


def test_cancel_during_a_first_fit_keeps_the_file_and_its_steps(visit):
    visitor = give(visit(page="data"), "before.npy", npy(np.ones((2, 3, 4))))
    visitor.settle()
    give(visitor, "a.npy", npy(TENSOR**2)).wait_until(lambda shown: "6×5×4" in shown["html:read"])
    visitor.send("prepare", {"kind": "sqrt"})
    visitor.look()
    visitor.send("cancel")
    shown = visitor.look()
    assert ("a.npy" in shown["html:read"], "Square root" in shown["html:steps"], shown["busy"]) == (True, True, False)
    visitor.send(*buttons(shown, "ways")["Run it"])
    assert "The rank is 2" in visitor.settle()["html:verdict"]


def test_steps_outlast_another_variable_and_any_number_of_examples(visit):
    np.savez(out := io.BytesIO(), squares=TENSOR**2, signed=-TENSOR)
    visitor = give(visit(page="data"), "a.npz", out.getvalue())
    visitor.send("choose", "squares")
    for form in ({"kind": "sqrt"}, {"kind": "scale", "mode": "mode 1"}):
        visitor.send("prepare", form)
    visitor.send("choose", "signed")
    steps = visitor.wait_until(lambda shown: "Scaled within" in shown.get("html:steps", ""))["html:steps"]
    assert "“Square root” was not taken" in steps
    visitor.send("choose", "squares")
    for name in ("noise", "trace"):
        visitor.send(example=name)
    assert visitor.look()["unsaved"]
    visitor.send(*buttons(visitor.shown, "ways")["Back to a.npz and its 2 steps"])
    assert "The rank is 2" in visitor.settle()["html:verdict"]
    assert "Took square roots" in visitor.shown["html:steps"]


def test_a_repeated_message_does_nothing(visit):
    visitor = visit(page="data", example="spectra")
    for message, left in [
        (("prepare", {"kind": "sqrt"}), 1),
        (("prepare", {"kind": "sqrt", "after": "1"}), 2),
        (("undo", "1 of 2"), 1),
    ]:
        visitor.send(*message)
        visitor.send(*message)
        assert len(visitor.look()["subject"]["steps"]) == left


@given(st.floats(-1e12, 1e12, allow_subnormal=False))
def test_what_we_print_can_be_typed_back(value):
    for text in (notation.number(value, 6), notation.power(value, 6), notation.percent(value, 6)):
        assert notation.typed_number(text) == pytest.approx(value, rel=1e-5)


def test_typed_numbers_reach_the_steps_and_the_dials(visit):
    assert step_from({"kind": "cut-scatter", "shift": "3,400", "rayleigh": "18, 19"}) == cp.CutScatter()
    assert step_from({"kind": "keep", "mode": "t", "low": "0,125", "high": "1,200"}) == cp.Keep("t", 0.125, 1200)
    assert visit(cap="10,000", delta="10⁻³").page.state.described("cap", "delta") == "cap 10000, delta 10⁻³"
    assert not visit(cap="10,000", delta="10⁻³").page.notices
    visitor = visit(page="data", example="spectra")
    visitor.send("prepare", {"kind": "cut-scatter", "rayleigh": "18,19"})
    both = buttons(visitor.look(), "ways")
    assert ([*both], visitor.shown["subject"]["steps"]) == (["Use 18 and 19 nm", "Use 18.19 nm"], [])
    visitor.send(*both["Use 18.19 nm"])
    assert visitor.look()["subject"]["steps"][0]["rayleigh"] == 18.19
    with pytest.raises(ValueError, match="one slice or several"):
        step_from({"kind": "drop", "mode": "t", "slices": "1,200"})


def test_prepared_copies_count_against_the_budget(visit):
    gc.collect()
    values, before = np.ones((50, 50, 50)), memory.held_bytes()
    visitor = give(visit(page="data"), "a.npy", npy(values))
    visitor.send("prepare", {"kind": "sqrt"})
    visitor.wait_until(lambda shown: "Took square roots" in shown.get("html:steps", ""))
    assert 3 * values.nbytes <= memory.held_bytes() - before < 3.5 * values.nbytes


def evaluated(source, progress):
    return eval(source, {"signal": signal})


class Unloadable:
    def __reduce__(self):
        return os._exit, (1,)


@posix
@pytest.mark.parametrize(
    ("function", "args", "cause", "may_retry"),
    [
        (print, [Unloadable()], "could not begin", True),
        (evaluated, [f"signal.raise_signal({int(signal.SIGTERM)})"], "Terminated", True),
        (evaluated, ["bytes(10**10)"], "more than the 3 GB", False),
        (evaluated, ["1 / 0"], "ZeroDivisionError", False),
    ],
)
def test_a_worker_that_fails_names_its_task_and_the_cause(function, args, cause, may_retry):
    with pytest.raises(ValueError, match=f"^Fitting the ranks .*{cause}") as failure:
        isolated("Fitting the ranks", function, *args, progress=lambda share: None)
    assert isinstance(failure.value, Passing) == may_retry


@pytest.mark.parametrize(
    ("words", "note"),
    [
        (["--mark-missing", "-1e30", "--log", "9", "a.nc"], "after adding 9"),
        (["--mark-missing", "-1e30", "--cut-scatter", "a.nc"], "Cut Rayleigh"),
        (
            ["a.nc", "--mark-missing", "−10³⁰", "--cut-scatter", "9", "9", "3,300", "--emission", "3"],
            "3,300 cm⁻¹) of both orders, with ex as",
        ),
    ],
)
def test_a_step_may_stand_before_the_file(tmp_path, monkeypatch, capsys, words, note):
    monkeypatch.chdir(tmp_path)
    data = spectra(0)[:3, ::8, ::3].copy()
    data[0, 0, 0] = -1e30
    data.to_netcdf("a.nc")
    assert main(["diagnose", "--rank", "1", "--json", *words]) == 0
    assert note in " ".join(json.loads(capsys.readouterr().out)["notes"])


def test_a_command_names_the_flag_that_answers_and_shows_what_it_read(tmp_path, capsys):
    np.savez(path := str(tmp_path / "a.npz"), X=TENSOR.reshape(6, 20), DimX=TENSOR.shape)
    assert main(["rank", path]) == 1
    assert "--fold last to fold it as NumPy does" in capsys.readouterr().err
    assert main(["rank", path, "--fold", "last"]) == 0
    assert notation.number(TENSOR[0, 1, 2], 6) in capsys.readouterr().out


def test_an_old_files_error_goes_when_a_new_file_is_refused(visit):
    visitor = give(visit(page="data"), "old.npy", b"not an array")
    assert "old.npy" in visitor.settle()["html:notices"]
    notices = give(visitor, "new.pdf", b"a page").settle()["html:notices"]
    assert (".pdf" in notices, "old.npy" in notices) == (True, False)


def test_too_few_slices_are_called_so_and_another_mode_is_offered(visit):
    visitor = give(visit(page="data"), "a.npy", npy(positive(0, (3, 12, 9), 3, 0.001)))
    shown = visitor.settle()
    assert all(text in shown["html:outlying"] for text in ("every leverage is 1", "Check mode 2 instead"))
    assert "Split mode 2 instead" in shown["html:halves-says"]


def test_aminos_five_samples_are_too_few_to_split(shared):
    amino = np.load(shared / "data/amino.npy")
    assert cp.split_half(amino, 3).headline == "The 5 slices of mode 1 are too few to split at rank 3."
    assert cp.split_half(amino, 3, mode=2).replicates


def test_the_ring_is_spoken_of_only_where_it_is_drawn(visit):
    for name in ("noise", "plateau"):
        shown = visit(page="data", example=name).settle()
        assert ("ring" in shown["html:ranks-key"]) == bool(drawn(shown, "named", "ranks")["x"])


def test_nothing_is_saved_into_a_folder_of_inputs(tmp_path):
    with pytest.raises(ValueError, match="lies among them"):
        check_target(tmp_path / "new.csv", [tmp_path], "factors", lambda _: True)
