"""Preparation, constraint and checks, on the page and from the command line."""

import html
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import cp_engine as cp
from swampwatch.cli import main
from swampwatch.your_data.heatmaps import heatmap
from tests.app.test_your_data import download, give, npy
from tests.engine.test_constraints import signed_scores
from tests.engine.test_nonnegative import positive
from tests.engine.test_preparing import spectra

RAW = spectra(3) + 0.01 * np.random.default_rng(0).standard_normal(spectra(3).shape)
FORMS = [
    {"kind": "cut-scatter", "rayleigh": "15 10", "raman": "0", "shift": ""},
    {"kind": "keep", "mode": "em", "low": "", "high": "560,5"},
    {"kind": "centre", "mode": "ex"},
    {"kind": "drop", "mode": "sample", "slices": "2"},
    {"kind": "scale", "mode": "sample"},
]


def repeated(visitor):
    names = {}
    exec(html.unescape(visitor.shown["html:python"]), names)
    with np.load(io.BytesIO(download(visitor, "factors.npz"))) as saved:
        for ours, theirs in zip(saved.values(), [names["fit"].weights, *names["fit"].factors], strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-9)
    assert names["halves"].explanation == html.unescape(visitor.shown["html:halves-says"])
    return names


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    RAW.to_dataset(name="x").assign(y=2 * RAW).to_netcdf(path := tmp_path / 'it\'s "mine".nc')
    return path


def test_the_python_lines_repeat_what_was_clicked(visit, file):
    visitor = give(visit(page="data"), file.name, file.read_bytes())
    visitor.send("choose", "y")
    assert "Cut the scatter" in visitor.settle()["html:offers"]
    for form in FORMS:
        visitor.send("prepare", form)
    visitor.send("undo", "3 of 5", nonnegative="1", mode="3")
    assert "The rank is 2" in visitor.settle()["html:verdict"]
    assert repeated(visitor)["data"].shape == (5, 71, 16)
    assert download(visitor, "halves-1.csv").decode("utf-8-sig").splitlines()[1].startswith("280,")
    assert len(download(visitor, "outliers.csv").splitlines()) == 1 + 16
    report = download(visitor, "report.html").decode()
    assert all(text in report for text in ("Cut Rayleigh scatter", "Kept em up to 560.5", "Scaled within sample"))
    assert "Centred across" not in report


def test_they_repeat_an_example_at_a_rank_past_the_table(visit):
    visitor = visit(page="data", example="plateau", rank=6)
    assert "rank 6" in visitor.settle()["html:loadings-title"]
    assert repeated(visitor)["choice"].rank == 3


def test_a_step_that_fails_is_passed_over_and_loses_nothing(visit):
    visitor = visit(page="data", example="plateau")
    before = dict(visitor.settle())
    visitor.send("prepare", {"kind": "sqrt"})
    after = visitor.settle()
    assert "“Square root” was not taken" in after["html:steps"]
    assert [after[key] for key in ("html:verdict", "html:python")] == [before["html:verdict"], before["html:python"]]


def test_a_diverging_fit_of_non_negative_data_is_offered_the_constraint(visit):
    tensor = np.zeros((2, 2, 2))
    tensor[0, 0, 1] = tensor[0, 1, 0] = tensor[1, 0, 0] = 1
    assert "Fit rank 2 non-negatively" in give(visit(page="data"), "a.npy", npy(tensor)).settle()["html:offers"]
    assert "non-negatively" not in give(visit(page="data"), "a.npy", npy(-tensor)).settle()["html:offers"]


