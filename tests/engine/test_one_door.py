"""A result does not depend on the batch, on the order of samples, labels or modes, or on the model's file."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t

import cp_engine as cp
from cp_engine.models import files
from cp_engine.tensors import compose
from tests.engine.test_models import RECIPES, measured


def peaks(count, noise, seed=0, length=30):
    """Three narrow peaks, and the true factors."""
    rng, along = np.random.default_rng(seed), np.linspace(0, 1, length)[:, None]
    factors = [rng.random((count, 3)) + 0.3, *[np.exp(-(((along - [0.15, 0.5, 0.85]) / 0.07) ** 2))] * 2]
    clean = compose(factors)
    return clean + noise * clean.std() * rng.standard_normal(clean.shape), factors


@given(RECIPES, st.permutations(range(10)), st.permutations(["sample", "em", "ex"]))
def test_the_residual_is_the_fits_own_however_the_data_is_given(steps, order, modes):
    data = measured()
    model = cp.fit(prepared := cp.prepare(data, *steps), 1)
    for form in (data[order, ::-1].transpose(*modes), prepared):
        np.testing.assert_allclose(cp.residual(form, model).values, prepared.values - model.to_tensor(), atol=1e-10)


def test_the_outlier_keeps_its_name_in_any_order():
    data = measured()
    data[3] += 0.2 * np.random.default_rng(0).standard_normal(data[3].shape)
    found = cp.outliers(data[::-1], cp.fit(data, 2))
    assert found.labels[found.residual.argmax()] == "s3"


def test_the_residual_lacks_what_the_verdict_left_out_unless_that_is_undone():
    data = measured(14).values
    clipped = np.minimum(data, top := np.quantile(data, 0.9))
    assert (np.isnan(cp.residual(clipped, found := cp.diagnose(clipped, 2)).values) == (clipped == top)).all()
    assert found.explanation.endswith("This verdict and its fits leave such entries out.")
    assert cp.residual(clipped, found, prepared=True).missing == found.missing
    assert cp.residual(clipped, cp.diagnose(clipped, 2, keep_suspects=True)).missing == 0


@given(RECIPES, st.integers(0, 99), st.sampled_from([".npz", ".csv"]))
def test_a_sample_with_holes_gets_one_answer(tmp_path_factory, steps, seed, ending):
    data, rng = measured(16), np.random.default_rng(seed)
    model, new = cp.fit(cp.prepare(data[:10], *steps), 1), data[10:].copy()
    new.values[:2][rng.random(new[:2].shape) < 0.2] = np.nan
    model.save(path := tmp_path_factory.mktemp("model") / f"m{ending}")
    together, alone = cp.project(model, new), cp.project(cp.load(path), new[1, ::-1].T)
    assert alone.labels == ("s11",)
    np.testing.assert_allclose(alone, together[1:2], atol=1e-7)
    np.testing.assert_allclose(alone.standard_errors, together.standard_errors[1:2], atol=1e-7)


@pytest.mark.parametrize("steps", [[cp.Scale(0)], [cp.Scale(0), cp.Centre(0)], [cp.Centre(1), cp.Scale(0)]])
@pytest.mark.parametrize("always_missing", [0, 3])
def test_holes_do_not_change_a_samples_own_size_or_mean(steps, always_missing):
    data = peaks(14, 0.001)[0]
    data[:, 13 : 13 + always_missing, 14:16] = np.nan
    model, holed = cp.fit(cp.prepare(data[:12], *steps), 3), data[12:].copy()
    holed[0, 3:6] = np.nan  # the top of one peak
    for form in (holed, cp.prepare(holed, steps[0])):
        np.testing.assert_allclose(cp.project(model, form), cp.project(model, data[12:]), atol=2e-3)


def test_old_samples_with_holes_get_their_own_loadings_back():
    data = peaks(8, 0.01)[0]
    data[2, 3:6] = np.nan
    model = cp.fit(cp.prepare(data, cp.Scale(0)), 3)
    np.testing.assert_allclose(cp.project(model, data), model.factors[0], atol=1e-5)


@pytest.mark.parametrize("noise", [0.001, 0.02, 0.2])
def test_a_loading_whose_peak_is_hidden_is_unknown_and_the_others_stand(noise):
    data = peaks(13, noise)[0]
    model, holed = cp.fit(data[:12], 3), data[12:].copy()
    holed[0, :11] = np.nan
    found, is_hidden = cp.project(model, holed), np.abs(model.factors[1]).argmax(axis=0) < 11
    assert np.isnan(found[0]).tolist() == np.isnan(found.standard_errors[0]).tolist() == is_hidden.tolist()
    np.testing.assert_allclose(found[0, ~is_hidden], cp.project(model, data[12:])[0, ~is_hidden], atol=0.01)
    assert "do not determine" in found.explanation


@pytest.mark.parametrize("missing", [0, 0.5, 0.9])
def test_the_standard_errors_cover_the_truth_as_often_as_they_should(missing):
    data, factors = peaks(600, 0.1, length=20)
    data[np.random.default_rng(1).random(data.shape) < missing] = np.nan
    found = cp.project(factors, data)
    spare = np.sum(~np.isnan(data), axis=(1, 2))[:, None] - 3
    misses = np.abs(found - factors[0]) / found.standard_errors / t.ppf(0.975, spare)
    assert np.mean(misses[~np.isnan(misses)] < 1) == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("version", [3, 4])
def test_a_value_where_no_old_sample_had_one_is_left_out(tmp_path, version):
    data = measured(12).values + 5
    holed = data.copy()
    holed[:, :4, :3] = np.nan
    contents = (model := cp.fit(cp.prepare(holed[:10], cp.Centre(0)), 2)).contents()
    if version == 3:
        del contents.record["steps"][0]["empty"]
    files.save(contents, path := tmp_path / "m.npz", False)
    np.testing.assert_allclose(cp.project(cp.load(path), data[10:]), cp.project(model, holed[10:]))


@pytest.mark.parametrize("ending", [".npz", ".csv"])
@pytest.mark.parametrize("fitting", [cp.fit, cp.diagnose])
def test_the_warning_on_terms_that_diverge_stays_and_is_repeated(tmp_path, ending, fitting):
    fitting(data := cp.BorderRank().tensor(), 2).save(path := tmp_path / f"m{ending}")
    loaded = cp.load(path)
    assert loaded.diverges
    assert "terms diverge" in str(loaded)
    assert "terms diverge" in cp.project(loaded, data).explanation


def test_an_entry_that_version_2_marked_is_marked_again_or_asked_about(tmp_path):
    data = measured()
    data[1, 2, 3] = 1000
    model = cp.fit(cp.prepare(data, step := cp.MarkEntries(("s1", "320", "280"))), 2)
    old = replace(model, steps=(replace(model.steps[0], step=step, before=None, numbers=None),))
    np.testing.assert_allclose(cp.project(old, data), model.factors[0], atol=1e-5)
    with pytest.raises(ValueError, match="does not say whether these are the samples"):
        cp.project(old, data.drop_vars("sample"))


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda x: x.copy(), lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_projection_survives_copying_and_pickling(again):
    found = cp.project(cp.fit(measured(), 2), measured())
    assert (repr(again(found)), again(found).old) == (repr(found), found.old)
    assert "±" in repr(found)


def test_samples_in_another_mode_are_named():
    data = measured(12).transpose("em", "sample", "ex").values
    with pytest.raises(ValueError, match="mode='mode 2'"):
        cp.project(cp.fit(data[:, :10], 2), data[:, 10:])


@pytest.mark.parametrize(
    ("modes", "labels", "cause"),
    [(("a", "a"), (None, None), "Two modes"), (("a", "b"), (("x",), None), "1 label"), (("a",), (None,), "1 name")],
)
def test_a_labelled_tensor_that_does_not_add_up_is_refused(modes, labels, cause):
    with pytest.raises(ValueError, match=cause):
        cp.LabelledTensor(np.ones((2, 2)), modes, labels)


def test_one_samples_file_is_projected_by_its_name(tmp_path):
    data = measured()
    data[4].to_pandas().rename_axis(index=None).to_csv(tmp_path / "lake.csv")
    model = cp.fit(data, 2)
    for path in (tmp_path, tmp_path / "lake.csv"):
        found = cp.project(model, cp.read_tensor(path))
        assert found.labels == ("lake",)
        np.testing.assert_allclose(found, model.factors[0][4:5], atol=1e-5)


def test_bare_values_that_are_prepared_already_are_asked_about():
    centred, cut = (cp.prepare(measured().values, step) for step in (cp.Centre(0), cp.Drop(1, 0)))
    with pytest.raises(ValueError, match="prepared=True"):
        cp.residual(centred.values, cp.fit(centred, 2))
    with pytest.raises(ValueError, match="prepared=True"):
        cp.project(cp.fit(cut, 2), cut.values)
