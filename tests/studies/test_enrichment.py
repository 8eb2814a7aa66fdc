from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from genepen_lib.data.genes.gene_sets import GeneSets
from genepen_lib.studies import enrichment
from genepen_lib.studies.chosen_genes import choose_genes
from genepen_lib.studies.enrichment import THIS_COHORT, WHOLE
from genepen_lib.studies.literature import literature_evidence, literature_tests


def simulated(**settings):
    return gp.simulate_study(n_samples=40, n_genes=400, coexpression=0.4, **settings)


def neighbourhoods(study):
    genes, adjacency = study.X.columns, study.network.adjacency
    sets = {gene: [gene, *genes[adjacency[[row]].indices]] for row, gene in enumerate(genes)}
    return {"neighbours": GeneSets.from_mapping(sets)}


def analyse(study, chosen, collections, scores=None):
    differential = enrichment.differential_tables(study)[THIS_COHORT]
    sets = enrichment.set_tests(study, chosen, collections)
    evidence = literature_evidence(study, chosen, scores=scores, n_draws=999) if scores else []
    literature = literature_tests(evidence, differential, sets.any_difference)
    found = enrichment.findings_table(chosen, differential, sets, literature)
    return sets, literature, found.query("found")["kind"].tolist()


def test_connected_selections_from_noise_fill_sets_but_give_no_finding():
    fisher_passes = with_finding = 0
    for seed in range(20):
        study = simulated(signal="none", seed=seed)
        # The neighbourhood of the strongest small hub: chosen by the labels, and a clump.
        graph, t = study.network.to_networkx(), gp.differential_expression(study.X, study.y)["t"]
        centre = t[study.network.degrees >= 8].abs().idxmax()
        chosen = choose_genes(study, [centre, *graph[centre]])
        sets, _, kinds = analyse(study, chosen, neighbourhoods(study))
        table = sets.terms["neighbours", WHOLE]
        fisher_passes += table["overlap_p_value"].min() < 0.05 / len(table)
        with_finding += bool(kinds) or table["fdr"].min() < 0.05
    assert fisher_passes >= 10 and with_finding <= 2


@pytest.mark.parametrize("is_signal", [True, False])
def test_a_clump_counts_only_if_it_differs_itself(is_signal, tmp_path):
    study = simulated(n_true_genes=20, effect=2)
    others = study.X.columns.difference(study.true_genes)
    clump = study.true_genes if is_signal else others[-20:]
    pd.DataFrame({"gene": clump, "score": 1}).to_csv(tmp_path / "scores.csv", index=False)
    collections = {"sets": GeneSets.from_mapping({"clump": clump, "true": study.true_genes})}
    chosen = choose_genes(study, clump)
    _, literature, kinds = analyse(study, chosen, collections, tmp_path / "scores.csv")
    assert literature.loc[0, "matched_p_value"] < 0.01 and "differential sets" in kinds
    assert ("enriched sets" in kinds) == ("literature" in kinds) == is_signal

    unmatched = replace(study, network=None)
    assert "literature" not in analyse(unmatched, chosen, {}, tmp_path / "scores.csv")[2]


def test_the_batch_is_adjusted_for():
    study = simulated(signal="none")
    batch = study.y.where(np.arange(len(study.y)) % 4 > 0, 1 - study.y).rename("site")
    study = replace(study, X=study.X.add(3 * batch, axis="index"))
    chosen, collections = choose_genes(study, study.X.columns[:20]), neighbourhoods(study)
    assert "differential sets" in analyse(study, chosen, collections)[2]
    assert analyse(replace(study, batch=batch), chosen, collections)[2] == []


def test_replication_needs_the_same_directions():
    study, second = (simulated(effect=1, cohort=cohort) for cohort in (0, 1))
    chosen = choose_genes(study, study.true_genes)
    first = enrichment.differential_tables(study)[THIS_COHORT]
    assert enrichment.replication_p_value(second, first, chosen) < 0.001
    assert enrichment.replication_p_value(replace(second, y=1 - second.y), first, chosen) > 0.999


@pytest.mark.parametrize(
    ("cohort", "case", "answer"),
    [
        ("tb_active_vs_latent/gse19439", "active", "Interferon-Signaling"),
        ("breast_grade/gse1992", "grade3", "Cell-Cycle|kinetochore|[Mm]itotic"),
    ],
)
def test_the_known_answers_are_found(cohort, case, answer, public_data):
    folder = public_data / "cohorts" / cohort
    study = gp.load_study(
        folder / "expression.tsv.gz",
        folder / "samples.tsv",
        label="label",
        case=case,
        network=public_data / "networks/string.tsv.gz",
    )
    reactome = gp.read_gmt(public_data / "genesets/ReactomePathways.gmt")
    sets, _, kinds = analyse(study, choose_genes(study, n_genes=100), {"Reactome": reactome})
    enriched = sets.terms["Reactome", WHOLE].query("fdr < 0.05")["gene_set"]
    assert "enriched sets" in kinds and enriched.str.contains(answer).any()
    shifted = sets.on_all_genes["Reactome"].query("fdr < 0.05").nlargest(3, "shift")["gene_set"]
    assert shifted.str.contains(answer.removesuffix("-Signaling")).any()


@pytest.mark.parametrize("signal", ["near_hubs", "none"])
def test_one_call_interprets_the_genes_of_any_method(signal):
    study = simulated(signal=signal, effect=1.5)
    chosen = gp.choose_genes(study, method="mlda")
    result = gp.interpret_genes(study, chosen, neighbourhoods(study)["neighbours"])
    assert set(result.genes.index) == set(chosen.model.selected_genes_)
    assert result.classes_differ == result.findings["found"].any() == (signal != "none")
    with_age = replace(result, study=replace(study, covariates=study.X.iloc[:, :1]))
    assert "expression alone" in next(gp.report.enrichment.notices(with_age))