def test_a_false_zero_is_left_out_by_a_step_and_is_the_deepest_cell_once_that_is_undone(visit):
    tensor = positive(0, (8, 400, 6), 2, 0.01)
    sample, *place = np.unravel_index(tensor.argmax(), tensor.shape)
    lost, tensor[sample, *place] = tensor.max(), 0
    shown = (visitor := give(visit(page="data"), "a.npy", npy(tensor))).settle()
    assert ("By the verdict: Mark 1 entry" in shown["html:set-aside"], "Mark those" in shown["html:offers"]) == (
        True,
        False,
    )
    visitor.send(slice=sample + 1)
    visitor.settle()
    assert pd.read_csv(io.BytesIO(download(visitor, "residual-map.csv")), index_col=0).isna().sum().sum() == 1
    visitor.send(keep_suspects=1, rank=2, slice=0)
    shown = visitor.settle()
    saved = pd.read_csv(io.BytesIO(download(visitor, "data-map.csv")), index_col=0)
    np.testing.assert_allclose(saved, tensor[sample])
    assert f'value="{sample + 1}" selected' in shown["html:slice-choice"]
    assert np.min(shown["marks:residual-map:"][0]["values"]) < -0.5 * lost


def test_the_commands_prepare_check_and_save(file, capsys, tmp_path):
    steps = ["--cut-scatter", "15", "0", "--keep", "em", "-", "560", "--drop", "1", "2", "3", "--scale", "sample"]
    saves = ["--save-factors", "f.npz", "--save-report", "r.html", "--loadings", "--split-half", "ex"]
    data = cp.prepare(RAW, cp.CutScatter(rayleigh=15, raman=0), cp.Keep(1, high=560), cp.Drop(0, 1, 2), cp.Scale(0))
    for command in (["rank"], ["diagnose", "--rank", "2"]):
        assert main([*command, file.name, "--variable", "x", "--nonnegative", *steps, *saves]) == 0
        printed, (weights, *factors) = json.loads(capsys.readouterr().out), np.load("f.npz").values()
        assert (printed["rank"], printed["split_half"]["replicates"], tuple(printed["notes"])) == (2, True, data.notes)
        np.testing.assert_allclose(weights, cp.diagnose(data, 2, nonnegative=True).weights, rtol=1e-3)
        assert printed["loadings"]["factors"] == [factor.tolist() for factor in factors]
        assert all(text in (tmp_path / "r.html").read_text() for text in ("Scaled within sample", "terms replicate"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--save-factors", "f.txt"], ".npz or .csv"),
        (["--save-factors", "a.npz"], "is an input"),
        (["--save-report", "nowhere/r.html"], "Cannot write"),
        (["--centre", "0"], "from 1 to 3"),
        (["--log", "x"], "not a number"),
    ],
)
def test_a_bad_option_is_refused_before_any_fit(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    np.savez("a.npz", np.ones((2, 3, 4)))
    assert main(["rank", "a.npz", *options]) == 1
    assert cause in capsys.readouterr().err


@pytest.fixture
def scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tensor = signed_scores(noise=0.02)[0]
    np.save("old.npy", tensor.values[:10]), np.save("new.npy", tensor.values[10:])
    return tensor.values


@pytest.mark.parametrize("words", [["2", "3", "old.npy"], ["2,mode 3", "old.npy"]])
def test_the_command_holds_only_the_modes_that_it_is_given(scores, capsys, words):
    assert main(["rank", "--loadings", "--save-report", "r.html", "--nonnegative", *words]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rank"], printed["nonnegative_modes"]) == (3, ["mode 2", "mode 3"])
    assert [np.min(factor) >= 0 for factor in printed["loadings"]["factors"]] == [False, True, True]
    assert main(["rank", "old.npy", "--nonnegative", "0"]) == 1


@pytest.mark.parametrize("name", ["f.npz", "f.csv"])
@pytest.mark.parametrize("held", [[], ["--nonnegative"]])
def test_new_samples_are_projected_from_saved_factors(scores, capsys, name, held):
    assert main(["diagnose", "old.npy", "--rank", "3", "--save-factors", name, *held]) == 0
    command = ["project", "new.npy", "--factors", name]
    capsys.readouterr()
    assert main(command) == 0
    expected = cp.project(cp.diagnose(scores[:10], 3, nonnegative=bool(held)), scores[10:])
    np.testing.assert_allclose(pd.read_csv(io.StringIO(capsys.readouterr().out), index_col=0), expected, atol=1e-9)
    assert main(["project", "new.npy", "--factors", "old.npy"]) == 1
    assert "does not hold factors" in capsys.readouterr().err


def test_the_page_frees_one_mode_and_its_python_repeats_that(visit, scores):
    visitor = visit(page="data")
    give(visitor, "old.npy", npy(scores[:10]))
    visitor.settle()
    visitor.send(nonnegative=1)
    first = json.loads(re.search("data-set='(.*?)'", visitor.settle()["html:held-modes"])[1])
    visitor.send(**first)
    assert "The rank is 3" in visitor.settle()["html:verdict"]
    assert repeated(visitor)["fit"].nonnegative == (1, 2)
    visitor.send(nonnegative="time")
    assert "There is no mode" in visitor.settle()["html:verdict"]


@pytest.mark.parametrize("name", ["f.npz", "f.csv"])
def test_saved_factors_match_a_table_by_its_labels_in_any_order(scores, capsys, name):
    index = pd.MultiIndex.from_product(
        [[f"{mode}{n}x" for n in range(size)] for mode, size in zip("abc", scores.shape)]
    )
    table = pd.Series(scores.ravel(), index.set_names(["id", "tissue", "marker"]), name="value")
    table.to_csv("old.csv"), table.swaplevel().sort_index(level=[1, 2], ascending=False).to_csv("new.csv")
    assert main(["diagnose", "old.csv", "--rank", "3", "--save-factors", name]) == 0
    capsys.readouterr()
    found = []
    for file in ("old.csv", "new.csv"):
        assert main(["project", file, "--factors", name, "--signed"]) == 0
        found.append(pd.read_csv(io.StringIO(capsys.readouterr().out), index_col=0).sort_index())
    pd.testing.assert_frame_equal(*found)
    assert main(["project", "new.csv", "--factors", name, "--signed", "--centre", "id"]) == 1
    assert "went through no step" in capsys.readouterr().err


def test_a_projection_takes_the_steps_that_the_model_had(scores, capsys):
    np.save("old.npy", scores[:10] ** 2), np.save("new.npy", scores[10:] ** 2), np.save("roots.npy", abs(scores[10:]))
    assert main(["diagnose", "old.npy", "--rank", "2", "--sqrt", "--save-factors", "f.npz"]) == 0
    assert main(["project", "new.npy", "--log", "--factors", "f.npz"]) == 1
    assert "went through “Square root”, and the new samples through “Log”" in capsys.readouterr().err
    found = []
    for words in (["new.npy"], ["new.npy", "--sqrt"], ["roots.npy", "--prepared"]):
        assert main(["project", *words, "--factors", "f.npz"]) == 0
        found.append(pd.read_csv(io.StringIO(capsys.readouterr().out)))
    for other in found[1:]:
        pd.testing.assert_frame_equal(found[0], other)


def test_factors_replace_older_factors_but_no_data(scores, capsys):
    np.savez("one.npz", scores), np.savez("two.npz", scores)
    assert [
        main(["diagnose", "--rank", "1", "--save-factors", name, "two.npz"]) for name in ("f.npz", "f.npz", "one.npz")
    ] == [0, 0, 1]
    assert np.array_equal(np.load("one.npz")["arr_0"], scores)


def test_a_heatmap_puts_uneven_wavelengths_on_a_true_axis():
    plot = heatmap(np.arange(8.0).reshape(4, 2), 1, [("300", "310", "320", "360"), None], "")
    assert np.diff([*plot.x.ticks]).tolist() == pytest.approx([1, 1, 4])
    assert list(plot.marks[0].values[0]) == [0, 2, 4, 4, 4, 6, 6]
