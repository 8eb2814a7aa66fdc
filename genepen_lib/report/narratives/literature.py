"""What the enrichment report says of the literature."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ...data.literature.tables import disease_terms
from ...studies.enrichment import Enrichment
from ...studies.literature import Evidence
from ...studies.tables import stacked
from ...wording import listed, p_text

_TRAITS = {"degree": "partners in the network"}


def findings(result: Enrichment) -> list[str]:
    """A sentence for each source."""
    found = result.findings.query("kind == 'literature'")["found"]
    return [*map(source_sentence, result.evidence, found, [result.fdr] * len(found))]


def source_sentence(item: Evidence, is_found: bool, fdr: float) -> str:
    """One source's counts, and whether they are a finding."""
    test, matched = item.paper_test, item.matched
    if "pmi" in item.scores and not (item.scores["n_disease"] > 0).any():
        return f"No document in {item.label} names the disease, so no gene can be tied to it."
    tie = (
        "appear with the disease more often than by chance"
        if "pmi" in item.scores
        else "are tied to the disease"
    )
    sentence = f"In {item.label}, {test['overlap']} of {test['n_selected']} genes {tie}"
    if test["n_selected"] == test["n_background"]:
        return f"{sentence}. No other gene was counted, so there is nothing to compare them with."
    if test["overlap"] == 0 and test["expected"] < 1:
        return (
            f"{sentence}. That holds for only {test['set_size']:,} of all "
            f"{test['n_background']:,} genes, so this says little."
        )
    if matched is None:
        return (
            f"{sentence}. With no network or publication counts to tell how well they are "
            "studied, this is no finding."
        )
    sentence += (
        f", against {_about(matched.null.mean())} in random sets that are alike in "
        f"{listed(_TRAITS.get(it, it) for it in matched.balance.index)}"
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


def captions(item: Evidence) -> tuple[str, str]:
    """Those of a source's figure and of its table."""
    if "pmi" not in item.scores:
        table = f"Scores from {item.label}. They are not PMI, and an unlisted gene is not a zero."
        return "The scores are the table's own.", table
    table = f"The selected genes in {item.label}: {_corpus_size(item)}."
    if skipped := item.scores.attrs.get("animal_studies_skipped"):
        table += f" Another {skipped:,}, mainly about model animals, were left out."
    return "Beside each bar: the gene's documents that name the disease, out of all of them.", table


def balance(evidence: Sequence[Evidence]) -> pd.DataFrame | None:
    """How well each source's random sets match the selection; None if no source has any."""
    tables = {item.label: item.matched.balance.reset_index() for item in evidence if item.matched}
    return stacked(tables, "source") if tables else None


def methods(evidence: Sequence[Evidence], disease: str | Sequence[str]) -> Iterator[str]:
    """The sentences for the methods paragraph."""
    named = " or ".join(f"“{term}”" for term in disease_terms(disease)) or "the disease"
    for item in evidence:
        if "pmi" in item.scores:
            yield (
                f"Pointwise mutual information (base 2) between each gene and {named} was computed "
                f"from {item.label}, over {_corpus_size(item)}."
            )
        else:
            yield f"Ready-made scores for {named} were taken from {item.label}."
    if evidence:
        yield "After Vlassis & Glaab (2015), the selection was tested for excess positive scores."
    if matched := next((item.matched for item in evidence if item.matched), None):
        yield (
            f"As genepen's own addition, it was also compared with {len(matched.null):,} matched "
            "random sets. An excess counted only against these, and if it included a "
            "differential gene."
        )


def _corpus_size(item: Evidence) -> str:
    """Such as ``500 documents, of which 12 name the disease``."""
    documents, disease = item.scores[["n_documents", "n_disease"]].fillna(0).max()
    return f"{documents:,} documents, of which {disease:,} name the disease"


def _about(count: float) -> str:
    return f"{count:.2g}" if count < 10 else f"{count:,.0f}"
