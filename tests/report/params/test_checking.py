from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib.errors import InputError
from genepen_lib.parameter_types import Count, Folds, InputFile, Share, StudySection
from genepen_lib.report.params.checking import Checker
from genepen_lib.report.params.inputs import find_inputs
from genepen_lib.report.params.yaml_text import format_yaml, parse_yaml


def check(text, annotation, checker=None):
    checker = checker or Checker(Path.cwd())
    return checker.value(parse_yaml(text, "test"), annotation, "x")


@pytest.mark.parametrize(
    ("text", "annotation", "expected"),
    [
        ("1e-3", float, 0.001),
        ("1e3", int, 1000),
        ("1", Share, 1.0),
        ("no", bool, False),
        ("no", str, "no"),
        ("no", str | int | bool, "no"),
        ("007", str | int, "007"),
        ("1e3", int | str, "1e3"),
        ("1.10", str | None, "1.10"),
        ("2020-01-02", str, "2020-01-02"),
        ("1e-3", str | float, 0.001),
        ("5", str | float, 5.0),
        ("'5'", str | int, "5"),
        ("null", Count | None, None),
        ("true", bool | Literal["auto"], True),
        ("no", bool | Literal["auto"], False),
        ("2", Literal[1, 2], 2),
        ("1se", Literal["best", "1se"], "1se"),
        ("[NO, 1]", list[str], ["NO", "1"]),
        ("[1, 2]", tuple[int, float], [1, 2.0]),
        ("5", float | int, 5),
        ("1", str | bool, "1"),
        ("1", Literal["1", "2"], "1"),
        ("auto", InputFile | Literal["auto"], "auto"),
        ("{1: 2}", dict[int, str], {1: "2"}),
        ("{a: [1e-3, no]}", dict, {"a": [0.001, "no"]}),
    ],
)
def test_the_annotation_decides_what_a_value_is(text, annotation, expected):
    assert repr(check(text, annotation)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "annotation", "message"),
    [
        ("five", Folds, "x must be a whole number ≥ 2, not 'five'"),
        ("1", Folds, "≥ 2"),
        ("2.5", int, "whole number"),
        ("true", int, "whole number"),
        ("nan", float, "a number"),
        ("0,5", Share, "a number ≥ 0 and ≤ 1"),
        ("", int, "not empty"),
        ("5", list[int], "a list"),
        ("[1]", str, "text, not a list"),
        ("[1]", tuple[int, int], "2 values"),
        ("[laso]", list[Literal["lasso", "genepen"]] | None, r"x\[0\].*Did you mean 'lasso'"),
        ("{colom: 1}", dict[Literal["colon"], int] | None, "^A name in x must be 'colon'"),
        ("{a: [1, b]}", dict[str, list[int] | str], r"^x.a\[1\] must be a whole number"),
        ("expression: ???", StudySection | None, "to be made for x.expression. Replace"),
        ("{a: 1, a: 2}", dict, "line 1.*'a' is given twice"),
        ("a: 1\n\tb: 2", dict, "line 2"),
        ("{expresion: a}", StudySection | None, "'x.expresion'. Did you mean 'expression'"),
        ("{}", StudySection, "x.expression must be given"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(text, annotation, message):
    with pytest.raises(InputError, match=message):
        check(text, annotation)


@pytest.mark.parametrize("name", ["copy", "model_config", "_hidden"])
def test_a_parameter_may_have_any_name(name):
    assert Checker(Path.cwd()).value(1, int, name) == 1


def test_files_are_found_at_any_depth(tmp_path):
    (tmp_path / "a.tsv").touch()
    checker = Checker(tmp_path)
    cohorts = check(
        "{one: {expression: a.tsv, network: 'string:9606'}}", dict[str, StudySection], checker
    )
    listed = check("[a.tsv, GSE7621]", list[InputFile] | None, checker)
    assert [(item.parameter, item.source) for item in find_inputs([cohorts, listed])] == [
        ("x.one.expression", tmp_path / "a.tsv"),
        ("x.one.network", "string:9606"),
        ("x[0]", tmp_path / "a.tsv"),
        ("x[1]", "GSE7621"),
    ]
    with pytest.raises(InputError, match=r"x\[1\]: there is no file .* Did you mean 'a.tsv'"):
        check("[a.tsv, a.csv]", list[InputFile], checker)
    with pytest.raises(InputError, match="is a folder"):
        check(".", InputFile, checker)


def test_a_typed_path_may_start_at_the_working_folder_unless_that_is_ambiguous(workspace):
    elsewhere = workspace.folder / "notebooks"
    checker = Checker(elsewhere, typed=("x",))
    assert check("numbers.txt", InputFile, checker).source == workspace.folder / "numbers.txt"
    with pytest.raises(InputError, match="no file"):
        check("numbers.txt", InputFile, Checker(elsewhere))
    (elsewhere / "numbers.txt").touch()
    with pytest.raises(InputError, match="could be"):
        check("numbers.txt", InputFile, checker)


@given(st.text(alphabet="a1:-[]{},#&*!<>'\"?| \t\n\r\xa0", max_size=30))
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        assert isinstance(check(text, dict[str, list[int] | str]), dict)


tricky = st.sampled_from(["no", "1e-3", "007", "null", "-1e5", "true", "", "<<", "=", "NaN"])
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
scalars = st.none() | st.booleans() | numbers | tricky | st.text()


@given(st.dictionaries(tricky, scalars | st.lists(scalars), min_size=1))
def test_written_parameters_read_back_the_same(document):
    assert repr(check(format_yaml(document), Any)) == repr(document)
