"""Figures of enriched gene sets and of literature scores."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..stats.literature import MatchedTest
from .style import CASE, CONTROL, INK, MUTED, WIDTH, axes_or_new, plain

LARGEST_DOT = 190  # Area in square points


def plot_terms(
    terms: pd.DataFrame, fdr: float = 0.05, n_terms: int = 15, ax: Axes | None = None
) -> Axes:
    """A dot plot of the first rows of ``enrich``'s table, or of ``leading_terms``."""
    shown = terms[terms["overlap"] > 0].head(n_terms)
    ax = axes_or_new(ax, (WIDTH, 1.2 + 0.33 * max(len(shown), 5)))
    rows, largest = np.arange(len(shown)), max(shown["overlap"], default=1)
    evidence = -np.log10(shown["p_value"].clip(lower=1e-300))
    ax.scatter(
        evidence,
        rows,
        s=LARGEST_DOT * shown["overlap"] / largest,
        facecolors=np.where(shown["fdr"] < fdr, CASE, "white"),
        edgecolors=np.where(shown["fdr"] < fdr, CASE, MUTED).tolist(),
        zorder=3,
    )
    for row, x, overlap, size in zip(
        rows, evidence, shown["overlap"], shown["set_size"], strict=True
    ):
        ax.annotate(f"{overlap}/{size}", (x, row), (10, -3), textcoords="offset points", size=8)
    similar = shown.get("similar_terms", [0] * len(shown))
    labels = [_term_label(*pair) for pair in zip(shown["gene_set"], similar, strict=True)]
    ax.set_yticks(rows, labels, fontsize=8.5, linespacing=0.95)
    ax.set(xlim=(0, 1.18 * max(evidence, default=0) or 1), ylim=(max(len(shown), 1) - 0.3, -0.7))
    ax.set_xlabel("−log₁₀ p")
    ax.grid(axis="y")
    handles = [
        Line2D([], [], marker="o", linestyle="", color=CASE, label=f"FDR < {fdr:g}"),
        Line2D([], [], marker="o", linestyle="", color=MUTED, mfc="white", label="Not significant"),
    ]
    ax.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handletextpad=0)
    return ax


def _term_label(name: str, n_similar: int) -> str:
    lines = textwrap.fill(str(name), 56, max_lines=2, placeholder="…")
    return plain(lines) + (f" (+{n_similar})" if n_similar else "")


def plot_gene_scores(scores: pd.DataFrame, n_genes: int = 15, ax: Axes | None = None) -> Axes:
    """The highest ``pmi`` values, each with its counts, or the highest ready-made ``score``."""
    column = "pmi" if "pmi" in scores else "score"
    shown = scores.dropna(subset=column).nlargest(n_genes, column)
    ax = axes_or_new(ax, (WIDTH / 2, 3.8))
    colours = np.where(shown[column] > 0, CONTROL, MUTED)
    bars = ax.barh(range(len(shown)), shown[column], color=list(colours) or None, height=0.65)
    ax.set_yticks(range(len(shown)), [plain(gene) for gene in shown.index], fontsize=8.5)
    if column == "pmi":
        counts = [f"{row.n_both:,} of {row.n_gene:,}" for row in shown.itertuples()]
        ax.bar_label(bars, counts, padding=3, fontsize=8, color=INK)
    if shown.empty:
        ax.text(0.5, 0.5, "No selected gene has one", ha="center", transform=ax.transAxes)
        ax.set_xticks([])
    ax.margins(x=0.3)
    ax.set(ylim=(max(len(shown), 6) - 0.4, -0.6), title="Selected genes with the highest scores")
    ax.set_xlabel("PMI with the disease (bits)" if column == "pmi" else "Score")
    return ax


def plot_matched_null(test: MatchedTest, ax: Axes | None = None) -> Axes:
    """The number of positive genes in matched random sets, and in the selection."""
    ax = axes_or_new(ax, (WIDTH / 2, 3.8))
    values, counts = np.unique(test.null, return_counts=True)
    ax.bar(values, counts / len(test.null), color="#C5CBD3", width=0.9)
    ax.axvline(test.observed, color=CASE)
    top: dict = {"xycoords": ax.get_xaxis_transform(), "textcoords": "offset points", "va": "top"}
    ax.annotate("Selection", (test.observed, 1), (4, -2), color=CASE, rotation=90, **top)
    ax.set_xlim(min(values[0], test.observed) - 1, max(values[-1], test.observed, 3) * 1.08 + 1)
    ax.margins(y=0.25)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Genes with a positive score", ylabel="Share of matched random sets")
    ax.set_title(f"Matched null: p = {test.p_value:.2g}")
    return ax
