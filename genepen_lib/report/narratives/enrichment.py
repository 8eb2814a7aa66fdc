"""The enrichment report's findings and methods, in sentences."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ...data.literature_tables import disease_terms
from ...data.study import Study
from ...errors import examples
from ...stats.enrichment import leading_terms
from ...studies.chosen_genes import ChosenGenes
from ...studies.enrichment import SECOND_COHORT, SIMULATED_SETS, THIS_COHORT, WHOLE
from ...studies.literature import Evidence
from ...wording import counted, listed, p_text

Terms = Mapping[tuple[str, str], pd.DataFrame]
LEVEL = 0.05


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
    terms: Terms,
    evidence: Sequence[Evidence],
    fdr: float,
) -> list[str]:
    """What the report found, in plain words."""
    simulated = ["gene sets"] * ((SIMULATED_SETS, WHOLE) in terms)
    simulated += ["literature counts" for item in evidence if item.source == "simulated"]
    return [
        f"The {listed(simulated)} are simulated: they say nothing of real biology."
        * bool(simulated),
        selection_sentence(study, chosen),
        *_differential(overlaps, len(chosen.genes)),
        *(_terms(name, terms, fdr) for name, part in terms if part == WHOLE),
        *map(literature_sentence, evidence),
    ]


def _differential(overlaps: pd.DataFrame, n_genes: int) -> Iterator[str]:
    for cohort, rows in overlaps.groupby("cohort", sort=False):
        strict, nominal = rows.iloc[0], rows.iloc[-1]
        row = strict if strict["n_differential"] else nominal
        n_tested = row["n_selected"]
        sentence = f"In {'this' if cohort == THIS_COHORT else 'the second'} cohort, "
        if n_tested == 0:
            yield f"{sentence}none of the genes could be tested."
            continue
        if row is nominal:
            sentence += f"no gene at all reaches {strict['differential']}; "
        sentence += (
            f"{row['overlap']} of the {n_tested} {'testable ' * int(n_tested < n_genes)}genes are "
            f"differential at {row['differential']}, against {_about(row['expected'])} by chance "
            f"({p_text(row['p_value'])})."
        )
        if cohort == SECOND_COHORT:
            sentence += (
                f" Of all {n_tested}, {row['same_direction']} change in the same direction as in "
                "the first, where chance would give half."
            )
        elif row["p_value"] < LEVEL:
            sentence += " If these samples chose the genes, that is so by construction."
        yield sentence


def _terms(collection: str, terms: Terms, fdr: float) -> str:
    table = terms[collection, WHOLE]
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
    parts = [
        part
        for (name, part), tested in terms.items()
        if name == collection and part != WHOLE and tested["fdr"].min() < fdr
    ]
    if parts:
        sentence += (
            f". Tested alone, with no allowance for their number, these parts have enriched sets: "
            f"{examples(parts, 3)}"
        )
    return f"{collection}: {sentence}."


def literature_sentence(item: Evidence) -> str:
    """One source's two tests, and what they mean together."""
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
    sentence += f", against {_about(test['expected'])} by chance ({p_text(test['p_value'])})"
    if matched is None:
        return f"{sentence}. This test is not corrected for how well genes are studied."
    sentence += (
        f" and {_about(matched.null.mean())} in sets matched on "
        f"{listed(matched.balance.index)} ({p_text(matched.p_value)})."
    )
    if test["p_value"] < LEVEL <= matched.p_value:
        sentence += " The excess may only reflect that these genes are well studied."
    return sentence


def methods(
    study: Study,
    chosen: ChosenGenes,
    differential: Mapping[str, pd.DataFrame],
    terms: Terms,
    evidence: Sequence[Evidence],
    set_sizes: tuple[int, int],
    disease: str | Sequence[str],
) -> str:
    """The methods paragraph, filled from the run."""
    design = ["paired by patient"] * differential[THIS_COHORT].attrs["paired"]
    if study.covariates is not None:
        design.append(f"adjusted for {listed(study.covariates.columns)}")
    sentences = [
        selection_sentence(study, chosen).replace("This report examines", "We examined"),
        ", ".join(
            ["Differential expression was assessed by moderated t-tests (Smyth 2004)", *design]
        )
        + ", with the Benjamini–Hochberg adjustment.",
        "Over-representation was tested with Fisher's one-sided exact test.",
    ]
    if collections := [name for name, part in terms if part == WHOLE]:
        sentences.append(
            f"The sets of {listed(collections)} were cut to the background and tested if "
            f"{set_sizes[0]} to {set_sizes[1]} genes remained. False discovery rates were computed "
            "within each collection and part, over all tested sets. Terms whose selected genes "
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
            "random sets."
        )
    return " ".join(sentences)


def corpus_size(item: Evidence) -> str:
    """Such as ``500 documents, of which 12 name the disease``."""
    documents, disease = item.scores[["n_documents", "n_disease"]].fillna(0).max()
    return f"{documents:,} documents, of which {disease:,} name the disease"


def _about(count: float) -> str:
    return f"{count:.2g}" if count < 10 else f"{count:,.0f}"
