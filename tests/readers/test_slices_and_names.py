"""Matrices parted by blank lines, columns that look idle, names beside an array, and encodings."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import cp_engine as cp
from cp_engine.readers.blocks import blocks_of
from cp_engine.readers.delimited import grid_of

CUBE = np.random.default_rng(0).integers(1, 99, (3, 4, 5)) / 4
NAMES = ("milk", "cream", "whey")


@pytest.fixture
def read(tmp_path):
    def written(text, name="data.csv", encoding="utf-8", **answers):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return cp.read_tensor(tmp_path / name, **answers)

    return written


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("first_column_zero.csv", (5, 4, 6)),
        ("first_column_one_site.csv", (5, 4, 6)),
        ("stacked_matrices.csv", (3, 6, 4)),
        ("normalized_by", (4, 6, 4)),
        ("sample_names.npz", (6, 7, 8)),
    ],
)
def test_the_awkward_files(shared, name, shape):
    tensor = cp.read_tensor(shared / "data/awkward" / name, "all columns" if "column" in name else None)
    assert (tensor.shape, all(tensor.labels)) == (shape, True)


def test_rs_times_are_in_their_own_zone(shared):
    assert ("2024-01-01", "2024-01-02", "2024-01-03") in cp.read_tensor(shared / "data/awkward/time_zone.rds").labels


@pytest.mark.parametrize("separator", [",", "\t", ";", " "])
@pytest.mark.parametrize("title", ["", "{name}\n", "# Slice {place}\n", "{name}\n\n"])
@pytest.mark.parametrize("labels", [(False, False), (True, True), (True, False), (False, True)])
def test_matrices_between_blank_lines_are_slices(read, separator, title, labels):
    text = ""
    for place, (name, matrix) in enumerate(zip(NAMES, CUBE), 1):
        table = pd.DataFrame(matrix, pd.Index(range(300, 304), name="em"), range(250, 255))
        text += title.format(name=name, place=place) + table.to_csv(sep=separator, index=labels[0], header=labels[1])
        text += "\n"
    tensor = read(text)
    np.testing.assert_array_equal(tensor.values, CUBE)
    assert [bool(each) for each in tensor.labels] == [bool(title), *labels]


@pytest.mark.parametrize("text", ["1 0\n0 1\n\n0 1\n-1 0", "Slice 1\n1 0\n0 1\n\n\nSlice 2\n 0  1\n-1  0 \n"])
def test_a_typed_cube(read, text):
    assert read(text).values.tolist() == [[[1, 0], [0, 1]], [[0, 1], [-1, 0]]]


def test_a_sheet_of_matrices(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for place, matrix in enumerate(CUBE):
            pd.DataFrame(matrix, [*"abcd"], [*"vwxyz"]).to_excel(book, startrow=6 * place, startcol=1)
    np.testing.assert_array_equal(cp.read_tensor(path).values, CUBE)


@pytest.mark.parametrize("header", ["", "i j k value\n"])
def test_a_long_table_with_a_blank_line_after_each_group_is_still_a_table(read, header):
    groups = [header + "".join(f"{i} {j} {k} {CUBE[i, j, k]}\n" for j, k in np.ndindex(4, 5)) for i in range(3)]
    np.testing.assert_array_equal(read("\n".join(groups)).values, CUBE)


def test_a_word_in_a_matrix_is_named_by_its_line(read):
    with pytest.raises(ValueError, match="Line 6: “oops”"):
        read("1,2,3\n4,5,6\n7,8,1\n\n3,2,1\n6,5,oops\n1,1,2\n")


def wide(extra):
    index = pd.MultiIndex.from_product([NAMES, range(2020, 2024)], names=["site", "year"])
    table = pd.DataFrame(CUBE.reshape(12, 5), index, ["Birch", "Cedar", "Elm", "Fir", "Oak"])
    table.insert(extra[0], "Alder", np.repeat(extra[1], 4))
    return table.to_csv()


@pytest.mark.parametrize("place", [0, 2, 5])
@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 7, 0]])
def test_a_species_that_is_absent_or_at_one_site_is_data(read, place, counts):
    assert read(wide((place, counts)), variable="all columns").shape == (3, 4, 6)


def test_another_column_that_one_mode_determines_is_asked_about(read):
    text = wide((0, [3, 7, 5]))
    with pytest.raises(ValueError, match=r"“Alder” depend on one mode.*keep_all=True.*leave_out="):
        read(text, variable="all columns")
    assert read(text, variable="all columns", keep_all=True).shape == (3, 4, 6)
    assert read(text, variable="all columns", leave_out=["alder"]).shape == (3, 4, 5)
    assert read(text, variable="Elm").shape == (3, 4)


@pytest.mark.parametrize("header", [",250,255,260,265,270", ",a,b,c,d,e"])
def test_a_matrix_whose_label_column_is_blank_is_refused(tmp_path, header):
    for name, matrix in zip(NAMES, CUBE):
        matrix = np.column_stack([CUBE[0, :, 0], matrix[:, 1:]])
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *("," + ",".join(map(str, row)) for row in matrix)]))
    with pytest.raises(ValueError, match="first column is blank"):
        cp.read_tensor(tmp_path)


def test_a_column_that_is_no_wavelength_is_left_out_and_can_be_taken_back(tmp_path):
    for name, matrix in zip(NAMES, CUBE):
        pd.DataFrame(matrix, range(300, 304), [250, 255, 260, 265, "Dark"]).to_csv(tmp_path / f"{name}.csv")
    assert "“Dark”" in cp.read_tensor(tmp_path).notes[0]
    assert [cp.read_tensor(tmp_path, keep_all=keep).shape[2] for keep in (False, True)] == [4, 5]


@pytest.mark.parametrize("kind", ["npz", "cells.mat", "chars.mat", "h5"])
def test_names_beside_an_array_label_its_samples(tmp_path, kind):
    path, remarks = tmp_path / f"a.{kind}", ["sour", "fresh", "thin"]
    if kind == "npz":
        np.savez(path, X=CUBE, remarks=remarks, sample_names=NAMES)
    elif kind == "h5":
        with h5py.File(path, "w") as file:
            file.update(X=CUBE, remarks=remarks, sample_names=NAMES)
    else:
        savemat(path, {"X": CUBE, "sample_names": np.array(NAMES, object if "cells" in kind else str)})
    assert cp.read_tensor(path).labels == (NAMES, None, None)


def test_a_note_names_the_encoding_and_another_can_be_named(read, tmp_path):
    text = wide((0, [0, 0, 0])).replace("milk", "Łódź")
    assert "read as windows-1252" in read(text, encoding="cp1250", variable="Elm").notes[-1]
    assert cp.read_tensor(tmp_path / "data.csv", "Elm", encoding="windows-1250").labels[0][0] == "Łódź"
    assert not any("read as" in note for note in read(text, variable="Elm").notes)
    with pytest.raises(ValueError, match="no encoding “klingon”"):
        cp.read_tensor(tmp_path / "data.csv", encoding="klingon")


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("site,year,analyte,value\n", "data.csv", "a header and no rows"),
        ("", "data.csv", "empty"),
        ("words", "data.pdf", "cannot be read"),
        (wide((0, [0, 0, 0])), "data.csv", "several candidates"),
    ],
)
def test_every_refusal_names_its_file(read, text, name, cause):
    with pytest.raises(ValueError, match=f"“{name}”: .*{cause}"):
        read(text, name)


def _typed(tmp_path, text, **options):
    (path := tmp_path / "typed.csv").write_text(text.replace("/", "\n") + "\n")
    return cp.read_tensor(path, **options)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1 0 5/0 1 3//0 0 2/1 1 7", (2, 2, 3)),
        ("1 1 1/1 0 0//0 1 1/0 0 1", (2, 2, 3)),
        ("# slice 0/1 2 3/4 5 6//# slice 1/7 8 9/1 5 2", (2, 2, 3)),
        ("year,zn,fe/2019,.1,.2/2020,.3,.4//year,zn,fe/2019,.6,.7/2020,.4,.5", (2, 2, 2)),
        ("250,260,270/1.5,2.5,3.1/4.1,5.2,6.3//250,260,270/1.7,2.4,3.9/4.4,5.8,6.1", (2, 2, 3)),
        (
            ",250,260/300,1,2/302,3,4/304,5,7/Normalized by,9,9//,250,260/300,2,2/302,3,1/304,5,6/Normalized by,8,8",
            (2, 3, 2),
        ),
        (
            ",250,260/300 nm,1,2/302 nm,3,4/304 nm,5,7/Sum,9,9//,250,260/300 nm,2,2/302 nm,3,1/304 nm,5,6/Sum,8,8",
            (2, 3, 2),
        ),
        ("depth,year,v/5,2019,.1/5,2020,.2//depth,year,v/10,2019,.3/10,2020,.4", (2, 2)),
        ("v,depth,year/.1,5,2019/.2,5,2020//v,depth,year/.3,10,2019/.4,10,2020", (2, 2)),
    ],
)
def test_blocks_keep_their_values_and_no_labels_among_them(tmp_path, text, shape):
    assert _typed(tmp_path, text).shape == shape


def test_numbered_rows_are_aligned_between_blocks_or_the_odd_one_is_named(tmp_path):
    text = "depth,zn,fe/5,.1,.2/10,.3,.4/20,.5,.6//depth,zn,fe/20,.6,.7/10,.4,.5/5,.2,.3"
    assert _typed(tmp_path, text).values[1].tolist() == [[0.2, 0.3], [0.4, 0.5], [0.6, 0.7]]
    with pytest.raises(ValueError, match="a row labelled “25”"):
        _typed(tmp_path, text.replace("fe/20", "fe/25"))


def test_numbers_that_were_taken_as_labels_are_noted_and_can_be_kept(tmp_path):
    text = "1 0 0/2 1 0/3 5 1//1 2 4/2 0 5/3 5 0"
    assert "taken as its labels" in " ".join(_typed(tmp_path, text).notes)
    assert _typed(tmp_path, text, keep_all=True).shape == (2, 3, 3)


def test_the_keys_of_titled_long_tables_are_never_fitted(tmp_path):
    table = "year,depth,v/2019,5,1.1/2019,10,2.2/2020,5,1.4/2020,10,2.7"
    with pytest.raises(ValueError, match="a long table of its own"):
        _typed(tmp_path, f"A/{table}//B/{table}")


def test_an_encoding_that_does_not_fit_is_refused(tmp_path):
    (path := tmp_path / "t.csv").write_bytes("a,b,v\nŠ,x,1\nŠ,y,2\nz,x,3\nz,y,5\n".encode("cp1250"))
    with pytest.raises(ValueError, match="not in utf-8"):
        cp.read_tensor(path, encoding="utf-8")


def test_the_names_of_the_modes_label_no_samples(tmp_path):
    np.savez(tmp_path / "x.npz", X=np.ones((3, 4, 5)), dims=["sample", "em", "ex"])
    assert not any(cp.read_tensor(tmp_path / "x.npz").labels)


def test_titles_that_repeat_label_no_samples(tmp_path):
    assert _typed(tmp_path, "run/1 2/3 5//run/4 1/0 7").labels[0] is None


def test_groups_with_a_column_of_words_are_one_table(tmp_path):
    group = "{0},1,a,1.5,2.5/{0},1,b,2.5,3.5/{0},2,a,3.1,4.2/{0},2,b,4.7,1.2"
    assert blocks_of(grid_of(f"{group.format(1)}//{group.format(2)}".replace("/", "\n"))) == []
