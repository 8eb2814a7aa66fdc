import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from genepen_lib import InputError, load_study
from genepen_lib.data.io import blocks, files

shares_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

FORMS = {
    "csv": lambda m: m.to_csv(),
    "samples in rows": lambda m: m.T.to_csv(sep="\t"),
    "german excel": lambda m: "\ufeff" + m.to_csv(sep=";", decimal=",", lineterminator="\r\n"),
    "quoted decimal commas": lambda m: m.to_csv(decimal=","),
    "write.table": lambda m: m.to_csv(sep=" ", index_label=False, quoting=2),
    "write.table with tabs": lambda m: m.to_csv(sep="\t", index_label=False),
    "write.csv with row numbers": lambda m: m.reset_index().to_csv(quoting=2),
    "aligned columns": lambda m: m.rename_axis(None).to_string(),
    "title and empty rows": lambda m: "Table S1, log2\n\n" + m.to_csv().replace("\nG7", "\n,,\nG7"),
    "names last": lambda m: m.assign(gene=m.index).to_csv(index=False),
    "featureCounts": lambda m: "# Program\n" + m.assign(Chr="1", Length=900).to_csv(sep="\t"),
    "total row": lambda m: pd.concat([m, m.sum().to_frame("Total").T]).to_csv(),
    "htseq tallies": lambda m: pd.concat([m, m.iloc[:1].set_axis(["__no_feature"])]).to_csv(),
    "gct": lambda m: "#1.2\n60\t8\n" + m.assign(D="na").iloc[:, [8, *range(8)]].to_csv(sep="\t"),
}


def assert_holds(study, matrix):
    pd.testing.assert_frame_equal(study.X, matrix.T, check_names=False)


@pytest.mark.parametrize("form", FORMS)
def test_resaved_forms_give_the_clean_matrix(write, log_matrix, sample_table, form):
    assert_holds(load_study(write("e.txt", FORMS[form](log_matrix)), sample_table), log_matrix)


@pytest.mark.parametrize("turn", [lambda m: m, lambda m: m.T, lambda m: m.reset_index()])
def test_a_dataframe_either_way_round_is_copied(log_matrix, sample_table, turn):
    table = turn(log_matrix)
    study = load_study(table, sample_table["label"])
    assert_holds(study, log_matrix)
    assert not np.shares_memory(study.X.to_numpy(), table.to_numpy())


@pytest.mark.parametrize("turn", [lambda m: m, lambda m: m.T])
def test_odd_gene_names_stay_text(write, log_matrix, sample_table, turn):
    names = ["NA", "nan", "007", "2310009E13", "<script>", "=1+1"]
    matrix = log_matrix.iloc[:6].set_axis(names)
    assert load_study(write("e.tsv", turn(matrix)), sample_table).X.columns.tolist() == names


@shares_fixtures
@given(st.integers(0, 99), st.sampled_from(["\t.", "\t,", ",.", ";,", " ."]), st.booleans())
def test_fast_and_careful_parsers_agree_across_pieces(
    monkeypatch, write, log_matrix, sample_table, seed, marks, careful
):
    monkeypatch.setattr(files, "FIRST_CHUNK_BYTES", 10 + seed)
    monkeypatch.setattr(files, "CHUNK_BYTES", 200 + seed)
    monkeypatch.setattr(blocks, "MAX_ARROW_COLUMNS", 0 if careful else 100)
    matrix = log_matrix.mask(np.random.default_rng(seed).random(log_matrix.shape) < 0.03)
    text = matrix.to_csv(sep=marks[0], decimal=marks[1], na_rep="NA")
    assert_holds(load_study(write("e.txt", text), sample_table), matrix)


@shares_fixtures
@given(st.integers(0, 400), st.integers(0, 30), st.binary(max_size=3))
def test_damage_gives_a_study_or_an_input_error(write, log_matrix, sample_table, at, cut, junk):
    content = log_matrix.iloc[:8].to_csv().encode()
    try:
        study = load_study(write("e.csv", content[:at] + junk + content[at + cut :]), sample_table)
    except InputError as error:
        assert "e.csv" in str(error)
    else:
        assert study.X.index.equals(study.y.index)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("X\t1\t2\t#DIV/0!\t4\t5\t6\t7\t8", "line 62, column 'S2': '#DIV/0!' is not a number"),
        ("X\t1\t2\t3,5\t4\t5\t6\t7\t8", "line 62, column 'S2': '3,5' is not a number"),
        ("X\t1\t2\t3", "line 62: it has 4 cell"),
        ("X\t1\t2\t-Inf\t4\t5\t6\t7\t8", "'X' is infinite in 'S2'"),
    ],
)
def test_a_bad_cell_is_named(monkeypatch, write, log_matrix, sample_table, row, cause):
    monkeypatch.setattr(files, "FIRST_CHUNK_BYTES", 500)
    with pytest.raises(InputError, match=rf"e\.tsv.*{cause}"):
        load_study(write("e.tsv", log_matrix.to_csv(sep="\t") + row), sample_table)


def test_a_sample_of_text_is_not_taken_for_an_annotation(write, log_matrix, sample_table):
    with pytest.raises(InputError, match="column 'S3'"):
        load_study(write("e.tsv", log_matrix.assign(S3="failed")), sample_table)


def test_sheets_of_one_workbook(tmp_path, log_matrix, sample_table):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as book:
        log_matrix.to_excel(book, sheet_name="values", startrow=2, startcol=1)
        sample_table.to_excel(book, sheet_name="patients")
    study = load_study(path, path, expression_sheet="values", samples_sheet="patients")
    assert_holds(study, log_matrix)
    with pytest.raises(InputError, match="'values', 'patients'"):
        load_study(path, sample_table)


def test_anndata_in_memory_and_on_disk(tmp_path, log_matrix, sample_table):
    anndata = pytest.importorskip("anndata")
    data = anndata.AnnData(sparse.csr_matrix(log_matrix.T.to_numpy()), obs=sample_table)
    data.var_names, data.layers["half"] = log_matrix.index, data.X / 2
    data.write_h5ad(tmp_path / "e.h5ad")
    assert_holds(load_study(data), log_matrix)
    assert_holds(load_study(tmp_path / "e.h5ad"), log_matrix)
    assert_holds(load_study(tmp_path / "e.h5ad", layer="half"), log_matrix / 2)


def test_the_original_programs_files(write, log_matrix):
    expression = write("X.txt", log_matrix.T.to_csv(sep=" ", header=False, index=False))
    labels, edges = write("y.txt", "1.0e+00\n-1.0e+00\n" * 4), write("E.txt", "1 2 0.5\n60 2 1\n")
    study = load_study(expression, labels, network=edges, format="genepen")
    assert np.array_equal(study.X, log_matrix.T)
    assert study.y.tolist() == [1, 0] * 4
    assert (study.network.adjacency[0, 1], study.network.adjacency[1, 59]) == (0.5, 1)
    for content, cause in [("0 1 1\n", "from 1 up"), ("1 2 1\n1 61 1\n", "has gene 61")]:
        with pytest.raises(InputError, match=cause):
            load_study(expression, labels, network=write("E.txt", content), format="genepen")
