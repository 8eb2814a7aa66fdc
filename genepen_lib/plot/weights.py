"""A model's weights, and a path's."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..models.penalized.path import RegularizationPath
from ..wording import counted
from . import style
from .style import DOWN, MUTED, PALETTE, UP, plain

MOST_BARS = 40
MOST_LINES = 300


def weight_bars(weights: pd.Series, ax: Axes | None = None) -> Axes:
    """The largest of a model's ``weights_``."""
    shown = weights.loc[weights.abs().nlargest(MOST_BARS).index].sort_values(ascending=False)
    ax = style.axes_or_new(ax, (5.5, 1.1 + 0.19 * max(len(shown), 4)))
    ax.barh(range(len(shown)), shown, color=np.where(shown > 0, UP, DOWN))
    names = [f"{it[1]} ({it[0]})" if isinstance(it, tuple) else it for it in shown.index]
    ax.set_yticks(range(len(shown)), map(plain, names), fontsize=8.5)
    ax.axvline(0, color=MUTED, linewidth=0.8)
    cut = f"The {len(shown)} largest of " * (len(shown) < len(weights))
    ax.set(ylim=(len(shown), -1), xlabel="Score per unit of expression")
    ax.set_title(cut + counted(len(weights), "weight"))
    return ax


def weight_paths(path: RegularizationPath, ax: Axes | None = None) -> Axes:
    """Each gene's weight as the penalty weakens. The genes that reach the largest are named."""
    ax, coefs = style.axes_or_new(ax, (7.5, 4)), path.sparse_coefs
    sizes = abs(coefs).max(axis=0).toarray().ravel()
    drawn = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), MOST_LINES)]
    lines = coefs[:, drawn].toarray()
    ax.plot(path.alphas, lines[:, len(PALETTE) :], color=MUTED, linewidth=0.6, alpha=0.5)
    for gene, line, colour in zip(path.genes[drawn], lines.T, PALETTE, strict=False):
        ax.plot(path.alphas, line, color=colour, label=plain(gene))
    ax.set(xscale="log", xlabel="Penalty α", ylabel="Score per unit of expression")
    ax.invert_xaxis()
    if len(drawn):
        ax.legend(loc="center left", bbox_to_anchor=(1.01, 0.5))
    return ax
