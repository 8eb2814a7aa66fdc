"""The enrichment notebook's cells, run in this process, and what they write and say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.genes.gene_sets import write_gmt
from genepen_lib.data.literature.pubmed import PubMed
from genepen_lib.data.simulate.studies import demo_study
from genepen_lib.report.narratives.literature import source_sentence
from genepen_lib.report.page import report as page
from genepen_lib.stats.literature import MatchedTest
from genepen_lib.studies.literature import Evidence
from tests.report.cells import run_cells


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(page.Report, "describe", lambda *_: None)
    monkeypatch.setattr(PubMed, "__init__", lambda _: pytest.fail("PubMed was not asked for"))

    def run(**parameters):
        _, findings = run_cells("enrichment", tmp_path, **parameters)
        return findings, lambda name: pd.read_csv(tmp_path / "tables" / f"{name}.csv")

    return run


def test_the_demo_says_that_it_is_simulated_and_finds_the_planted_signal(run, tmp_path):
    findings, table = run()
    assert findings.startswith("The gene sets and literature counts are simulated")
    assert (table("leading_terms")["fdr"] < 0.05).sum() >= 1
    assert table("findings")["found"].all()
    assert {"pmi", "n_gene", "n_both", "n_disease"} <= set(table("literature_simulated"))
    figures = {path.stem for path in (tmp_path / "figures").iterdir()}
    assert figures == {"volcano", "gene_sets", "literature_simulated"}


def test_modules_a_second_cohort_and_the_users_own_files(run, tmp_path):
    odd = r"$\x$1"  # Not valid as a formula in a figure
    genes = [odd, *demo_study().true_genes[1:]]

    def arguments(cohort):
        study = demo_study(cohort=cohort)
        X = study.X.rename(columns={study.true_genes[0]: odd})
        X = X[[*genes, *X.columns.difference(genes)[:100]]]
        return {"expression": X, "samples": study.y.to_frame(), "label": "label", "case": "1"}

    first = arguments(0)
    others = list(first["expression"].columns[30:])
    write_gmt({"M1": genes[:10], "M2": [*genes[10:20], "unmeasured"]}, tmp_path / "modules.gmt")
    write_gmt({f"{odd} path": genes[:8], "other": others[:20]}, tmp_path / "sets.gmt")
    (tmp_path / "scores.csv").write_text("gene,score\n" + "".join(f"{g},2\n" for g in genes[:5]))
    (tmp_path / "abstracts.txt").write_text(f"1|t|{genes[1]} in gout\n2|t|{genes[2]} in flu\n")
    findings, table = run(
        data=first,
        second_cohort=arguments(1),
        genes=str(tmp_path / "modules.gmt"),
        gene_sets=str(tmp_path / "sets.gmt"),
        disease="gout",
        abstracts=str(tmp_path / "abstracts.txt"),
        literature_scores=str(tmp_path / "scores.csv"),
    )
    assert "simulated" not in findings
    assert "20 genes from modules.gmt" in findings
    assert "In scores.csv, 5 of 20 genes are tied to the disease" in findings
    assert "pmi" not in table("literature_scores")
    assert table("literature_abstracts").loc[0, ["gene", "pmi"]].tolist() == [genes[1], 1]
    enriched = table("gene_sets").query("fdr < 0.05")
    assert enriched["part"].tolist() == ["Whole selection", "M1"]
    assert len(table("gene_sets")) == 6
    second = table("differential_overlap").iloc[-1]
    assert second["cohort"] == "second cohort"
    assert second["p_value"] < 0.001 and second["same_direction"] >= 19
    assert "Tested as one score, the change is confirmed" in findings


def test_parkinsons_with_reactome_and_the_public_literature(run, public_data):
    folder, literature = public_data / "expression/parkinson_gse7621", public_data / "literature"
    data = {
        "expression": folder / "expression.tsv.gz",
        "samples": folder / "samples.tsv",
        "probes": folder / "probes.tsv",
        "label": "label",
        "case": "PD",
        "network": public_data / "networks/menche2015.tsv.gz",
    }
    _, table = run(
        data=data,
        genes=["SNCA", "PARK2", "PINK1", "PARK7", "LRRK2", "UCHL1", "TH", "SLC6A3", "DDC"],
        hgnc=public_data / "genes/hgnc_complete_set.tsv.gz",
        gene_sets=public_data / "genesets/ReactomePathways.gmt",
        disease="Parkinson's disease",
        abstracts=[literature / name for name in ("Train.PubTator", "pubmed4.xml")],
        literature_scores=literature / "human_disease_knowledge_full.tsv.gz",
        publications=literature / "gene2pubmed_counts.tsv.gz",
    )
    assert "PRKN" in set(table("genes")["gene"])  # Listed under its old symbol
    assert table("gene_sets")["overlap_p_value"].min() < 1e-4
    assert table("literature_tests").loc[0, "matched_p_value"] < 0.01
    assert table("literature_abstracts_all")["n_both"].sum() > 0


@pytest.mark.parametrize(("matched_count", "is_doubted"), [(9, True), (1, False)])
def test_an_excess_that_matching_removes_is_doubted(matched_count, is_doubted):
    test = {"n_selected": 20, "overlap": 8, "expected": 1.0, "n_background": 900, "p_value": 1e-5}
    matched = MatchedTest(8, np.full(99, matched_count), pd.DataFrame(index=["degree"]))
    scores = pd.DataFrame({"score": [1.0]})
    evidence = Evidence("scores", "a table", scores, scores.index, test, matched)
    assert ("well studied" in source_sentence(evidence, False, 0.05)) == is_doubted


def test_a_selection_from_shuffled_labels_gives_no_finding(run, tmp_path, monkeypatch):
    study = demo_study()
    study = replace(study, y=study.y.sample(frac=1, random_state=0).set_axis(study.y.index))
    monkeypatch.setattr(page.Report, "load", lambda *_: study)
    genes, adjacency = study.X.columns, study.network.adjacency
    neighbours = {gene: genes[adjacency[[row]].indices] for row, gene in enumerate(genes)}
    write_gmt(neighbours, tmp_path / "neighbours.gmt")
    findings, table = run(gene_sets=str(tmp_path / "neighbours.gmt"), n_genes=30)
    sets = table("gene_sets")
    assert sets["fdr"].min() > 0.05 > sets["overlap_p_value"].min()
    assert not table("findings")["found"].any()
    assert "nothing counts as a finding" in findings and "enriched" not in findings


def test_a_second_cohort_without_the_genes(run, monkeypatch):
    study, second = demo_study(), demo_study(cohort=1)
    second = replace(second, X=second.X.drop(columns=study.true_genes), network=None)
    monkeypatch.setattr(
        page.Report, "load", lambda _, data: study if data == "simulated" else second
    )
    findings, _ = run(genes=list(study.true_genes), second_cohort={"expression": "second.tsv"})
    assert "In the second cohort, none of the genes could be tested." in findings
