import numpy as np
import pytest

from genepen_lib import InputError, load_study


@pytest.mark.parametrize(
    ("labels", "case"),
    [
        (["case", "control"], "case"),
        (["control", "case"], "control"),
        (["yes", "no"], "yes"),
        (["no", "yes"], False),
        ([1, 0], 1),
        (["0.0", "1.0"], "0"),
        (["case", "control"], None),
        (["Tumor", "normal", "tumor ", "Normal"], "TUMOR"),
        (["NA", "EU"], "NA"),
    ],
)
def test_the_named_class_is_positive(log_matrix, sample_table, labels, case):
    study = load_study(log_matrix, sample_table.assign(label=np.resize(labels, 8)), case=case)
    assert study.y.tolist() == [1, 0] * 4


def test_the_alphabet_never_chooses_the_case(log_matrix, sample_table):
    with pytest.raises(InputError, match=r"Set `case`.*'a' \(4\), 'b' \(4\)"):
        load_study(log_matrix, sample_table.assign(label=list("abababab")))


def test_a_third_class(log_matrix, sample_table):
    table = sample_table.assign(label=list("abcabcab"))
    with pytest.raises(InputError, match=r"'a' \(3\), 'b' \(3\), 'c' \(2\)"):
        load_study(log_matrix, table, case="a")
    study = load_study(log_matrix, table, case="a", control="c")
    assert study.y.to_dict() == {"S0": 1, "S2": 0, "S3": 1, "S5": 0, "S6": 1}
    assert load_study(log_matrix, table, case=["a", "b"]).case == "a + b"


def test_unlabelled_samples_are_no_controls(log_matrix, sample_table):
    table = sample_table.assign(label=["t", "n", "", "NA", "t", "n", None, "n"])
    study = load_study(log_matrix, table, case="t")
    assert study.y.index.tolist() == ["S0", "S1", "S4", "S5", "S7"]
    assert "'S2', 'S3', 'S6'" in study.notes[0]


def test_groups_covariates_and_batch(log_matrix, sample_table):
    table = sample_table.assign(
        code=[f"{patient}-x" for patient in "aAbbccdd"],
        age=["50,5", "NA", *"123456"],
        sex=["F", "f ", "M", "", "F", "M", "M", "F"],
        run=[1, 1, 1, 1, 2, 2, 2, 2],
    )
    study = load_study(
        log_matrix,
        table,
        groups="code",
        groups_pattern=r"(\w)-",
        covariates=["age", "sex"],
        batch="run",
    )
    assert study.groups.tolist() == list("aabbccdd")
    np.testing.assert_array_equal(study.covariates["age"][:3], [50.5, np.nan, 1])
    assert study.covariates["sex"].value_counts().to_dict() == {"F": 4, "M": 3}
    assert study.batch.tolist() == list("11112222")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "lable"}, "Did you mean 'label'"),
        ({"case": "tumor"}, "labels no sample"),
        ({"case": "case", "control": "case"}, "different classes"),
        ({"groups": "patient"}, "no 'patient' for 'S7'"),
        ({"covariates": ["label"]}, "cannot be a covariate"),
        ({"covariates": ["age"]}, "row S7: 'old' is not a number"),
        ({"label_pattern": "("}, "not a regular expression"),
        ({"scale": "log2"}, "Did you mean 'log'"),
    ],
)
def test_bad_settings(log_matrix, sample_table, options, cause):
    table = sample_table.assign(patient=[*"aabbccd", ""], age=[*"1234567", "old"])
    with pytest.raises(InputError, match=cause):
        load_study(log_matrix, table, **options)
