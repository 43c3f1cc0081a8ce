import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_engine as cp
from cp_engine.readers import Ambiguous
from tests.readers.writers import distinct, frame, read_bytes

VALUES = 100 * distinct((3, 4, 5))
VALUES[1, 2, 3] = np.nan
TABLE = frame(VALUES)
CLEAN = TABLE.to_csv(index=False)
NUMBERED = TABLE.set_axis([str(n + 1) for n in range(len(TABLE))])


def read(text, **options):
    return read_bytes("table.csv", text.encode(), **options)


def grouped(value):
    return "NA" if np.isnan(value) else f"{value:,}".translate(str.maketrans(",.", ".,"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        f"Emission spectra, March\n\n{CLEAN}",
        f"Emission spectra,,,\nExported,2026-03-01,,\n,,,\n{CLEAN},,,\nSource: the lab,,,\n",
        f"# one, two, three, four\n{CLEAN}",
        "sep=;\n" + TABLE.to_csv(index=False, sep=";", decimal=",", na_rep="NA"),
        TABLE.assign(signal=TABLE.signal.map(grouped)).to_csv(index=False, sep=";"),
        TABLE.to_csv(index=False, sep="\t", decimal=",", na_rep="#N/A"),
        TABLE.to_csv(index=False, decimal=","),
        NUMBERED.to_csv(quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
        NUMBERED.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC, na_rep="NA"),
        NUMBERED.dropna().to_csv(),
        TABLE.to_csv(index_label="id"),
        TABLE.dropna().to_csv(index=False, header=False),
        TABLE[["signal", "sample", "wave", "time"]].to_csv(index=False),
        TABLE.assign(group=TABLE["sample"] == "s1", weight=TABLE.wave / 7, unit="mV").to_csv(index=False),
        TABLE.assign(id=TABLE["sample"] + TABLE.time).to_csv(index=False),
        CLEAN.replace(",", " , "),
        CLEAN.replace("250.0", "250", 3),
        CLEAN.replace("\n", "\n,nm,,mV\n", 1),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN + CLEAN.splitlines()[0],
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(text):
    np.testing.assert_array_equal(read(text).values, VALUES)


@given(st.integers(0, 999), st.floats(0.4, 1), st.booleans())
def test_absent_rows_are_missing_whatever_the_values(seed, share, counts):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 4, (5, 6, 7)).astype(float) if counts else distinct((5, 6, 7), seed)
    values[rng.random(values.shape) > share] = np.nan
    rows = [f"{i},{j},{k},{values[i, j, k]}" for i, j, k in np.argwhere(~np.isnan(values))]
    np.testing.assert_array_equal(read("\n".join(["i,j,k,value", *rng.permutation(rows)])).values, values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "s1,252.5,s3,9.25\n", "Lines 9 and 62 are duplicates: both hold sample = s1, wave = 252.5, time = s3"),
        (pd.concat([TABLE, TABLE.assign(signal=TABLE.signal + 0.01)]).to_csv(index=False), "duplicates"),
        (CLEAN.replace(f"{VALUES[0, 0, 1]}", "<LOD"), "Line 3: “<LOD” in column “signal”"),
        (CLEAN.replace("\ns1,250.0,s2", "\n,250.0,s2"), "Line 3.*no label"),
        (
            "a;b;v\n" + "".join(f"a{i // 3};b{i % 3};1.23{i}\n" for i in range(9)),
            "Line 2: “1.230”.*decimals or thousands",
        ),
        ("1.5,2.5,3.5\n4.5,5.5,6.5\n7.5,8.5,9.5\n", "not a long table"),
        (CLEAN.replace("\ns1,250.0", "\ns1,#REF!", 1), "Line 2: “#REF!” in column “wave” is used nowhere else"),
        ("a,b,v\n", "a header and no rows"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_text_is_read_as_excel_saves_it(encoding):
    tensor = read_bytes("a.csv", CLEAN.replace("wave", "Länge in µm – €").encode(encoding))
    assert tensor.modes[1] == "Länge in µm – €"
    np.testing.assert_array_equal(tensor.values, VALUES)


def test_labels_that_differ_in_case_stay_apart_where_they_must():
    tensor = read(CLEAN.replace("\ns1", "\nCo").replace("\ns2", "\nCO").replace("\ns3", "\nNA"))
    assert tensor.labels[0] == ("Co", "CO", "NA")


@pytest.mark.parametrize(
    ("old", "new", "count"), [("s2", "S2", 3), ("\ns1,", "\nＳ1.,", 1), ("252.5", "252.50", 2), ("\ns1,", "\ns 1,", 4)]
)
def test_spellings_that_are_mixed_freely_are_asked_about(old, new, count):
    with pytest.raises(ValueError, match="spellings='same'"):
        read(text := CLEAN.replace(old, new, count))
    np.testing.assert_array_equal(read(text, spellings="same").values, VALUES)


@pytest.mark.parametrize(
    "write",
    [
        lambda table: table.to_csv(index=False),
        lambda table: table.to_csv(),
        lambda table: table.to_csv(index=False, sep=";", decimal=",", na_rep="NA"),
        lambda table: f"A title\n\n{table.to_csv(index=False, na_rep='-')}\nSource: the lab\n",
        lambda table: table[["value", "far", "near"]].to_csv(index=False, sep="\t"),
    ],
)
def test_a_table_long_enough_for_pandas_to_parse_its_numbers_reads_the_same(write):
    values = np.random.default_rng(0).standard_normal((7000, 3))
    values[5000, 1] = np.nan
    index = pd.MultiIndex.from_product([range(7000), ["1.1", "1.2", "1.10"]], names=["far", "near"])
    tensor = read(write(pd.Series(values.ravel(), index, name="value").reset_index()))
    np.testing.assert_allclose(tensor.values, values, rtol=1e-12)
    assert (tensor.labels[0][-1], tensor.labels[1]) == ("6999", ("1.1", "1.2", "1.10"))


def test_a_word_deep_in_a_long_table_is_named_by_its_line():
    rows = [f"{k // 100},{k % 100},{k}.5" for k in range(30_000)]
    rows[25_000] = "250,0,ND"
    with pytest.raises(ValueError, match="Line 25002: “ND”"):
        read("\n".join(["a,b,v", *rows]))


def test_modes_can_be_named_and_ordered():
    np.testing.assert_array_equal(read(CLEAN, modes=["Time", "wave", "sample"]).values, VALUES.T)


def test_a_workbook_with_two_tables_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": ["measured in March"]}).to_excel(book, sheet_name="About")
        for name, scale in {"raw": 1, "doubled": 2}.items():
            frame(scale * VALUES).to_excel(book, sheet_name=name)
    with pytest.raises(Ambiguous, match="raw/signal or doubled/signal"):
        cp.read_tensor(tmp_path / "a.xlsx")
    np.testing.assert_array_equal(cp.read_tensor(tmp_path / "a.xlsx", "doubled/signal").values, 2 * VALUES)
