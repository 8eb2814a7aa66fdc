import csv

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from genepen_lib import InputError
from genepen_lib.data.io.tables import get_column, read_table, to_numbers, write_table

CLEAN = "id,label,age\nNA,yes,007\nS2,no,\nS3,yes,61\n"
FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Our study\n\n" + CLEAN,
    "padded title": "Our study,,\nExported,2020,\n,,\n" + CLEAN,
    "comments": "# made by hand, in a hurry\n" + CLEAN + "# the end\n",
    "commented header": "#" + CLEAN,
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "empty rows": CLEAN.replace("S2", "\n,,\n  \nS2") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "short row": CLEAN.replace("no,", "no"),
}


@pytest.mark.parametrize("form", FORMS)
def test_resaved_forms_give_the_clean_table(write, form):
    assert read_table(write("t.txt", FORMS[form])).to_dict("list") == {
        "id": ["NA", "S2", "S3"],
        "label": ["yes", "no", "yes"],
        "age": ["007", "", "61"],
    }


def test_r_leaves_the_row_names_without_a_heading(write):
    table = read_table(write("t.txt", '"label"\n"S1" "a b"\n"S2" "c"\n'), expect=["label"])
    assert table.to_dict("list") == {"": ["S1", "S2"], "label": ["a b", "c"]}


def test_one_column_without_a_header(write):
    assert read_table(write("t.txt", "TP53\nMYC\n"), header=False)[0].tolist() == ["TP53", "MYC"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (CLEAN + "S4,no,1,2\n", "line 5: it has 4 cells"),
        (CLEAN.replace("S2", '"S2'), "line 3: a quotation mark is never closed"),
        (CLEAN.replace("yes", "опухоль").encode("cp1251"), "is not text in UTF-8"),
        (CLEAN.encode("utf-16-le"), "is not text in UTF-8"),
    ],
)
def test_faults_name_the_file_and_the_line(write, content, cause):
    with pytest.raises(InputError, match=f"t.csv.*{cause}"):
        read_table(write("t.csv", content))


def test_two_columns_of_one_name_are_not_chosen_between(write):
    table = read_table(write("t.csv", "id,label,label\na,x,y\nb,y,x\n"))
    with pytest.raises(InputError, match="two different columns"):
        get_column(table, "label", "t.csv")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1,234", "−2"], [1.5, 1.234, -2]),
        (["1,234.5", "1,234", "1e3"], [1234.5, 1234, 1000]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1 234,5", "7"], [1234.5, 7]),
        (["1.234", "5.678"], [1.234, 5.678]),
    ],
)
def test_numbers_of_different_countries(cells, numbers):
    assert to_numbers(pd.Series(cells), "t").tolist() == numbers


@pytest.mark.parametrize("cells", [["1,234", "12"], ["1.234"] * 5 + ["12"]])
def test_a_doubtful_mark_needs_the_setting(cells):
    with pytest.raises(InputError, match=r"may be 1\.234 or 1234"):
        to_numbers(pd.Series(cells), "t")
    assert to_numbers(pd.Series(cells), "t", "." if "," in cells[0] else ",")[0] == 1234


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    table = pd.DataFrame({"=x": ["=1+1", "@a", "-b"], "n": [-1.5, 2, 3]})
    write_table(table, tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert rows == [["'=x", "n"], ["'=1+1", "-1.5"], ["'@a", "2.0"], ["'-b", "3.0"]]


cell = st.text("ab1=+@'\",;|\t <é", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=6))
@example([("<script>", "'=1"), ("a\tb", "c;d")])
def test_written_text_comes_back_unchanged(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    table = pd.DataFrame(rows, columns=["gene", "note"])
    write_table(table, path)
    assert read_table(path).to_dict("list") == table.to_dict("list")
