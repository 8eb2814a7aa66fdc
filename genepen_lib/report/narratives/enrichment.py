"""The enrichment report's findings and methods, in sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ...data.outcome import Outcome
from ...errors import examples
from ...stats.any_difference import N_SHUFFLES
from ...stats.enrichment import leading_terms
from ...studies.enrichment import (
    SECOND_COHORT,
    SIMULATED_SETS,
    THIS_COHORT,
    WHOLE,
    Enrichment,
    SetTests,
)
from ...studies.tables import stacked
from ...wording import EFFECT_LABELS, counted, listed, p_text, without_covariates
from . import literature
from .outcomes import gene_test, words

TERM_COLUMNS = ["gene_set", "overlap", "set_size", "p_value", "fdr", "similar_terms", "genes"]
TERMS_PER_PART = 3


def selection_sentence(result: Enrichment, opening: str = "This report examines") -> str:
    """Which genes the report is about, and against which background."""
    chosen = result.chosen
    kind = "" if len(chosen.background) == result.study.X.shape[1] else " that have a network edge"
    return (
        f"{opening} {counted(len(chosen.genes), 'gene')} {chosen.origin}, against "
        f"a background of {len(chosen.background):,} measured genes{kind}."
    )


def notices(result: Enrichment) -> Iterator[str]:
    """Where the run differs from what the reader may assume."""
    chosen, model = result.chosen, result.chosen.model
    if chosen.left_out:
        yield f"Not in the background, and so left out: {examples(chosen.left_out, 20)}."
    if model and result.study.covariates is not None and not getattr(model, "covariates", None):
        yield without_covariates("The method that chose the genes")
    if SIMULATED_SETS in result.sets.on_all_genes:
        yield "The gene sets are simulated. Set gene_sets to a GMT file for real ones."


def readable_terms(sets: SetTests, collection: str) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The leading term of each group, and the strongest terms of each part if there are parts."""
    leading = {
        part: leading_terms(table)[TERM_COLUMNS].assign(genes=_spaced_genes)
        for (name, part), table in sets.terms.items()
        if name == collection
    }
    whole = leading.pop(WHOLE)
    best = {part: table.head(TERMS_PER_PART) for part, table in leading.items()}
    return whole, stacked(best, "part") if best else None


def _spaced_genes(terms: pd.DataFrame) -> pd.Series:
    return terms["genes"].str.replace(";", ", ")


def findings(result: Enrichment) -> list[str]:
    """``result.findings`` in plain words."""
    sets, evidence, fdr = result.sets, result.evidence, result.fdr
    simulated = ["gene sets"] * (SIMULATED_SETS in sets.on_all_genes)
    simulated += ["literature counts" for item in evidence if item.source == "simulated"]
    sentences = [
        f"The {listed(simulated)} are simulated: they say nothing of real biology."
        * bool(simulated),
        selection_sentence(result),
    ]
    if not result.classes_differ:
        tested = "genes and gene sets" if sets.terms else "genes"
        return [
            *sentences,
            f"Over all {tested}, the outcomes do not differ clearly more than with shuffled labels "
            f"({p_text(sets.any_difference)}). So nothing counts as a finding: the tables only "
            "describe the selection, whose genes can share pathways and literature by chance.",
        ]
    claims = dict(list(result.findings.groupby("kind")))
    n_differential = claims["differential genes"]["count"].item()
    sentences.append(
        f"In this cohort, {n_differential} of the {len(result.chosen.genes)} genes are "
        f"differential at FDR < {fdr:g}, a rate that allows for testing every gene."
    )
    if "replication" in claims:
        second = result.overlaps[result.overlaps["cohort"] == SECOND_COHORT].iloc[0]
        sentences.append(_replication(second, claims["replication"].iloc[0]))
    sentences += [
        _terms(collection, sets, fdr, result.study.outcome) for collection in sets.on_all_genes
    ]
    return sentences + literature.findings(result)


def answers(result: Enrichment) -> dict[str, list[str]]:
    """For the front page, if the genes are the signature's."""
    if not result.classes_differ:
        return {
            "meaning": [
                "Nothing can be said: over all genes, the outcomes do not differ clearly more than "
                "with shuffled labels."
            ]
        }
    said = []
    for collection in result.sets.on_all_genes:
        terms = result.sets.terms[collection, WHOLE].query("fdr < @result.fdr")
        named = [
            f"{term.gene_set} ({counted(term.overlap, 'gene')})"
            for term in leading_terms(terms).head(TERMS_PER_PART).itertuples()
        ]
        said.append(
            f"These pathways or gene sets ({collection}) follow the outcome, and hold more of the "
            f"signature's genes than chance would give: {'; '.join(named)}."
            if named
            else f"No pathway or gene set ({collection}) both follows the outcome and holds "
            "clearly more of the signature's genes than chance would give."
        )
    n_differential = result.findings.query("kind == 'differential genes'")["count"].item()
    said.append(
        f"Tested one by one, {n_differential} of its {len(result.chosen.genes)} genes clearly "
        "follow the outcome, allowing for the number of genes tested."
    )
    return {"meaning": [*said, *literature.findings(result)]}


