"""Held-out predictions, drawn as each outcome's readers expect."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import roc_curve

from ..stats.calibration import calibration_bins
from ..stats.metrics import AUC
from ..stats.predictions import Performance
from .style import CASE, CHANCE, CONTROL, INK, PALETTE, WIDTH, axes_or_new, jitter, panels, plain


def performance_figure(performance: Performance) -> Figure:
    """ROC and calibration curves; Kaplan–Meier curves; predicted against observed; or the
    confusion matrix with each class's AUC."""
    draw: dict[str, Any] = {
        "binary": _two_classes,
        "survival": lambda it: kaplan_meier(it).figure,
        "continuous": _predicted_and_observed,
        "multiclass": _several_classes,
    }
    return draw[performance.outcome.kind](performance)


def kaplan_meier(performance: Performance, ax: Axes | None = None) -> Axes:
    """The risk groups' survival with 95% bands and censoring ticks, over the numbers at risk."""
    ax, curves = axes_or_new(ax, (WIDTH * 0.8, 4.2)), performance.survival_curves
    last = curves["time"].max()
    ticks = np.array([it for it in MaxNLocator(7).tick_values(0, last) if 0 <= it <= last])
    colours = dict(zip(performance.outcome.names, (CONTROL, CASE), strict=True))

    def below(text: object, x: float, line: float, coordinates: str = "data", **look: Any) -> None:
        place: dict[str, Any] = {
            "xycoords": (coordinates, "axes fraction"),
            "textcoords": "offset points",
        }
        shift = -8 * (coordinates != "data"), -50 - 14 * line
        ax.annotate(str(text), (x, 0), shift, size=9, annotation_clip=False, **place | look)

    below("At risk", 0, 0, "axes fraction", ha="right", color=INK)
    for line, (name, curve) in enumerate(curves.groupby("group", sort=False), start=1):
        colour, times, survival = colours[name], curve["time"], curve["survival"]
        ax.step(times, survival, where="post", color=colour, label=name.capitalize())
        low, high = _band(curve)
        ax.fill_between(times, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        ax.plot("time", "survival", "|", data=curve[curve["censored"]], color=colour, label="")
        below(name.capitalize(), 0, line, "axes fraction", ha="right", color=colour)
        counts = np.append(curve["at_risk"], 0)[np.searchsorted(times, ticks)]
        for tick, count in zip(ticks, counts, strict=True):
            below(count, tick, line, ha="center", color=colour)
    ax.set(xlim=(-0.03 * last, 1.03 * last), ylim=(0, 1.03), xticks=ticks)
    ax.set(xlabel="Time", ylabel="Share without an event")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    ax.grid(axis="y")
    return ax


def _band(curve: pd.DataFrame) -> list[pd.Series]:
    """Greenwood's error, on the log(−log) scale."""
    survival = curve["survival"].clip(1e-9, 1 - 1e-9)
    spread = (1.96 * curve["se"] / (survival * -np.log(survival))).clip(upper=30)
    return [survival ** np.exp(side * spread) for side in (1, -1)]


def _two_classes(performance: Performance) -> Figure:
    figure, (roc, by_class, calibration) = panels(3, 3.1)
    outcome, scores = performance.outcome, performance.scores
    y, bins = outcome.values, calibration_bins(outcome, scores)
    roc.plot(*roc_curve(y, scores)[:2], color=PALETTE[0])
    roc.set(xlabel="1 − specificity", ylabel="Sensitivity")
    value = AUC.score(outcome, scores)[0]
    low, high = AUC.interval(outcome, value, performance.inflation)
    roc.set_title(f"AUC {value:.2f} ({low:.2f} to {high:.2f})")

    for place, color in enumerate((CONTROL, CASE)):
        own = scores[y == place]
        by_class.scatter(jitter(place, len(own)), own, 16, color, alpha=0.7, lw=0)
        by_class.hlines(np.median(own), place - 0.3, place + 0.3, color)
    by_class.set_xticks(
        [0, 1], [plain(textwrap.fill(name, 13, max_lines=3)) for name in outcome.names]
    )
    by_class.set(xlim=(-0.6, 1.6), ylabel="Score", title="Scores by true class")

    calibration.vlines(bins["predicted"], bins["low"], bins["high"], PALETTE[0], linewidth=1)
    calibration.plot(bins["predicted"], bins["observed"], "o-", color=PALETTE[0], markersize=5)
    calibration.set(xlabel="Predicted probability", ylabel="Observed share of cases")
    calibration.set_title("Calibration")
    for ax in roc, calibration:
        ax.plot([0, 1], [0, 1], **CHANCE)
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return figure


def _predicted_and_observed(performance: Performance) -> Figure:
    figure, (ax,) = panels(1, 4.2, WIDTH * 0.55)
    outcome, values = performance.outcome, np.c_[performance.outcome.values, performance.scores]
    is_within = len(outcome.stratum_rows) > 1
    values = outcome.centred(values) if is_within else values
    ax.scatter(*values.T, 20 if len(values) <= 300 else 7, PALETTE[0], alpha=0.65, lw=0)
    ends = [values.min(), values.max()]
    ax.plot(ends, ends, **CHANCE)
    unit = ", from the cohort's mean" * is_within
    ax.set(xlabel=f"Observed{unit}", ylabel=f"Predicted{unit}")
    ax.set_title(f"R² = {performance.measures['value']['r2']:z.2f}")
    return figure


def _several_classes(performance: Performance) -> Figure:
    counts, measures = performance.confusion, performance.measures
    places, names = np.arange(len(counts)), [plain(name) for name in counts.index]
    figure, (matrix, aucs) = panels(2, 2.3 + 0.42 * len(counts), width_ratios=[3, 2], sharey=True)
    shares = counts.div(counts.sum(axis="columns").clip(lower=1), axis="index").to_numpy()
    matrix.pcolormesh(places, places, shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else INK
        matrix.text(column, row, str(count), ha="center", va="center", color=colour)
    matrix.set_xticks(places, names, rotation=30, ha="right", rotation_mode="anchor")
    matrix.set_yticks(places, names)
    matrix.set(xlabel="Most probable class", ylabel="True class", title="Samples")
    matrix.invert_yaxis()
    matrix.spines[:].set_visible(False)

    rows = measures.reindex("auc_" + counts.index)
    aucs.hlines(places, rows["low"], rows["high"], PALETTE[0])
    aucs.plot(rows["value"], places, "o", color=PALETTE[0])
    aucs.axvline(0.5, **CHANCE)
    aucs.set(xlabel=AUC.axis_label, title="Each class against the rest")
    aucs.set_xlim(right=1.02)
    aucs.spines["left"].set_visible(False)
    aucs.grid(axis="x")
    for ax in matrix, aucs:
        ax.tick_params(axis="y", length=0)
    return figure
