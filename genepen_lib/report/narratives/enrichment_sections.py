"""The parts of the enrichment report that repeat for each cohort, collection and source."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd

from ...plot.enrichment import plot_gene_scores, plot_matched_null, plot_terms
from ...plot.style import WIDTH
from ...plot.volcano import plot_volcano
from ...stats.enrichment import leading_terms
from ...studies.chosen_genes import ChosenGenes
from ...studies.enrichment import SIMULATED_SETS, THIS_COHORT, WHOLE, SetTests
from ...studies.literature import Evidence
from ..page.report import Report
from .enrichment import corpus_size, literature_sentence

TERM_COLUMNS = ["gene_set", "overlap", "set_size", "p_value", "fdr", "similar_terms", "genes"]
TERMS_PER_PART = 3


def show_differential(
    report: Report, tables: Mapping[str, pd.DataFrame], chosen: ChosenGenes, fdr: float
) -> None:
    """Each cohort's volcano plot and full table, then the selected genes' rows."""
    columns = []
    for cohort, table in tables.items():
        suffix, where = ("", cohort) if cohort == THIS_COHORT else ("_second", f"the {cohort}")
        report.figure(
            f"volcano{suffix}",
            plot_volcano(table, chosen.genes, fdr),
            f"In {where}, {(table['fdr'] < fdr).sum():,} of {table['fdr'].count():,} genes are "
            f"differential at FDR < {fdr:g}.",
        )
        ranked = table.assign(selected=table.index.isin(chosen.genes))
        ranked = ranked.sort_values("p_value", kind="stable")
        report.table(f"differential{suffix}", ranked, f"Every gene in {where}.", rows=0)
        columns.append(table.drop(columns="t").add_suffix(suffix).loc[chosen.genes])
    selected = pd.concat(columns, axis="columns").sort_values("p_value", kind="stable")
    report.table("genes", selected, "The selected genes.", rows=10)


def show_gene_sets(report: Report, sets: SetTests, fdr: float) -> None:
    """Each collection's dot plot and leading terms, then the tables of all tests."""
    if not (terms := sets.terms):
        report.text("No gene sets were given. Set gene_sets to a GMT file, or to reactome.")
        return
    for number, collection in enumerate(sets.on_all_genes, start=1):
        suffix = f"_{number}" * (number > 1)
        if collection == SIMULATED_SETS:
            report.notice(
                "These gene sets are simulated. Set gene_sets to a GMT file for real ones."
            )
        leading = {
            part: leading_terms(table).assign(
                genes=lambda rows: rows["genes"].str.replace(";", ", ")
            )
            for (name, part), table in terms.items()
            if name == collection
        }
        whole = leading.pop(WHOLE)
        if whole.empty:
            report.text(f"{collection}: no selected gene is in any tested set.")
            continue
        report.figure(
            f"gene_sets{suffix}",
            plot_terms(whole, fdr),
            f"{collection}: the leading terms, with the number of similar terms in brackets. "
            "Beside each dot are the selected genes in the set, and its size.",
        )
        caption = f"{collection}: the leading term of each group."
        report.table(f"leading_terms{suffix}", whole[TERM_COLUMNS], caption, rows=8)
        if leading:
            best = {
                part: table[TERM_COLUMNS].head(TERMS_PER_PART) for part, table in leading.items()
            }
            caption = f"{collection}: the strongest terms of each part, tested on its own."
            report.table(f"terms_by_part{suffix}", _stacked(best, "part"), caption)
    report.table("gene_sets", _stacked(terms, "collection", "part"), "Every test.", rows=0)
    report.table(
        "gene_sets_all_genes",
        _stacked(sets.on_all_genes, "collection").sort_values("p_value", kind="stable"),
        "Every set on all its genes, whatever the selection. A positive t means higher in cases. "
        "The mixed test also sees changes in both directions: where many genes differ, most large "
        "sets pass it.",
        rows=10,
    )


def show_literature(
    report: Report,
    evidence: Sequence[Evidence],
    tests: pd.DataFrame,
    chosen: ChosenGenes,
    fdr: float,
) -> None:
    """Each source's scores and matched null, then the tests side by side."""
    if not evidence:
        report.text(
            "No literature was given. Set disease, and one of abstracts, literature_counts, "
            "literature_scores and pubmed."
        )
        return
    for item, rate in zip(evidence, tests["fdr"], strict=True):
        if item.source == "simulated":
            report.notice("These counts are simulated. Set disease and a source for real ones.")
        report.text(literature_sentence(item, rate < fdr, fdr))
        _show_source(report, item, chosen)
    report.table(
        "literature_tests",
        tests,
        "Selected genes with a positive score, against all genes and against matched sets. "
        "Only fdr decides a finding.",
        rows=None,
    )
    if balance := {
        item.label: item.matched.balance.reset_index() for item in evidence if item.matched
    }:
        caption = "How well the random sets match the selection: geometric means."
        report.table("null_balance", _stacked(balance, "source"), caption, rows=None)


def _show_source(report: Report, item: Evidence, chosen: ChosenGenes) -> None:
    is_pmi = "pmi" in item.scores
    order = ["pmi", "n_gene"] if is_pmi else ["score"]
    selected = item.scores.loc[chosen.genes].sort_values(order, ascending=False, kind="stable")
    if is_pmi:
        caption = f"The selected genes in {item.label}: {corpus_size(item)}."
        if skipped := item.scores.attrs.get("animal_studies_skipped"):
            caption += f" Another {skipped:,}, mainly about model animals, were left out."
        bars = "Beside each bar: the gene's documents that name the disease, out of all of them."
    else:
        caption = f"Scores from {item.label}. They are not PMI, and an unlisted gene is not a zero."
        bars = "The scores are the table's own."
    if selected[order[0]].notna().any():
        figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3.8))
        plot_gene_scores(selected, ax=left)
        if item.matched:
            plot_matched_null(item.matched, right)
        else:
            right.remove()
        report.figure(f"literature_{item.source}", figure, bars)
    rows = min(8, (selected["n_gene"] > 0).sum() if is_pmi else selected["score"].count())
    report.table(f"literature_{item.source}", selected, caption, rows=rows)
    known = item.scores.dropna(subset="n_gene" if is_pmi else "score")
    report.table(f"literature_{item.source}_all", known, "The same for the background.", rows=0)


def _stacked(tables: Mapping, *levels: str) -> pd.DataFrame:
    """The tables one below the other, with their keys as the first columns."""
    filled = {key: table for key, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=levels).reset_index(list(levels)).reset_index(drop=True)
