import numpy as np
import pandas as pd
import pytest

from genepen_lib import InputError, load_study


def test_the_order_of_the_sample_table_does_not_matter(write, log_matrix, sample_table):
    study = load_study(log_matrix, write("s.tsv", sample_table.iloc[[3, 1, 0, 2, 7, 6, 4, 5]]))
    assert study.X.index.tolist() == log_matrix.columns.tolist()
    assert study.y.tolist() == [1, 0] * 4


def test_repeated_names_are_named(write, log_matrix, sample_table):
    with pytest.raises(InputError, match="lists 'S1' more than once"):
        load_study(log_matrix, sample_table.rename({"S2": "S1"}))
    with pytest.raises(InputError, match="more than one sample called 'S1'"):
        load_study(write("e.tsv", log_matrix.rename(columns={"S2": "S1"})), sample_table)


def test_unmatched_names_are_named(log_matrix, sample_table):
    misspelt = sample_table.rename({"S2": "S22"})
    with pytest.raises(InputError, match=r"'S2' of.*'S22' of"):
        load_study(log_matrix, misspelt)
    assert len(load_study(log_matrix, misspelt, drop_unmatched=True).y) == 7
    study = load_study(log_matrix, sample_table.drop("S5"))
    assert "S5" not in study.X.index
    assert "'S5'" in study.notes[0]
    assert study.counts["samples_read"] == 8


def test_numbers_in_the_table_do_not_pass_for_names(log_matrix, sample_table):
    matrix = log_matrix.set_axis(range(60))
    table = sample_table.rename(lambda name: f"other{name}").assign(age=range(30, 38))
    with pytest.raises(InputError, match=r"No sample.*'otherS0'.*'S0'"):
        load_study(matrix, table.reset_index())


def test_names_that_r_has_changed(log_matrix, sample_table):
    matrix = log_matrix.rename(columns=lambda name: f"X1.{name}")
    assert load_study(matrix, sample_table.rename(lambda name: f"1-{name}")).y.sum() == 4


def test_names_on_both_axes_need_the_format(log_matrix, sample_table):
    square = log_matrix.iloc[:8].set_axis(log_matrix.columns)
    with pytest.raises(InputError, match="which way round"):
        load_study(square, sample_table)
    assert np.array_equal(load_study(square, sample_table, format="genes_in_rows").X, square.T)


@pytest.mark.parametrize("labels", [[1, 0] * 4, ["case", "control"] * 4])
@pytest.mark.parametrize("with_table", [False, True])
def test_a_label_inside_the_matrix_is_no_gene(write, log_matrix, sample_table, labels, with_table):
    path = write("e.tsv", log_matrix.T.assign(label=labels))
    study = load_study(path, sample_table if with_table else None)
    assert study.X.columns.equals(log_matrix.index)
    assert study.y.tolist() == [1, 0] * 4


def test_a_gene_may_share_the_labels_name(log_matrix, sample_table):
    table = pd.DataFrame({"G3": sample_table["label"]})
    assert "G3" in load_study(log_matrix, table, label="G3").X
