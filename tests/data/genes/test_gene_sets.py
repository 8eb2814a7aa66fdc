import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib.data.genes.gene_sets import GeneSets, read_gmt, write_gmt
from genepen_lib.errors import InputError

CLEAN = "Repair\tof DNA\tTP53\tNA\t007\nGrowth, late\t\tEGFR\tTP53\n"
SETS = {"Repair": ("007", "NA", "TP53"), "Growth, late": ("EGFR", "TP53")}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "My pathways\n\n" + CLEAN.replace("\n", "\t\t\n\n"),
        CLEAN.replace("Growth, late", '"Growth, late"').replace("TP53", " TP53 "),
        CLEAN.replace("TP53", "TP53,1.0"),
        CLEAN.replace("EGFR", "EGFR\tEGFR") + CLEAN + "Empty\tna\n",
    ],
)
def test_saved_forms_give_the_clean_sets(tmp_path, text):
    path = tmp_path / "sets.gmt.gz"
    path.write_bytes(gzip.compress(text.encode()))
    sets = read_gmt(path)
    assert dict(sets) == SETS
    assert sets.descriptions.tolist() == ["of DNA", ""]
    assert sets.membership.sum() == 5


def test_different_sets_of_one_name_stay_apart(tmp_path):
    (path := tmp_path / "sets.gmt").write_text("A\tna\tX\nA\tna\tY\n")
    assert dict(read_gmt(path)) == {"A": ("X",), "A (2)": ("Y",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no gene sets"),
        (CLEAN.replace("\t", ","), "separated by tabs"),
        (CLEAN + "Late na A B\n", "line 3"),
        ("\tna\tA\n", "no name"),
    ],
)
def test_other_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_gmt(path)


NAMES = st.text("aB7\"'#=<é -", min_size=1).map(str.strip).filter(bool)


@given(st.dictionaries(NAMES, st.sets(NAMES, min_size=1), min_size=1))
def test_written_sets_are_read_back(tmp_path_factory, sets):
    path = tmp_path_factory.getbasetemp() / "sets.gmt"
    write_gmt(sets, path)
    assert {name: set(genes) for name, genes in read_gmt(path).items()} == sets


def test_what_gmt_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="tab"):
        write_gmt({"a\tb": ["X"]}, tmp_path / "sets.gmt")
    with pytest.raises(InputError, match="list of genes"):
        GeneSets.from_mapping({"a": "TP53"})
