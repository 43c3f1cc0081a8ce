"""A model owns its preparation, outlives its process in a file, and takes raw samples."""

import json
from dataclasses import dataclass, replace
from zipfile import ZipFile

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.models.model import Unstated
from cp_engine.tensors import compose

MODES = ("sample", "em", "ex")
EM, EX = np.arange(300, 420, 10.0), np.arange(250, 340, 10.0)


def measured(count=10):
    rng = np.random.default_rng(0)
    values = compose([rng.random((size, 2)) + 0.1 for size in (count, len(EM), len(EX))])
    values *= 1 + 0.01 * rng.standard_normal(values.shape)
    return xr.DataArray(values, {"sample": [f"s{k}" for k in range(count)], "em": EM, "ex": EX}, MODES)


MARKS = [cp.CutScatter(rayleigh=5, raman=0), cp.Drop("em", "350"), cp.Keep("ex", high=310), cp.MarkEntries((1, 0, 0))]
RECIPES = st.tuples(
    st.lists(st.sampled_from(MARKS), unique=True, max_size=2),
    st.lists(st.sampled_from([cp.Sqrt(), cp.Log(1), cp.LogRatio("em", 1), cp.LogRatio(0)]), max_size=1),
    st.lists(
        st.sampled_from([cp.Centre("sample"), cp.Centre(1), cp.Scale(0), cp.Scale("ex")]), unique=True, max_size=3
    ),
    st.lists(st.just(cp.Drop("ex", 1)), max_size=1),
).map(lambda parts: [step for part in parts for step in part])


@given(RECIPES, st.sampled_from([".npz", ".csv"]))
def test_old_samples_get_their_own_loadings_back_from_a_file(tmp_path_factory, steps, ending):
    data, path = measured(), tmp_path_factory.mktemp("model") / f"m{ending}"
    (model := cp.fit(prepared := cp.prepare(data, *steps), 1)).save(path)
    loaded, own = cp.load(path), model.factors[0]
    for new, rows in ((data[:3], own[:3]), (data[:3].T[::-1], own[:3]), (data[1], own[1:2]), (prepared, own)):
        np.testing.assert_allclose(cp.project(loaded, new), rows, atol=2e-4)
    np.testing.assert_allclose(cp.project(loaded, prepared.values, prepared=True), own, atol=2e-4)


@given(RECIPES.filter(lambda steps: MARKS[-1] not in steps and cp.Drop("ex", 1) not in steps))
def test_samples_that_were_prepared_on_their_own_get_the_old_means_all_the_same(steps):
    old, new = measured(16)[:10], measured(16)[10:]
    model = cp.fit(cp.prepare(old, *steps), 2)
    for count in range(len(steps) + 1):
        np.testing.assert_allclose(
            cp.project(model, cp.prepare(new, *steps[:count])), cp.project(model, new), atol=1e-8
        )


def test_steps_that_cannot_be_put_right_are_refused():
    steps = cp.Centre(0), cp.Scale(0), cp.Drop("ex", 1)
    with pytest.raises(ValueError, match="and then lost entries"):
        cp.project(cp.fit(cp.prepare(measured(), *steps), 2), cp.prepare(measured()[:4], *steps))


def test_a_code_for_no_value_is_marked_in_new_samples_whether_or_not_they_have_it():
    data = measured().values
    data[0, :3] = -999
    model = cp.fit(cp.prepare(data, cp.MarkMissing(-999)), 2)
    for rows in (slice(0, 2), slice(2, 4)):
        np.testing.assert_allclose(cp.project(model, data[rows]), model.factors[0][rows], atol=1e-4)


def test_what_a_verdict_set_aside_is_set_aside_in_new_samples():
    data = measured(14).values
    found = cp.diagnose(clipped := np.minimum(data, np.quantile(data, 0.9)), 2)
    np.testing.assert_allclose(cp.project(found, clipped), found.factors[0], atol=1e-4)


def test_a_diagonal_is_marked_only_for_the_nodes_that_it_was_marked_for():
    links = compose([np.random.default_rng(0).random((size, 2)) for size in (7, 7, 5)])
    blanked = links * (1 - np.eye(7))[:, :, None]
    model = cp.fit(cp.prepare(blanked, cp.MarkDiagonal(0, 1)), 2)
    np.testing.assert_allclose(cp.project(model, blanked), model.factors[0], atol=1e-7)
    np.testing.assert_allclose(cp.project(model, links[2:4]), model.factors[0][2:4], atol=1e-7)


