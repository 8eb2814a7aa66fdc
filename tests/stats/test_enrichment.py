import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from genepen_lib.data.genes.gene_sets import read_gmt
from genepen_lib.errors import InputError
from genepen_lib.stats.enrichment import enrich, group_terms, leading_terms
from genepen_lib.stats.significance import overlap_p_values


def test_query_and_sets_are_cut_to_the_background():
    table = enrich(list("acdfxa"), {"set": list("adfxy"), "elsewhere": ["x"]}, list("abcdefgh"))
    assert table[["gene_set", "overlap", "set_size", "genes"]].to_numpy().tolist() == [
        ["set", 3, 3, "a;d;f"]
    ]
    assert table.loc[0, ["p_value", "expected"]].tolist() == pytest.approx([4 / 56, 1.5])
    assert table.attrs["outside_background"] == ("x",)


GENES = st.sets(st.integers(0, 24), min_size=1)


@given(GENES, st.lists(GENES, min_size=1, max_size=6))
def test_matches_fishers_test_with_zero_hit_sets(query, members):
    sets = {f"set {i}": genes for i, genes in enumerate([*members, {25, 26}])}
    table = enrich(query, sets, range(27)).set_index("gene_set").loc[list(sets)]
    counts = [
        [[len(query & genes), len(query - genes)], [len(genes - query), 27 - len(query | genes)]]
        for genes in sets.values()
    ]
    expected = [stats.fisher_exact(count, alternative="greater").pvalue for count in counts]
    np.testing.assert_allclose(table["p_value"], expected, rtol=1e-10)
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(expected), rtol=1e-10)


def test_far_tails_keep_their_precision():
    overlaps, sizes = np.array([0, 1, 40, 150, 300]), np.array([5, 9000, 50, 400, 19_000])
    expected = stats.hypergeom.sf(overlaps - 1, 20_000, sizes, 300)
    np.testing.assert_allclose(overlap_p_values(overlaps, sizes, 300, 20_000), expected, rtol=1e-8)


def test_sizes_are_judged_in_the_background():
    sets = {"small": list("axyz"), "fits": list("ab"), "large": list("abc")}
    assert enrich(["a"], sets, list("abcd"), min_size=2, max_size=2)["gene_set"].tolist() == [
        "fits"
    ]


def test_entrez_sets_are_mapped_or_refused(tmp_path):
    hgnc = tmp_path / "hgnc.tsv"
    hgnc.write_text("symbol\tentrez_id\tprev_symbol\nA1\t1\tOLD1\nB2\t2\t\nC3\t3\t\n")
    sets, background = {"set": ["1", "2", "OLD1"]}, ["OLD1", "B2", "C3"]
    table = enrich(["OLD1"], sets, background, hgnc=hgnc)
    assert table.loc[0, ["overlap", "set_size", "genes"]].tolist() == [1, 2, "OLD1"]
    with pytest.raises(InputError, match=r"'1'.*'OLD1'.*hgnc"):
        enrich(["OLD1"], {"set": ["1", "2"]}, background)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"genes": "a"}, "list of genes"),
        ({"background": None}, "list of genes"),
        ({"genes": ["x"]}, "None of the genes"),
        ({"gene_sets": "sets.gmt"}, "read_gmt"),
        ({"min_size": 2}, "No gene set"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        enrich(**{"genes": ["a"], "gene_sets": {"s": ["a"]}, "background": ["a", "b"]} | changes)


def test_terms_with_the_same_hits_are_grouped():
    sets = {"core": "abcd", "wider": "abcwx", "other": "def", "missed": "yz"}
    background = list("abcdefwxyz") + list(range(50))
    table = enrich(list("abcdef"), {name: list(genes) for name, genes in sets.items()}, background)
    grouped = group_terms(table).set_index("gene_set", drop=False)
    assert grouped["group"].to_dict() == {
        "core": "core",
        "wider": "core",
        "other": "other",
        "missed": "",
    }
    assert leading_terms(grouped)["similar_terms"].to_dict() == {"core": 1, "other": 0}


def test_wikipathways_in_entrez_ids_finds_the_pathway_of_its_symbols(public_data):
    hgnc = public_data / "genes" / "hgnc_complete_set.tsv.gz"
    symbols = pd.read_csv(hgnc, sep="\t", usecols=["symbol"])["symbol"]
    sets = read_gmt(public_data / "genesets" / "wikipathways-20201010-gmt-Homo_sapiens.gmt")
    table = enrich(["SNCA", "PRKN", "PINK1", "PARK7", "LRRK2"], sets, symbols, hgnc=hgnc)
    assert "Parkinson" in table.loc[0, "gene_set"]
    assert table.loc[0, "overlap"] == 5
