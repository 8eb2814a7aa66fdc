"""The public data sets, and files as their providers serve them."""

import numpy as np
import pandas as pd
import pytest

from genepen_lib import InputError, load_study, read_network

SETS = {
    "colon_alon": ("tumor", "normal", "linear", 62),
    "colorectal_gse4107": ("patient", "control", "linear", 22),
    "colorectal_gse4183": ("cancer", "control", "log", 23),
    "colorectal_gse50760_rnaseq": ("tumor", "normal", "linear", 36),
    "lung_bhattacharjee_5000": ("Carcinoid", "Normal", "log", 37),
    "lung_gordon": ("mesothelioma", "adenocarcinoma", "linear", 181),
    "lung_gse19188_692genes": ("tumor", "healthy", "log", 156),
    "parkinson_gse20164": ("PD", "control", "log", 11),
    "parkinson_gse7621": ("PD", "control", "linear", 25),
    "prostate_gds2545": ("primary", "normal", "linear", 83),
    "prostate_singh": ("tumor", "normal", "linear", 102),
    "rnaseq_counts_pickrell": ("male", "female", "counts", 69),
}


@pytest.fixture
def native(public_data):
    return public_data / "native"


def load_set(public_data, name):
    folder, (case, control, *_) = public_data / "expression" / name, SETS[name]
    probes = next(folder.glob("probes.tsv"), None)
    files = folder / "expression.tsv.gz", folder / "samples.tsv"
    return load_study(*files, probes=probes, case=case, control=control)


@pytest.mark.parametrize("name", SETS)
def test_public_sets_load_with_defaults(public_data, name):
    study = load_set(public_data, name)
    assert (study.preprocessing["scale"], len(study.X)) == SETS[name][2:]
    assert study.X.columns.is_unique
    assert np.nanmax(np.abs(study.X)) < 20


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("parkinson_gse7621", {"label": "characteristics_1", "case": "Parkinson's Disease"}),
        (
            "colorectal_gse4107",
            {"label": "title", "label_pattern": "patient|control", "case": "patient"},
        ),
    ],
)
def test_a_series_matrix_gives_the_study_of_its_tidy_tables(public_data, native, name, options):
    series = native / "geo" / f"{name.partition('_')[2].upper()}_series_matrix.txt.gz"
    study = load_study(series, probes=public_data / "expression" / name / "probes.tsv", **options)
    tidy = load_set(public_data, name)
    pd.testing.assert_frame_equal(study.X, tidy.X, rtol=1e-4)
    assert study.y.tolist() == tidy.y.tolist()


def test_other_geo_files(native):
    options = {"label": "title", "label_pattern": "control|vemurafenib", "case": "vemurafenib"}
    study = load_study(native / "geo/GSE42872_series_matrix.txt.gz", **options)
    assert (study.X.loc["GSM1052615", "7892501"], study.y.sum()) == (7.24559, 3)
    assert "PRPF8" in load_study(native / "geo/GDS507.soft.gz", label="disease state", case="RCC").X
    with pytest.raises(InputError, match=r"empty.*GSE99709_Stat3RNA-Seq-counts"):
        load_study(native / "geo/GSE99709_series_matrix.txt.gz")
    with pytest.raises(InputError, match="give it as `probes`"):
        load_study(native / "geo/GPL97.annot.gz")


def test_gsea_files_with_a_network_of_entrez_ids(public_data, native):
    study = load_study(
        native / "gct/Leukemia_hgu95av2.gct",
        native / "gct/Leukemia.cls",
        case="AML",
        probes=native / "gct/Human_AFFY_HG_U95_MSigDB_7_0_final.chip",
        network=native / "sif/network.sif",
        hgnc=public_data / "genes/hgnc_complete_set.tsv.gz",
    )
    assert study.y.tolist() == study.y.index.str.startswith("AML").tolist()
    assert study.counts["shared_genes"] > 0.75 * study.X.shape[1]
    assert "MDM2" in study.network.restrict(["TP53", "MDM2"]).to_networkx()["TP53"]


def test_h5ad(native):
    study = load_study(
        native / "h5ad/10x_pbmc68k_reduced.h5ad", label="phase", case=["S", "G2M"], layer="raw"
    )
    assert (study.X.shape, study.preprocessing["scale"]) == ((700, 765), "log")


def test_network_files(native):
    biogrid = pd.read_csv(native / "biogrid/biogrid_test.txt", sep="\t")
    kept = biogrid[
        (biogrid.iloc[:, 15:17] == 9606).all(axis=1) & (biogrid.iloc[:, 12] == "physical")
    ]
    pairs = {frozenset(pair) for pair in kept.iloc[:, 7:9].to_numpy() if pair[0] != pair[1]}
    network = read_network(native / "biogrid/biogrid_test.txt")
    assert set(map(frozenset, network.to_networkx().edges)) == pairs

    for path in (native / "string").glob("*.gz"):
        links = pd.read_csv(path, sep=" ").query("combined_score >= 400")
        pairs = set(map(frozenset, links.iloc[:, :2].to_numpy()))
        assert read_network(path).n_edges == len(pairs)
    info = native / "string/9606.protein.info.v12.0.EXCERPT.txt"
    with pytest.raises(InputError, match="does not name the proteins"):
        read_network(native / "string/9606.protein.links.detailed.v12.0.txt.gz", info=info)
    with pytest.raises(InputError, match="has no edges"):
        read_network(info)