@pytest.mark.parametrize("theirs", [[cp.Log()], [cp.LogRatio("em", 2)], [cp.LogRatio("ex", 1)]])
def test_samples_with_other_steps_are_refused(theirs):
    model = cp.fit(cp.prepare(measured(), cp.LogRatio("em", 1)), 2)
    with pytest.raises(ValueError, match="Give them with no steps"):
        cp.project(model, cp.prepare(measured(), *theirs))


@pytest.mark.parametrize("scale", [1, 1e160, 1e-160])
@pytest.mark.parametrize("steps", [[], [cp.Centre(0)]])
def test_a_sample_of_noise_is_told_from_the_others_at_any_scale(scale, steps):
    data = measured(14).values * scale
    model, new = cp.fit(cp.prepare(data[:10], *steps), 2), data[10:].copy()
    new[3] = scale * np.random.default_rng(0).standard_normal(new[3].shape)
    found = cp.project(model, new)
    assert (found.is_unlike.tolist(), "“4” far worse" in found.explanation) == ([False] * 3 + [True], True)
    again = cp.project(model, data[:10])
    np.testing.assert_allclose(again, model.factors[0], atol=1e-4)
    assert (found.old.largest_error, found.old.largest_residual / scale) == pytest.approx(
        (again.errors.max(), again.residuals.max() / scale), rel=1e-3
    )
    assert type(found[:2]) is type(2 * found) is np.ndarray


def test_labels_match_by_value():
    times, data = np.linspace(0, 1.1, len(EM)), measured()
    model = cp.fit(data.assign_coords(em=times), 2)
    for labels in (times.astype(np.float32), times.astype(np.float32).astype(float)):
        np.testing.assert_allclose(
            cp.project(model, data.assign_coords(em=labels)[:, ::-1]), model.factors[0], atol=1e-4
        )
    stamps = 1.7e9 + np.arange(len(EM))
    with pytest.raises(ValueError, match="the new samples lack"):
        cp.project(cp.fit(data.assign_coords(em=stamps), 2), data.assign_coords(em=stamps + 1))


@pytest.mark.parametrize("ending", [".npz", ".csv"])
def test_any_labels_and_any_number_of_them_come_back(tmp_path, ending):
    odd = ["two\nlines", "one\rmore", "'=quoted", "=formula", "''-", 'a "b", c', "weight", "Łódź"]
    labels = (tuple(f"a long name for sample {k}" for k in range(4000)), tuple(odd), None)
    values = compose([np.random.default_rng(0).random((size, 2)) for size in (4000, len(odd), 3)])
    model = cp.fit(cp.prepare(cp.LabelledTensor(values, MODES, labels), cp.Scale(1)), 2, nonnegative=[0])
    model.save(path := tmp_path / f"m{ending}")
    loaded = cp.load(path)
    assert (loaded.modes, loaded.labels, loaded.nonnegative, loaded.unstated) == (MODES, labels, (0,), ())
    np.testing.assert_array_equal(loaded.to_tensor(), model.to_tensor())


def test_other_programs_read_the_file_as_the_docs_say(tmp_path):
    (model := cp.fit(cp.prepare(measured(), cp.Centre(np.int64(0))), 2)).save(path := tmp_path / "m.npz")
    weights, *factors = np.load(path).values()
    np.testing.assert_array_equal(compose(factors, weights), model.to_tensor())
    assert json.loads(ZipFile(path).comment)["steps"] == ["Centre(0)"]


def test_a_save_replaces_only_a_model_unless_it_is_told_to(tmp_path):
    model, path = cp.fit(measured(), 1), tmp_path / "data.npz"
    np.savez(path, weights=np.ones(3))
    with pytest.raises(ValueError, match="something other than a saved model"):
        model.save(path)
    model.save(path, overwrite=True)
    model.save(path)
    assert cp.load(path).modes == MODES


def test_a_file_with_a_step_that_is_not_ours_asks(tmp_path):
    @dataclass(frozen=True, repr=False)
    class Double(cp.Step):
        def apply(self, tensor):
            return replace(tensor, values=2 * tensor.values)

        def described(self, tensor):
            return "Doubled"

    model = cp.fit(cp.prepare(measured(), Double()), 2)
    np.testing.assert_allclose(cp.project(model, measured()), model.factors[0], atol=1e-4)
    model.save(tmp_path / "m.npz")
    with pytest.raises(ValueError, match="does not say how its data was prepared"):
        cp.project(cp.load(tmp_path / "m.npz"), measured())


