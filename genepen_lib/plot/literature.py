"""The figure of one source of literature scores."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..studies.literature import Evidence
from .style import CASE, CONTROL, INK, MUTED, panels, plain


def literature_figure(evidence: Evidence, genes: pd.Index, n_genes: int = 15) -> Figure:
    """The highest scores among the selected ``genes``, and the matched null if there is one."""
    figure, (left, right) = panels(2, 3.8)
    column = "pmi" if "pmi" in evidence.scores else "score"
    shown = evidence.ranked(genes).dropna(subset=column).head(n_genes)
    colours = list(np.where(shown[column] > 0, CONTROL, MUTED))
    bars = left.barh(range(len(shown)), shown[column], color=colours or None, height=0.65)
    left.set_yticks(range(len(shown)), map(plain, shown.index), fontsize=8.5)
    if column == "pmi":
        counts = [f"{row.n_both:,} of {row.n_gene:,}" for row in shown.itertuples()]
        left.bar_label(bars, counts, padding=3, fontsize=8, color=INK)
    left.margins(x=0.3)
    left.set(ylim=(max(len(shown), 6) - 0.4, -0.6), title="Selected genes with the highest scores")
    left.set_xlabel("PMI with the disease (bits)" if column == "pmi" else "Score")
    if (test := evidence.matched) is None:
        right.remove()
        return figure
    values, draws = np.unique(test.null, return_counts=True)
    right.bar(values, draws / len(test.null), color="#C5CBD3", width=0.9)
    right.axvline(test.observed, color=CASE)
    top = {"xycoords": right.get_xaxis_transform(), "textcoords": "offset points", "va": "top"}
    right.annotate("Selection", (test.observed, 1), (4, -2), color=CASE, rotation=90, **top)
    right.set_xlim(min(values[0], test.observed) - 1, max(values[-1], test.observed, 3) * 1.08 + 1)
    right.margins(y=0.25)
    right.locator_params(axis="x", integer=True)
    right.set(xlabel="Genes with a positive score", ylabel="Share of matched random sets")
    right.set_title(f"Matched null: p = {test.p_value:.2g}")
    return figure
