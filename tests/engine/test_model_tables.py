"""A model's file after a spreadsheet, or after damage."""

import csv
import io
import json
import random
import re

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.models import files
from cp_engine.tensors import compose

LABELS = (("2024-01-02", "2024-02-01", "2024-03-05", "2024-03-06"), tuple("1234567"), ("007", "SEPT2", "a b"))


@pytest.fixture(scope="module")
def model():
    values = compose([np.random.default_rng(0).random((len(labels), 2)) for labels in LABELS])
    return cp.fit(
        cp.prepare(cp.LabelledTensor(values, ("when", "day", "gene"), LABELS), cp.Scale(2)), 2, nonnegative=[0]
    )


def rows_of(model):
    return list(csv.reader(io.StringIO(files.as_bytes(model.contents(), ".csv").decode("utf-8-sig"))))


def loaded(tmp_path, rows, separator=","):
    with (path := tmp_path / "m.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return cp.load(path)


@pytest.mark.parametrize("seed", range(12))
def test_a_table_that_a_spreadsheet_saved_again_loads_the_same(model, tmp_path, seed):
    rng, rows = random.Random(seed), rows_of(model)
    separator, date = rng.choice(",;\t"), rng.choice([r"\2/\3/\1", r"\3.\2.\1"])
    for row in rows[1:-1]:
        row[1] = {"007": "7", "SEPT2": "2-Sep"}.get(row[1], re.sub(r"(\d{4})-(\d\d)-(\d\d)", date, row[1]))
        row[2:] = [f"{float(cell):.9G}".replace(".", "," if separator == ";" else ".") for cell in row[2:]]
    rng.shuffle(rows)
    again = loaded(tmp_path, [["Our model"], [], *rows], separator)
    assert json.dumps(again.contents().record) == json.dumps(model.contents().record)
    np.testing.assert_allclose(again.to_tensor(), model.to_tensor(), atol=1e-7)


def test_any_row_that_is_lost_or_doubled_or_added_is_refused_by_name(model, tmp_path):
    rows = rows_of(model)
    for at, row in list(enumerate(rows))[1:]:
        name = {"weight": "weight", "": "swampwatch:"}.get(row[0], f"“{row[1]}”")
        for changed in (rows[:at] + rows[at + 1 :], [*rows, row]):
            with pytest.raises(ValueError, match=name):
                loaded(tmp_path, changed)
    for added in (["day", "8", "0.1", "0.2"], ["Total", "", "3", "4"]):
        with pytest.raises(ValueError, match=f"row {len(rows) + 1} "):
            loaded(tmp_path, [*rows, added])


@pytest.mark.parametrize("version", [3, 4])
def test_numbered_labels_and_the_constraint_mean_the_same_in_a_sorted_table(model, tmp_path, version):
    heading, *rows = rows_of(model)
    if version == 3:
        rows[0][1], rows[-1][1] = "", "swampwatch:" + json.dumps(model.contents().record | {"version": 3})
    again = loaded(tmp_path, [heading, *sorted(rows, reverse=True)])
    assert (again.modes, again.labels, again.nonnegative) == (model.modes, LABELS, (0,))
    np.testing.assert_array_equal(again.to_tensor(), model.to_tensor())
    later = cp.LabelledTensor(model.to_tensor(), model.modes, (None, tuple("2345678"), LABELS[2]))
    with pytest.raises(ValueError, match="lack “1”"):
        cp.project(again, later)


def test_a_damaged_archive_is_refused_or_unharmed(model, tmp_path):
    whole, path = files.as_bytes(model.contents(), ".npz"), tmp_path / "m.npz"
    refusals = []
    for at in range(0, len(whole), 13):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :] if at % 2 else whole[:at])
        try:
            np.testing.assert_array_equal(cp.load(path).to_tensor(), model.to_tensor())
        except ValueError as refusal:
            refusals.append(str(refusal))
    assert len(refusals) > 100
    assert all("is damaged" in refusal for refusal in refusals)


@pytest.mark.parametrize("ending", files.ENDINGS)
def test_a_model_from_a_later_release_is_refused(model, tmp_path, ending):
    (contents := model.contents()).record["version"] += 1
    (path := tmp_path / f"m{ending}").write_bytes(files.as_bytes(contents, ending))
    with pytest.raises(ValueError, match="later release"):
        cp.load(path)
