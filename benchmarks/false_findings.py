"""How often the enrichment report finds something when the labels are shuffled.

Each run is the report's analysis at its defaults: a tuned connected selection on STRING, Reactome
and Hallmark sets, and two literature sources. These are DISEASES' genes for Parkinson's disease and
for breast cancer, with a null matched on degree and publications. The "second cohort" is the same
study with its true labels, so noise that tracks the real difference could pass as replicated.
The rows marked "alone" show single tests on which no finding rests.

The script fails if more than 5% of the shuffles give any finding.

    python benchmarks/false_findings.py [main | other | unbalanced] [--shuffles 40]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from harness import DATA, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp
from genepen_lib.data.genes.gene_sets import GeneSets
from genepen_lib.studies import enrichment
from genepen_lib.studies.chosen_genes import choose_genes
from genepen_lib.studies.literature import literature_evidence, literature_tests

COHORTS = {
    "expression/parkinson_gse7621": "PD",
    "expression/colorectal_gse4183": "cancer",
    "expression/prostate_singh": "tumor",
    "cohorts/tb_active_vs_latent/gse19439": "active",
    "cohorts/breast_grade/gse1992": "grade3",
}
OTHER_COHORTS = {
    "expression/colorectal_gse4107": "patient",
    "cohorts/tb_active_vs_latent/gse101705": "active",
    "cohorts/breast_grade/gse4335": "grade3",
    "cohorts/ovarian_grade/gse51088": "high",
    "cohorts/melanoma_immunotherapy_response/riaz": "responder",
}
UNBALANCED = {"expression/prostate_gds2545": "primary", "expression/lung_gordon": "mesothelioma"}
COLLECTIONS = {"Reactome": "ReactomePathways.gmt", "Hallmark": "h.all.v7.0.symbols.gmt"}
DISEASES = "Parkinson's disease", "Breast cancer"
KINDS = "differential genes", "replication", "differential sets", "enriched sets", "literature"
LEVEL = 0.05


def load(cohort: str, case: str) -> gp.Study:
    folder = DATA / cohort
    return gp.load_study(
        folder / "expression.tsv.gz",
        folder / "samples.tsv",
        label="label",
        case=case,
        probes=next(folder.glob("probes.tsv"), None),
        network=DATA / "networks" / "string.tsv.gz",
    )


def analyse(
    study: gp.Study, second: gp.Study, collections: dict[str, GeneSets]
) -> tuple[dict[str, bool], pd.DataFrame]:
    """Whether each test alone and each kind of finding is positive, and Reactome's terms."""
    chosen = choose_genes(study)
    tables = enrichment.differential_tables(study)
    first = tables[enrichment.THIS_COHORT]
    sets = enrichment.set_tests(study, chosen, collections)
    sources = {
        "scores": DATA / "literature" / "human_disease_knowledge_full.tsv.gz",
        "publications": DATA / "literature" / "gene2pubmed_counts.tsv.gz",
    }
    evidence = [literature_evidence(study, chosen, name, **sources)[0] for name in DISEASES]
    literature = literature_tests(evidence, first, sets.any_difference)
    replication = enrichment.replication_p_value(second, first, chosen)
    found = enrichment.findings_table(chosen, first, sets, literature, replication).query("found")
    fisher = gp.enrich(
        chosen.genes, collections["Reactome"], chosen.background, min_size=5, max_size=500
    )
    overlaps = enrichment.differential_overlaps(tables, chosen)
    outcome = {
        "Fisher alone: sets": fisher["fdr"].min() < LEVEL,
        "Fisher alone: genes": overlaps["p_value"].min() < LEVEL,
        "Gene FDR alone": first["fdr"].min() < LEVEL,
        "Matched null alone": literature["matched_p_value"].min() < LEVEL,
        **{kind.capitalize(): found["kind"].str.startswith(kind).any() for kind in KINDS},
        "Any finding": len(found) > 0,
    }
    return outcome, sets.terms["Reactome", enrichment.WHOLE]


def main(cohorts: dict[str, str], n_shuffles: int) -> None:
    collections = {name: gp.read_gmt(DATA / "genesets" / gmt) for name, gmt in COLLECTIONS.items()}
    counts, true_rows = {}, []
    for cohort, case in cohorts.items():
        study, rng, name = load(cohort, case), np.random.default_rng(0), cohort.partition("/")[2]
        terms = analyse(study, study, collections)[1]
        best = terms.iloc[0]
        true_rows.append([name, (terms["fdr"] < LEVEL).sum(), best.gene_set, f"{best.fdr:.2g}"])
        shuffles = (pd.Series(rng.permutation(study.y), study.y.index) for _ in range(n_shuffles))
        outcomes = [analyse(replace(study, y=y), study, collections)[0] for y in shuffles]
        counts[name] = pd.DataFrame(outcomes).sum()
    table = pd.DataFrame(counts).assign(All=lambda table: table.sum(axis=1))
    print_table([f"Of {n_shuffles} shuffles each", *table], table.itertuples())
    print()
    print_table(["True labels", "Enriched Reactome sets", "First", "FDR"], true_rows)
    if table.loc["Any finding", "All"] > LEVEL * n_shuffles * len(cohorts):
        raise SystemExit("More than 5% of the shuffles gave a finding.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choices = {"main": COHORTS, "other": OTHER_COHORTS, "unbalanced": UNBALANCED}
    parser.add_argument("cohorts", nargs="?", choices=choices, default="main")
    parser.add_argument("--shuffles", type=int, default=40)
    options = parser.parse_args()
    with threadpool_limits(1):
        main(choices[options.cohorts], options.shuffles)
