"""The samples of a study on their first two principal components."""

from collections.abc import Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.study import Study
from ..stats.overview import Components
from .style import CASE, CONTROL, MUTED, PALETTE, WIDTH, axes_or_new, plain

MOST_LEVELS = 12


def plot_components(
    components: Components,
    factor: pd.Series,
    colors: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Samples coloured by ``factor``: on a gradient if it is numeric, otherwise by level."""
    ax = axes_or_new(ax, (WIDTH * 0.6, 2.9))
    first, second = components.scores.to_numpy().T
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
    ax.set_xlabel(f"PC1 ({components.explained[0]:.0%} of variance)")
    ax.set_ylabel(f"PC2 ({components.explained[1]:.0%})")
    return ax


def components_figure(components: Components, study: Study, factor: pd.Series | None) -> Figure:
    """The samples by class and, beside them, by a batch or covariate."""
    panels = 1 if factor is None else 2
    size = (WIDTH * (0.6 if factor is None else 1), 2.9)
    figure, axes = plt.subplots(1, panels, figsize=size, squeeze=False, layout="constrained")
    classes = study.y.map({1: study.case, 0: study.control}).rename("class")
    plot_components(components, classes, {study.case: CASE, study.control: CONTROL}, axes[0, 0])
    if factor is not None:
        plot_components(components, factor, ax=axes[0, 1])
    return figure
