"""The volcano plot, with a selection of genes marked."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from .style import DOWN, INK, MUTED, UP, WIDTH, axes_or_new, plain


def plot_volcano(
    table: pd.DataFrame,
    selected: pd.Index,
    fdr: float = 0.05,
    n_labels: int = 20,
    ax: Axes | None = None,
) -> Axes:
    """Plot a ``differential_expression`` table, and name the strongest ``selected`` genes."""
    ax = axes_or_new(ax, (WIDTH * 0.85, 4.8))
    height = -np.log10(table["p_value"].clip(lower=1e-300))
    points = pd.DataFrame({"x": table["log_fold_change"], "y": height}).dropna()
    marked = points[points.index.isin(selected)]
    ax.scatter(points["x"], points["y"], s=6, color="#C5CBD3", linewidths=0, label="Other genes")
    for side, colour, label in ((marked["x"] >= 0, UP, "up"), (marked["x"] < 0, DOWN, "down")):
        ax.scatter(
            marked["x"][side],
            marked["y"][side],
            s=26,
            color=colour,
            edgecolors="white",
            linewidths=0.5,
            label=f"Selected, {label} ({side.sum()})",
        )
    if (significant := table["fdr"] < fdr).any():
        level = height[significant].min()
        ax.axhline(level, color=MUTED, linestyle="--", linewidth=0.8, label=f"FDR {fdr:g}")
    reach = 1.25 * points["x"].abs().max() or 1
    ax.set(xlim=(-reach, reach), ylim=(0, 1.08 * points["y"].max() or 1))
    ax.set(xlabel="Log fold change, cases against controls", ylabel="−log₁₀ p")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, handletextpad=0.3)
    _label_points(ax, marked, n_labels)
    return ax


def _label_points(ax: Axes, points: pd.DataFrame, n_labels: int) -> None:
    """Name the highest points, each on the first side that is free. A crowded one stays bare."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    radius = 2.5 * ax.figure.dpi / 72
    taken = [Bbox([xy - radius, xy + radius]) for xy in ax.transData.transform(points)]
    for gene, x, y in points.nlargest(n_labels, "y").itertuples():
        outward = 1 if x >= 0 else -1
        for across, up in ((outward, 0), (-outward, 0), (outward, 1), (0, 1.5), (outward, -1)):
            label = ax.annotate(
                plain(gene),
                (x, y),
                (4.5 * across, 5.5 * up),
                textcoords="offset points",
                ha={1: "left", 0: "center", -1: "right"}[int(across)],
                va="center",
                fontsize=7.5,
                color=INK,
            )
            box = label.get_window_extent()
            if not box.count_overlaps(taken):
                taken.append(box)
                break
            label.remove()
