import numpy as np
import pytest

from genepen_lib import InputError, load_study

STATES = ["state: ill: stage 2", "state:well"] * 4


def test_traits_are_read_by_key(write, series_matrix):
    first, second = ["age: 50"] * 8, list(STATES)
    first[2], second[2] = STATES[2], ""  # This sample has no age, so its state moved up.
    path = write("s.txt", series_matrix(first, second))
    study = load_study(path, label="state", case="ill: stage 2", covariates="age")
    assert study.y.tolist() == [1, 0] * 4
    assert study.covariates["age"].isna().tolist() == [n == 2 for n in range(8)]


def test_traits_without_a_key_and_classes_in_the_title(write, series_matrix):
    path = write("s.txt", series_matrix(["ill", "well"] * 4))
    with pytest.raises(InputError, match=r"'characteristics_1': 'ill' \(4\).*label_pattern"):
        load_study(path, label="disease")
    by_line = load_study(path, label="characteristics_1", case="ill")
    by_title = load_study(path, label="title", label_pattern="tumour|healthy", case="tumour")
    assert by_line.y.tolist() == by_title.y.tolist() == [1, 0] * 4


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
def test_null_is_missing(write, series_matrix, log_matrix, line_end):
    text = series_matrix(STATES).replace(f"\t{log_matrix.iloc[0, 0]}", "\tnull", 1)
    study = load_study(write("s.txt", text.replace("\n", line_end)), label="state", control="well")
    log_matrix.iloc[0, 0] = np.nan
    np.testing.assert_array_equal(study.X, log_matrix.T)


def test_an_empty_table_points_to_the_supplement(write, series_matrix, log_matrix):
    path = write("s.txt", series_matrix(STATES, table=log_matrix[:0]))
    with pytest.raises(InputError, match=r"empty expression table.*counts\.csv\.gz"):
        load_study(path, label="state")
    titles = [f"{kind} biopsy {n}" for n in range(4) for kind in ("Tumour", "Healthy")]
    study = load_study(log_matrix.set_axis(titles, axis=1), path, label="state", control="well")
    assert study.y.tolist() == [1, 0] * 4


def test_a_file_cut_at_a_line_end(write, series_matrix):
    with pytest.raises(InputError, match="cut short"):
        load_study(write("s.txt", series_matrix(STATES).partition('"G50"')[0]), label="state")
