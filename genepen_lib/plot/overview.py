"""The samples of a study on their first two principal components."""

from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..stats.overview import Overview
from .style import CASE, CONTROL, MUTED, PALETTE, WIDTH, panels, plain

MOST_LEVELS = 12


def overview_figure(overview: Overview) -> Figure:
    """The samples by outcome and, beside them, by the batch or covariate that is least balanced."""
    study, p_values = overview.study, overview.associations["p_value"]
    figure, axes = panels(2, 2.9) if len(p_values) else panels(1, 2.9, WIDTH * 0.6)
    outcome = study.outcome
    shown, colours = pd.Series(outcome.labels, name="class"), {}
    if outcome.kind == "binary":
        colours = {study.case: CASE, study.control: CONTROL}
    elif outcome.kind == "survival":
        colours = {"censored": CONTROL, "event": CASE}
        shown = pd.Series(outcome.codes, name="outcome").map(dict(enumerate(colours)))
    elif outcome.kind == "continuous":
        shown.name = study.y.name or "outcome"
    _samples(axes[0], overview, shown, colours)
    if len(p_values):
        _samples(axes[1], overview, pd.DataFrame(study.factors)[p_values.fillna(1).idxmin()], {})
    return figure


def _samples(ax: Axes, overview: Overview, factor: pd.Series, colors: dict[str, str]) -> None:
    """Coloured on a gradient if ``factor`` is numeric, otherwise by level."""
    first, second = overview.scores.to_numpy().T
    size = 26 if len(factor) <= 200 else 9
    dots: dict = {"s": size, "alpha": 0.85, "linewidths": 0.4, "edgecolors": "white"}
    if pd.api.types.is_numeric_dtype(factor):
        drawn = ax.scatter(first, second, c=factor.to_numpy(float, na_value=float("nan")), **dots)
        ax.figure.colorbar(drawn, ax=ax, label=plain(factor.name))
    else:
        levels = factor.astype(str).where(factor.notna(), "unknown")
        common = levels.value_counts().index[:MOST_LEVELS]
        levels = levels.where(levels.isin(common), "others")
        colors = colors or dict(zip(sorted(common), cycle(PALETTE[2:] + PALETTE[:2])))
        names = sorted(set(levels))
        handles = []
        for name, marker in zip(names, cycle("o^sDv")):
            here, color = (levels == name).to_numpy(), colors.get(name, MUTED)
            handles.append(ax.scatter(first[here], second[here], c=color, marker=marker, **dots))
        labels = [plain(name if len(name) <= 24 else f"{name[:23]}…") for name in names]
        ax.legend(
            handles, labels, title=plain(factor.name), loc="upper left", bbox_to_anchor=(1, 1)
        )
    ax.set_xlabel(f"PC1 ({overview.explained[0]:.0%} of variance)")
    ax.set_ylabel(f"PC2 ({overview.explained[1]:.0%})")
