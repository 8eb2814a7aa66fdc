import numpy as np
import pytest

from genepen_lib import InputError, load_study

PROBES = "probe\tsymbol\nG0\tA\nG1\tA///A\nG2\tA /// B\nG3\t---\nG4\tB\nG5\tC\nG5\tD\n"


@pytest.mark.parametrize("text", [PROBES, PROBES.partition("\n")[2]])
def test_a_gene_is_the_mean_of_its_own_probes(write, log_matrix, sample_table, text):
    study = load_study(2 ** log_matrix[:7], sample_table, probes=write("p.tsv", text))
    assert study.X.columns.tolist() == ["A", "B"]
    np.testing.assert_allclose(study.X["A"], np.log2((2 ** log_matrix[:2]).mean()))
    assert study.identifiers.set_index("identifier")["status"].to_dict() == {
        "G2": "several genes",
        "G3": "no gene",
        "G5": "several genes",
        "G6": "no gene",
    }


def test_a_dim_probe_hardly_moves_a_bright_one_even_on_a_huge_scale(
    write, log_matrix, sample_table
):
    log_matrix.loc["G1"] += 5000
    study = load_study(log_matrix, sample_table, probes=write("p.tsv", PROBES), scale="log")
    np.testing.assert_allclose(study.X["A"], log_matrix.loc["G1"] - 1)


def test_the_highest_probe(write, log_matrix, sample_table):
    log_matrix.loc["G1"] += 9
    study = load_study(log_matrix, sample_table, probes=write("p.tsv", PROBES), collapse="highest")
    np.testing.assert_array_equal(study.X["A"], log_matrix.loc["G1"])


def test_a_gap_in_one_probe_is_no_jump_in_the_gene(write, log_matrix, sample_table):
    log_matrix.loc["G0", "S0"] = np.nan
    study = load_study(log_matrix, sample_table, probes=write("p.tsv", PROBES))
    assert study.X["A"].isna().tolist() == [True] + [False] * 7


def test_names_damaged_by_a_spreadsheet_are_never_merged(write, log_matrix, sample_table):
    matrix = log_matrix[:7].set_axis(["1-Mar", "1-Mar", "2-Sep", "A", "A", "B", "C"])
    study = load_study(write("e.tsv", matrix), sample_table)
    assert study.X.columns.tolist() == ["1-Mar", "1-Mar (2)", "2-Sep", "A", "B", "C"]
    np.testing.assert_array_equal(study.X["1-Mar (2)"], matrix.iloc[1])
    assert (study.identifiers["status"] == "damaged").sum() == 3
    assert "'2-Sep'" in study.notes[0]


def test_probes_that_r_marked_na_make_no_gene(log_matrix, sample_table):
    matrix = log_matrix.assign(symbol=["A", "B"] + ["NA"] * 58)
    assert load_study(matrix, sample_table).X.columns.tolist() == ["A", "B"]


def test_a_table_for_another_platform(write, log_matrix, sample_table):
    with pytest.raises(InputError, match=r"'X0'.*'G0'.*another platform"):
        load_study(log_matrix, sample_table, probes=write("p.tsv", PROBES.replace("G", "X")))
