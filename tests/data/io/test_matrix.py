import numpy as np
import pandas as pd
import pytest

from genepen_lib import InputError, load_study


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("genes", [None, range(100, 160)])
def test_row_numbers_never_name_the_genes(log_matrix, sample_table, write, genes, saved):
    matrix = log_matrix.set_axis(pd.Index(genes or log_matrix.index, name="gene"))
    table = matrix.reset_index().sort_values("S0")
    study = load_study(write("sorted.tsv", table) if saved else table, sample_table)
    assert study.X.columns.tolist() == table["gene"].astype(str).tolist()
    np.testing.assert_array_equal(study.X.T, table.iloc[:, 1:])


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("labels", [["case", "control"], [1, 0]])
def test_samples_without_names_keep_every_gene(log_matrix, write, labels, saved):
    table = log_matrix.T.assign(label=labels * 4).reset_index(drop=True)
    study = load_study(write("flat.csv", table.to_csv(index=False)) if saved else table)
    np.testing.assert_array_equal(study.X, log_matrix.T)
    assert study.y.tolist() == [1, 0] * 4


def test_a_trait_of_the_sample_table_is_never_a_gene(log_matrix, sample_table):
    matrix = log_matrix.T.assign(status=[1, 0] * 4, age=range(60, 68))
    table = sample_table.assign(Status=["ill", "well"] * 4, age=range(60, 68), G0=range(8))
    np.testing.assert_array_equal(load_study(matrix, table).X, log_matrix.T)
    whole = log_matrix.T.join(sample_table)
    np.testing.assert_array_equal(load_study(whole, whole).X, log_matrix.T)


def test_an_accent_has_one_spelling(log_matrix, sample_table, write):
    matrix = write(
        "m.tsv", log_matrix.rename({"G0": "Ge\u0301"}).rename(columns={"S0": "Se\u0301"})
    )
    table = sample_table.rename(index={"S0": "Sé"}, columns={"label": "e\u0301tat"})
    study = load_study(matrix, table, label="état", network=write("n.sif", "Ge\u0301 pp G1\n"))
    assert (study.X.index[0], study.X.columns[0], study.network.n_edges) == ("Sé", "Gé", 1)


def test_names_that_match_loosely_are_shown(log_matrix, sample_table):
    study = load_study(log_matrix.rename(columns={"S0": "A.1"}), sample_table.rename({"S0": "A-1"}))
    assert "'A.1 = A-1'" in study.notes[0]


def test_what_cannot_be_used_is_refused(log_matrix, sample_table):
    with pytest.raises(InputError, match="not a value of type ndarray"):
        load_study(log_matrix.to_numpy(), sample_table)
    edges = pd.DataFrame({"a": ["G0"], "b": ["G1"], "score": [500]})
    with pytest.raises(InputError, match="apply to a network file"):
        load_study(log_matrix, sample_table, network=edges, min_score=700)


def test_entrez_row_names_stay_available_beside_symbols(log_matrix, sample_table, write):
    table = log_matrix.rename_axis("gene_name").reset_index().set_axis(range(100, 160))
    study = load_study(write("m.tsv", table), sample_table, network=write("n.sif", "100 pp 101"))
    assert study.X.columns[0] == "100"
