import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib.data.io.tables import write_table
from genepen_lib.data.literature.tables import (
    count_table,
    read_literature_counts,
    read_literature_scores,
    read_publication_counts,
)
from genepen_lib.errors import InputError

HEADER = "gene,n_gene,n_both,n_disease,n_documents\n"
TEXT_MINING = (
    "ENSP1\tSNCA\tDOID:1\tParkinson's disease\t8.1\t4.0\thttps://example.org/1\n"
    "ENSP2\tNA\tDOID:1\tParkinson's disease\t3.5\t1.7\thttps://example.org/2\n"
    "ENSP3\tPRKAG2\tDOID:2\tWolff-Parkinson-White syndrome\t7.0\t3.5\thttps://example.org/3\n"
)
KNOWLEDGE = (
    "ENSP1\tSNCA\tDOID:1\tParkinson's disease\tGHR\tCURATED\t5\n"
    "ENSP1\tSNCA\tDOID:1\tParkinson's disease\tUniProtKB-KW\tCURATED\t4\n"
)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "table.txt").write_text(text, "utf-8")
        return path

    return save


@given(
    st.dictionaries(st.sampled_from(["NA", "007", "=1+1", "A"]), st.integers(0, 5000), min_size=1)
)
def test_a_written_table_of_counts_is_read_back(tmp_path_factory, n_gene):
    counts = count_table(n_gene, {gene: n // 3 for gene, n in n_gene.items()}, 2000, 10**7)
    write_table(counts, path := tmp_path_factory.getbasetemp() / "counts.csv")
    pd.testing.assert_frame_equal(read_literature_counts(path), counts.astype("Int64"))


@pytest.mark.parametrize("row", ["A;1.200;3;2.000;30.000.000", "A;1,200;3,0;2 000;3e7"])
def test_grouped_thousands(saved, row):
    counts = read_literature_counts(saved(HEADER.replace(",", ";") + row))
    assert counts.loc["A"].tolist() == [1200, 3, 2000, 30_000_000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "A,2,3,10,100\n", "'A' are impossible"),
        (HEADER + "A,2.5,1,10,100\n", "no count"),
        (HEADER + "A,-2,1,10,100\n", "no count"),
        (HEADER + "A,2,1,10,100\nA,3,1,10,100\n", "same gene"),
        (HEADER, "no rows"),
        (HEADER + "A,many,1,10,100\n", "row 2"),
        ("gene,n_gene,n_both\nA,2,1\n", "n_disease"),
    ],
)
def test_wrong_counts_are_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_literature_counts(saved(text))


@pytest.mark.parametrize(
    ("text", "disease", "scores"),
    [
        (TEXT_MINING, ["parkinson disease"], {"SNCA": 8.1, "NA": 3.5}),
        (TEXT_MINING, ["DOID:2"], {"PRKAG2": 7.0}),
        (TEXT_MINING.replace("3.5\t1.7", "NA\t1.7"), ["DOID:1"], {"SNCA": 8.1}),
        (KNOWLEDGE, [], {"SNCA": 5}),
        ("Symbol;Score\nSNCA;1,5\nTP53;-2\n", ["anything"], {"SNCA": 1.5, "TP53": -2}),
        ("gene,disease,score\nA,gout,1\nB,flu,2\n", ["Gout"], {"A": 1}),
    ],
)
def test_ready_scores(saved, text, disease, scores):
    assert read_literature_scores(saved(text), disease).to_dict() == scores


def test_a_disease_is_named_in_full(saved):
    with pytest.raises(InputError, match='Did you mean "Parkinson\'s disease"'):
        read_literature_scores(saved(TEXT_MINING), ["Parkinson"])
    with pytest.raises(InputError, match="Name the `disease`"):
        read_literature_scores(saved(TEXT_MINING))


def test_publications(saved):
    path = saved("gene_id\tsymbol\tn_pubmed\n1\tA\t30\n2\t\t4\n")
    assert read_publication_counts(path).to_dict() == {"A": 30}
