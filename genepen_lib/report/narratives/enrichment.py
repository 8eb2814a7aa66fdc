"""The enrichment report's findings and methods, in sentences."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...data.literature.tables import disease_terms
from ...data.study import Study
from ...errors import examples
from ...stats.any_difference import N_SHUFFLES
from ...stats.enrichment import leading_terms
from ...studies.chosen_genes import ChosenGenes
from ...studies.enrichment import SECOND_COHORT, SIMULATED_SETS, THIS_COHORT, WHOLE, SetTests
from ...studies.literature import Evidence
from ...wording import counted, listed, p_text


def selection_sentence(study: Study, chosen: ChosenGenes) -> str:
    """Which genes the report is about, and against which background."""
    kind = "" if len(chosen.background) == study.X.shape[1] else " that have a network edge"
    return (
        f"This report examines {counted(len(chosen.genes), 'gene')} {chosen.origin}, against "
        f"a background of {len(chosen.background):,} measured genes{kind}."
    )


def left_out_notice(chosen: ChosenGenes) -> str:
    return f"Not in the background, and so left out: {examples(chosen.left_out, 20)}."


def findings(
    study: Study,
    chosen: ChosenGenes,
    overlaps: pd.DataFrame,
    sets: SetTests,
    evidence: Sequence[Evidence],
    found: pd.DataFrame,
    fdr: float,
) -> list[str]:
    """``findings_table`` in plain words."""
    simulated = ["gene sets"] * (SIMULATED_SETS in sets.on_all_genes)
    simulated += ["literature counts" for item in evidence if item.source == "simulated"]
    sentences = [
        f"The {listed(simulated)} are simulated: they say nothing of real biology."
        * bool(simulated),
        selection_sentence(study, chosen),
    ]
    if sets.any_difference >= fdr:
        tested = "genes and gene sets" if sets.terms else "genes"
        return [
            *sentences,
            f"Over all {tested}, the classes do not differ clearly more than with shuffled labels "
            f"({p_text(sets.any_difference)}). So nothing counts as a finding: the tables only "
            "describe the selection, whose genes can share pathways and literature by chance.",
        ]
    claims = dict(list(found.groupby("kind")))
    n_differential = claims["differential genes"]["count"].item()
    sentences.append(
        f"In this cohort, {n_differential} of the {len(chosen.genes)} genes are differential at "
        f"FDR < {fdr:g}, a rate that allows for testing every gene."
    )
    if "replication" in claims:
        second = overlaps[overlaps["cohort"] == SECOND_COHORT].iloc[0]
        sentences.append(_replication(second, claims["replication"].iloc[0]))
    sentences += [_terms(collection, sets, fdr) for collection in sets.on_all_genes]
    for item, is_found in zip(evidence, found.query("kind == 'literature'")["found"], strict=True):
        sentences.append(literature_sentence(item, is_found, fdr))
    return sentences


def _replication(overlap: pd.Series, claim: pd.Series) -> str:
    if overlap["n_selected"] == 0 or pd.isna(claim["fdr"]):
        return "In the second cohort, none of the genes could be tested."
    verdict = "the change is confirmed" if claim["found"] else "that is within chance"
    return (
        f"In the second cohort, {overlap['same_direction']} of {overlap['n_selected']} testable "
        f"genes change in the same direction as in the first. Tested as one score, {verdict} "
        f"({p_text(claim['fdr'])})."
    )


def _terms(collection: str, sets: SetTests, fdr: float) -> str:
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
    n_differing = (sets.on_all_genes[collection]["fdr"] < fdr).sum()
    sentence += f". Whatever the selection, the classes differ in {counted(n_differing, 'set')}"
    return f"{collection}: {sentence}."


def literature_sentence(item: Evidence, is_found: bool, fdr: float) -> str:
    """One source's counts, and whether they are a finding."""
    test, matched = item.paper_test, item.matched
    if "pmi" in item.scores and not (item.scores["n_disease"] > 0).any():
        return f"No document in {item.label} names the disease, so no gene has a PMI."
    score = "a positive PMI with the disease" if "pmi" in item.scores else "a positive score"
    sentence = f"In {item.label}, {test['overlap']} of {test['n_selected']} genes have {score}"
    if test["n_selected"] == test["n_background"]:
        return f"{sentence}. No other gene was counted, so there is nothing to compare them with."
    if test["overlap"] == 0 and test["expected"] < 1:
        return (
            f"{sentence}. Only {test['set_size']:,} of all {test['n_background']:,} genes do, "
            "so this says little."
        )
    if matched is None:
        return (
            f"{sentence}. With no network or publication counts to tell how well they are "
            "studied, this is no finding."
        )
    sentence += (
        f", against {_about(matched.null.mean())} in sets matched on "
        f"{listed(matched.balance.index)}"
    )
    if is_found:
        return f"{sentence} ({p_text(matched.p_value)}), and they include a differential gene."
    if matched.p_value < fdr:
        return (
            f"{sentence}. This is no finding: the excess does not hold once the genes' own "
            "differences and the number of tests are allowed for."
        )
    sentence += f", which is within chance ({p_text(matched.p_value)})."
    if test["p_value"] < fdr:
        sentence += " Their excess over all genes may only reflect that they are well studied."
    return sentence


