import pytest

from genepen_lib import InputError, load_study
from genepen_lib.data.genes.identifiers import damaged_names, read_hgnc


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("BBB", "BBB"),  # An approved symbol, although also an alias of AAA.
        ("OLDC", "CCC"),  # A previous symbol, although also an alias of AAA.
        ("NICK", "BBB"),
        ("11", "AAA"),
        ("ENSG00000000022.7", "BBB"),
        ("SHARED", "SHARED"),
        ("Aaa", "Aaa"),
    ],
)
def test_the_most_trusted_reading_wins(small_hgnc, name, symbol):
    assert read_hgnc(small_hgnc).translate([name])[0] == {name: symbol}


def test_two_names_are_never_merged(small_hgnc):
    translation, changes = read_hgnc(small_hgnc).translate(["OLDA", "AAA", "SHARED", "44621", "X"])
    assert all(name == symbol for name, symbol in translation.items())
    assert {change.identifier: change.status for change in changes} == {
        "OLDA": "ambiguous",
        "SHARED": "ambiguous",
        "44621": "unknown",  # Among symbols it is a date, not CCC's Entrez id.
        "X": "unknown",
    }


def test_entrez_ids_in_the_network_are_mapped_or_refused(
    write, small_hgnc, log_matrix, sample_table
):
    matrix = log_matrix[:3].set_axis(["OLDA", "ENSG00000000022.7", "CCC"])
    network = write("n.tsv", "11\t22\n22\t44621\n")
    with pytest.raises(InputError, match=r"matrix has 'OLDA'.*network has '11'.*`hgnc`"):
        load_study(matrix, sample_table, network=network)
    study = load_study(matrix, sample_table, network=network, hgnc=small_hgnc)
    assert study.network.degrees.to_dict() == {"AAA": 1, "BBB": 2, "CCC": 1}
    assert study.identifiers["source"].value_counts().to_dict() == {"network": 3, "expression": 2}


def test_another_organism_works_only_when_the_names_agree(write, log_matrix, sample_table):
    matrix = log_matrix[:2].set_axis(["Trp53", "Mdm2"])
    assert load_study(matrix, sample_table, network=write("n.sif", "Trp53 pp Mdm2")).network.n_edges
    with pytest.raises(InputError, match="same organism"):
        load_study(matrix, sample_table, network=write("n.sif", "TRP53 pp MDM2"))


def test_damaged_names():
    damaged = {"1-Mar", "02-Sep", "Sep-02", "2. Sep", "2021-03-01", "3/1/2021", "2.31E+19", "44621"}
    assert damaged_names([*damaged, "MARCH1", "SEPT2", "DEC1", "OCT-4", "2310009E13"]) == damaged