@pytest.mark.parametrize(
    ("name", "steps", "answers", "question"),
    [
        ("63a3882.npz", [], {"prepared": True, "label_order": "sorted"}, "in which order it has analyte"),
        ("63a3882.csv", [], {"prepared": True}, "how its data was prepared"),
        ("ee19357_sqrt.csv", [cp.Sqrt()], {}, "how its data was prepared"),
        ("ee19357_sqrt.npz", [], {}, None),
        ("ee19357_sqrt.npz", [cp.Sqrt()], {}, None),
    ],
)
def test_files_of_every_release_give_their_own_loadings_or_ask(shared, tmp_path, name, steps, answers, question):
    water, model = cp.read_tensor(shared / "data/saved_models/water.csv"), cp.load(shared / "data/saved_models" / name)
    model.save(tmp_path / "again.npz")
    for each in (model, cp.load(tmp_path / "again.npz")):
        np.testing.assert_allclose(cp.project(each, cp.prepare(water, *steps), **answers), model.factors[0], atol=1e-4)
        if question:
            with pytest.raises(ValueError, match=question):
                cp.project(each, water, prepared=len(answers) > 1)


@pytest.mark.parametrize(
    ("steps", "refusal"), [([cp.Scale(0), cp.Keep("em", high=380)], None), ([cp.Centre(0)], "old")]
)
def test_version_2_steps_are_taken_again_where_they_learned_nothing(tmp_path, steps, refusal):
    model = cp.fit(cp.prepare(measured(), *steps), 2)
    np.savez(
        path := tmp_path / "m.npz", weights=model.weights, **{f"factor_{m}": f for m, f in enumerate(model.factors)}
    )
    with ZipFile(path, "a") as archive:
        about = {"nonnegative": [], "modes": MODES, "labels": model.labels, "steps": [*map(repr, steps)]}
        archive.comment = json.dumps(about).encode()
    if refusal:
        with pytest.raises(ValueError, match=refusal):
            cp.project(cp.load(path), measured())
    else:
        np.testing.assert_allclose(cp.project(cp.load(path), measured()), model.factors[0], atol=1e-4)


def test_where_a_file_lacks_the_old_means_the_new_ones_do_not_stand_in(shared):
    water = cp.read_tensor(shared / "data/saved_models/water.csv")
    with pytest.raises(ValueError, match="took its numbers from the new samples"):
        cp.project(cp.load(shared / "data/saved_models/63a3882.csv"), cp.prepare(water, cp.Centre("site")))


@pytest.mark.parametrize("step", [cp.Scale(0), cp.Centre(1)])
def test_a_step_that_takes_each_samples_own_numbers_makes_up_for_a_slice_that_they_lack(step):
    data = cp.Peaks().tensor()
    model = cp.fit(cp.prepare(data, step), 3)
    data[:, 2] = np.nan
    np.testing.assert_allclose(cp.project(model, data), model.factors[0], atol=1e-3)


def test_a_model_whose_file_had_an_empty_slice_takes_complete_samples(tmp_path):
    data = cp.Peaks().tensor()
    holed = data.copy()
    holed[:, 2] = np.nan
    np.save(tmp_path / "holed.npy", holed)
    model = cp.fit(cp.read_tensor(tmp_path / "holed.npy"), 3)
    assert np.allclose(cp.project(model, data), model.factors[0], atol=1e-6)


def test_a_sample_whose_entries_cannot_tell_the_terms_apart_gets_no_loadings():
    rng = np.random.default_rng(0)
    factors = [rng.random((4, 2)) for _ in range(3)]
    factors[1][0], factors[2][:2] = 1, [[1, 1], [2, 2]]  # both terms are alike in the two entries that are left
    sample = np.full((1, 4, 4), np.nan)
    sample[0, 0, :2] = 1, 2
    assert np.isnan(cp.project(factors, sample)).all()


def test_a_sample_that_is_only_larger_than_the_old_ones_is_not_unlike_them():
    data = cp.Peaks(noise=0.01).tensor()
    model = cp.fit(data, 3)
    largest = data[[np.linalg.norm(data, axis=(1, 2)).argmax()]]
    assert not cp.project(model, 100 * largest).is_unlike.any()


def test_a_file_that_does_not_say_whether_it_was_non_negative_asks_where_that_matters():
    data = cp.Peaks().tensor()
    model = replace(cp.fit(data, 3, nonnegative=True), nonnegative=False, unstated=frozenset([Unstated.CONSTRAINT]))
    with pytest.raises(ValueError, match="does not say whether"):
        cp.project(model, -data[:1])