def methods(
    study: Study,
    chosen: ChosenGenes,
    differential: Mapping[str, pd.DataFrame],
    sets: SetTests,
    evidence: Sequence[Evidence],
    set_sizes: tuple[int, int],
    disease: str | Sequence[str],
) -> str:
    """The methods paragraph, filled from the run."""
    design = ["paired by patient"] * differential[THIS_COHORT].attrs["paired"]
    if study.factors is not None:
        design.append(f"adjusted for {listed(study.factors.columns)}")
    sentences = [
        selection_sentence(study, chosen).replace("This report examines", "We examined"),
        ", ".join(
            ["Differential expression was assessed by moderated t-tests (Smyth 2004)", *design]
        )
        + ", with the Benjamini–Hochberg adjustment.",
    ]
    if SECOND_COHORT in differential:
        sentences.append(
            "In the second cohort, the selected genes, signed by their change in the first, were "
            "tested as one set by a one-sided fry test."
        )
    if collections := list(sets.on_all_genes):
        sentences.append(
            f"The sets of {listed(collections)} were tested if {set_sizes[0]} to {set_sizes[1]} "
            "of their genes were in the background. With the same design, each was tested for a "
            "class difference by limma's fry on standardised genes and by a sum of squares, "
            "joined by Bonferroni's rule. As genepen's own rule, a set's p-value for enrichment "
            "was the larger of that and of Fisher's one-sided test of its overlap with the "
            "selection; for a part, Fisher's was multiplied by the number of parts. False "
            "discovery rates were computed over all collections. Terms whose selected genes "
            "had a Jaccard index of at least 0.5 with a stronger term's were grouped under it."
        )
    named = " or ".join(f"“{term}”" for term in disease_terms(disease)) or "the disease"
    for item in evidence:
        if "pmi" in item.scores:
            sentences.append(
                f"Pointwise mutual information (base 2) between each gene and {named} was computed "
                f"from {item.label}, over {corpus_size(item)}."
            )
        else:
            sentences.append(f"Ready-made scores for {named} were taken from {item.label}.")
    if evidence:
        sentences.append(
            "After Vlassis & Glaab (2015), the selection was tested for an excess of positive "
            "scores."
        )
    if matched := next((item.matched for item in evidence if item.matched), None):
        sentences.append(
            f"As genepen's own addition, it was also compared with {len(matched.null):,} matched "
            "random sets. An excess counted only against these, and if it included a "
            "differential gene."
        )
    sentences.append(
        f"No finding was reported unless a test of all genes and sets against {N_SHUFFLES:,} "
        "shuffles of the labels showed a difference between the classes."
    )
    return " ".join(sentences)


def corpus_size(item: Evidence) -> str:
    """Such as ``500 documents, of which 12 name the disease``."""
    documents, disease = item.scores[["n_documents", "n_disease"]].fillna(0).max()
    return f"{documents:,} documents, of which {disease:,} name the disease"


def _about(count: float) -> str:
    return f"{count:.2g}" if count < 10 else f"{count:,.0f}"