def readable_tests(table: pd.DataFrame) -> pd.DataFrame:
    """The main columns of a table of differential genes."""
    return table.filter(["class", *EFFECT_LABELS, "p_value", "fdr", "selected"])


def _replication(overlap: pd.Series, claim: pd.Series) -> str:
    if overlap["n_selected"] == 0 or pd.isna(claim["fdr"]):
        return "In the second cohort, none of the genes could be tested."
    verdict = "the change is confirmed" if claim["found"] else "that is within chance"
    return (
        f"In the second cohort, {overlap['same_direction']} of {overlap['n_selected']} testable "
        f"genes change in the same direction as in the first. Tested as one score, {verdict} "
        f"({p_text(claim['fdr'])})."
    )


def _terms(collection: str, sets: SetTests, fdr: float, outcome: Outcome) -> str:
    table = sets.terms[collection, WHOLE]
    significant = table[table["fdr"] < fdr]
    if significant.empty:
        sentence = f"no set is enriched at FDR < {fdr:g} ({len(table):,} tested)"
    else:
        leading, best = leading_terms(significant), table.iloc[0]
        groups = f" (in {len(leading)} groups)" if 1 < len(leading) < len(significant) else ""
        sentence = (
            f"{len(significant):,} of {counted(len(table), 'set')} enriched at FDR < {fdr:g}"
            f"{groups}, led by {best['gene_set']} ({counted(best['overlap'], 'gene')}, "
            f"FDR {best['fdr']:.2g})"
        )
        if len(broadest := significant.iloc[1:].nlargest(3, "set_size")["gene_set"]):
            sentence += f". The others include, from the broadest, {'; '.join(broadest)}"
    parts = [
        part
        for (name, part), tested in sets.terms.items()
        if name == collection and part != WHOLE and tested["fdr"].min() < fdr
    ]
    if parts:
        sentence += f". These parts have enriched sets of their own: {examples(parts, 3)}"
    differing = sets.on_all_genes[collection].query("fdr < @fdr")
    sentence += f". Whatever the selection, the outcome shows in {counted(len(differing), 'set')}"
    for sign, side in (1, "higher"), (-1, "lower"):
        shifted = differing[(sign * differing["t"] > 0) & (differing["fry_p_value"] < fdr)]
        best = shifted.sort_values("shift", ascending=sign < 0)[:3]
        leaders = best["gene_set"] + (" (" + best["class"] + ")" if "class" in best else "")
        if len(leaders):
            sentence += f". Shifted most, and {side} {words(outcome).higher}: {'; '.join(leaders)}"
    return f"{collection}: {sentence}."


def methods(result: Enrichment, disease: str | Sequence[str] = ()) -> str:
    """The methods paragraph, filled from the run."""
    study, differential, set_sizes = result.study, result.differential, result.set_sizes
    design = ["paired by patient"] * differential[THIS_COHORT].attrs["paired"]
    if study.factors is not None:
        design.append(f"adjusted for {listed(study.factors.columns)}")
    sentences = [
        selection_sentence(result, "We examined"),
        ", ".join([f"Differential expression was assessed by {gene_test(study)}", *design])
        + ", with the Benjamini–Hochberg adjustment.",
    ]
    if SECOND_COHORT in differential:
        sentences.append(
            "In the second cohort, the selected genes, signed by their change in the first, were "
            "tested as one set by a one-sided fry test."
        )
    if collections := list(result.sets.on_all_genes):
        sentences.append(
            f"The sets of {listed(collections)} were tested if {set_sizes[0]} to {set_sizes[1]} "
            "of their genes were in the background. With the same design, each was tested for a "
            "tie to the outcome by limma's fry on standardised genes and by a sum of squares, "
            "joined by Bonferroni's rule. As genepen's own rule, a set's p-value for enrichment "
            "was the larger of that and of Fisher's one-sided test of its overlap with the "
            "selection; for a part, Fisher's was multiplied by the number of parts. False "
            "discovery rates were computed over all collections. Terms whose selected genes "
            "had a Jaccard index of at least 0.5 with a stronger term's were grouped under it."
        )
    sentences += literature.methods(result.evidence, disease)
    sentences.append(
        f"No finding was reported unless a test of all genes and sets against {N_SHUFFLES:,} "
        "shuffles of the labels showed a tie to the outcome."
    )
    return " ".join(sentences)
