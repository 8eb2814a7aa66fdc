"""Figures of differential genes and of enriched gene sets."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from ..wording import EFFECT_LABELS, effect_column
from .style import CASE, DOWN, INK, MUTED, UP, WIDTH, axes_or_new, plain

LARGEST_DOT = 190  # Area in square points


def enriched_terms(
    terms: pd.DataFrame, fdr: float = 0.05, n_terms: int = 15, ax: Axes | None = None
) -> Axes:
    """A dot plot of the first rows of ``enrich``'s table, or of a report's leading terms."""
    shown = terms[terms["overlap"] > 0].head(n_terms)
    ax = axes_or_new(ax, (WIDTH, 1.2 + 0.33 * max(len(shown), 5)))
    evidence, labels = -np.log10(shown["p_value"].clip(lower=1e-300)), []
    for row, (x, term) in enumerate(zip(evidence, shown.itertuples(), strict=True)):
        area = LARGEST_DOT * term.overlap / shown["overlap"].max()
        face, edge = (CASE, CASE) if term.fdr < fdr else ("white", MUTED)
        ax.scatter(x, row, area, face, edgecolors=edge, zorder=3)
        counts = f"{term.overlap}/{term.set_size}"
        ax.annotate(counts, (x, row), (10, -3), textcoords="offset points", size=8)
        name = plain(textwrap.fill(str(term.gene_set), 56, max_lines=2, placeholder="…"))
        labels.append(name + (f" (+{n})" if (n := getattr(term, "similar_terms", 0)) else ""))
    ax.set_yticks(range(len(shown)), labels, fontsize=8.5, linespacing=0.95)
    ax.set(xlim=(0, 1.18 * max(evidence, default=0) or 1), ylim=(max(len(shown), 1) - 0.3, -0.7))
    ax.set_xlabel("−log₁₀ p")
    ax.grid(axis="y")
    ax.plot([], "o", color=CASE, label=f"FDR < {fdr:g}")
    ax.plot([], "o", color=MUTED, mfc="white", label="Not significant")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handletextpad=0)
    return ax


def volcano(
    table: pd.DataFrame,
    selected: pd.Index,
    fdr: float = 0.05,
    n_labels: int = 20,
    ax: Axes | None = None,
) -> Axes:
    """Plot a ``differential_expression`` table, and name the strongest ``selected`` genes."""
    ax = axes_or_new(ax, (WIDTH * 0.85, 4.8))
    effect = effect_column(table)
    height = -np.log10(table["p_value"].clip(lower=1e-300))
    points = pd.DataFrame({"x": table[effect], "y": height}).dropna()
    marked = points[points.index.isin(selected)]
    ax.scatter(points["x"], points["y"], s=6, color="#C5CBD3", linewidths=0, label="Other genes")
    for rule, colour, label in (("x >= 0", UP, "up"), ("x < 0", DOWN, "down")):
        side = marked.query(rule)
        dots: dict = {"color": colour, "edgecolors": "white", "linewidths": 0.5}
        ax.scatter("x", "y", 26, data=side, label=f"Selected, {label} ({len(side)})", **dots)
    if (significant := table["fdr"] < fdr).any():
        level = height[significant].min()
        ax.axhline(level, color=MUTED, linestyle="--", linewidth=0.8, label=f"FDR {fdr:g}")
    reach = 1.25 * points["x"].abs().max() or 1
    ax.set(xlim=(-reach, reach), ylim=(0, 1.08 * points["y"].max() or 1))
    ax.set(xlabel=EFFECT_LABELS[effect].capitalize().replace(" sd", " SD"), ylabel="−log₁₀ p")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, handletextpad=0.3)
    _label_points(ax, marked, n_labels)
    return ax


def _label_points(ax: Axes, points: pd.DataFrame, n_labels: int) -> None:
    """Name the highest points, each on the first side that is free. A crowded one stays bare."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    radius = 2.5 * ax.figure.dpi / 72
    taken = [
        Bbox([xy - radius, xy + radius]).padded(radius / 2, 0)
        for xy in ax.transData.transform(points)
    ]
    for gene, x, y in points.nlargest(n_labels, "y").itertuples():
        outward = 1 if x >= 0 else -1
        for across, up in ((outward, 0), (-outward, 0), (outward, 1), (0, 1.5), (outward, -1)):
            label = ax.annotate(
                plain(gene),
                (x, y),
                (5 * across, 5.5 * up),
                textcoords="offset points",
                ha={1: "left", 0: "center", -1: "right"}[int(across)],
                va="center",
                fontsize=7.5,
                color=INK,
                bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3},
            )
            box = label.get_window_extent()
            if not box.count_overlaps(taken) and ax.bbox.contains(*box.max):
                # With a gap, which also allows for a browser's wider font
                taken.append(box.expanded(1.15, 1).padded(2 * radius, radius / 2))
                break
            label.remove()
