"""The sentences and overview tables of the replication report."""

from collections.abc import Mapping

import pandas as pd

from ...data.study import Study
from ...studies.replication.claims import NOT_REPRODUCED, NOT_TESTABLE, REPRODUCED
from ...studies.replication.genepen import EQUAL_GENES, GenepenReplication
from ...studies.replication.mlda import MldaReplication, is_papers_own
from ...studies.tables import stacked
from .overview import describe_study

GENEPEN, MLDA = "Vlassis & Glaab 2015", "Hu, Bull & Jiang 2012"


def data_tables(
    genepen: Mapping[str, Study], mlda: Mapping[str, Study]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each set's role and sizes, and all that the data section of other reports would say of it."""
    sets, lines = [], []
    for paper, studies in ((GENEPEN, genepen), (MLDA, mlda)):
        for name, study in studies.items():
            role = "stand-in" if study.true_genes is None else "simulated stand-in"
            if paper == MLDA and is_papers_own(name, study):
                role = "the paper's own"
            facts = dict(describe_study(study).to_numpy())
            sets.append((paper, name, role, facts["Samples"], facts["Genes"]))
            lines += [(paper, name, *fact) for fact in facts.items()]
            lines += [(paper, name, "Note", note) for note in study.notes]
    return (
        pd.DataFrame(sets, columns=["paper", "data_set", "role", "samples", "genes"]),
        pd.DataFrame(lines, columns=["paper", "data_set", "item", "as analysed"]),
    )


def all_claims(genepen: GenepenReplication | None, mlda: MldaReplication | None) -> pd.DataFrame:
    """Both papers' claims, with a first column ``paper``."""
    found = {paper: it.claims for paper, it in ((GENEPEN, genepen), (MLDA, mlda)) if it}
    return stacked(found, "paper")


def verdict_counts(claims: pd.DataFrame) -> pd.DataFrame:
    """The number of claims of each paper with each verdict."""
    counts = pd.crosstab(claims["paper"], claims["verdict"]).loc[claims["paper"].unique()]
    return counts.reindex(columns=[REPRODUCED, NOT_REPRODUCED, NOT_TESTABLE], fill_value=0)


def findings(claims: pd.DataFrame, is_simulated: bool) -> list[str]:
    """Each paper's verdicts, from ``all_claims``."""
    sentences = [
        "No data sets were given, so a simulated study stands in. This run shows the procedure, "
        "and tests no claim about real data." * is_simulated
    ]
    for paper, counts in verdict_counts(claims).iterrows():
        sentences.append(
            f"{paper}: of {counts.sum()} claims, "
            + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
            + "."
        )
        failed = claims[(claims["paper"] == paper) & (claims["verdict"] == NOT_REPRODUCED)]
        if len(failed):
            named = (f"“{row.claim}” ({row.measured})" for row in failed.itertuples())
            sentences[-1] += f" Not reproduced: {'; '.join(named)}."
    return sentences


def methods(
    genepen: GenepenReplication | None,
    mlda: MldaReplication | None,
    genepen_repeats: int,
    mlda_repeats: int,
    simulations: int,
    seed: int,
) -> str:
    """What was done, for a manuscript."""
    parts = [
        "Published figures are constants taken from the papers' texts and tables; all others were "
        f"computed in this run (seed {seed}). The rules are ours, and are no parameters."
    ]
    if genepen:
        parts.append(
            f"For {GENEPEN}, each method was tuned by inner cross-validated AUC within "
            f"{genepen_repeats} × 5 stratified outer folds, fewer if a class could not fill them. "
            f"Connectivity is compared at {EQUAL_GENES} genes, for the paper's 51, or at the most "
            "that a method reaches in every fold; a method that "
            "cannot get so small is cut to its largest weights. The two other Pairwise Elastic "
            f"Nets are our reconstructions. Each simulated scenario was drawn {simulations} times."
        )
    if mlda:
        parts.append(
            f"For {MLDA}, errors come from {mlda_repeats} × 10-fold stratified cross-validation, "
            "with seeds and modules found in each training set. A set counts as the paper's "
            "own when its class sizes and number of rows match the paper's Table 1."
        )
    return " ".join(parts)
