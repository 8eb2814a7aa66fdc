"""A model's results on a second cohort."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from ..studies.validation import Validation
from .style import CASE, CONTROL, MUTED, PALETTE, WIDTH, axes_or_new, plain


def plot_roc(validation: Validation, ax: Axes | None = None) -> Axes:
    """The ROC curve, with the AUC and its interval in the title."""
    ax, rows, row = axes_or_new(ax), validation.scored, validation.summary.iloc[0]
    curve = roc_curve(validation.cohort.y.iloc[rows], validation.samples["score"].iloc[rows])
    ax.plot(*curve[:2], color=PALETTE[0])
    ax.set_title(f"AUC {row['auc']:.2f} ({row['auc_low']:.2f} to {row['auc_high']:.2f})")
    return _unit_square(ax, "1 − specificity", "Sensitivity")


def plot_scores(validation: Validation, ax: Axes | None = None) -> Axes:
    """Every sample's score, by its true class, with each class's median."""
    ax, cohort, rng = axes_or_new(ax), validation.cohort, np.random.default_rng(0)
    for place, color in enumerate((CONTROL, CASE)):
        scores = validation.samples["score"][cohort.y.to_numpy() == place].dropna()
        ax.scatter(place + rng.uniform(-0.2, 0.2, len(scores)), scores, 16, color, alpha=0.7, lw=0)
        ax.hlines(scores.median(), place - 0.3, place + 0.3, color)
    ax.set_xticks([0, 1], [plain(cohort.control), plain(cohort.case)])
    ax.set(xlim=(-0.6, 1.6), ylabel="Score", title="Scores by true class")
    return ax


def plot_calibration(validation: Validation, ax: Axes | None = None) -> Axes:
    """The observed share of cases against the predicted, with 95% intervals."""
    ax, bins = axes_or_new(ax), validation.calibration
    ax.vlines(bins["predicted"], bins["low"], bins["high"], PALETTE[0], linewidth=1)
    ax.plot(bins["predicted"], bins["observed"], "o-", color=PALETTE[0], markersize=5)
    ax.set_title("Calibration")
    return _unit_square(ax, "Predicted probability", "Observed share of cases")


def plot_gene_levels(validation: Validation, ax: Axes | None = None) -> Axes:
    """Genes' means in the two cohorts; one platform and scale puts them on the diagonal."""
    ax, levels = axes_or_new(ax), validation.gene_levels
    for in_model, label, color in ((False, "other genes", MUTED), (True, "model", PALETTE[3])):
        rows = levels[levels["in_model"] == in_model]
        ax.scatter(rows["training"], rows["cohort"], 7 + 7 * in_model, color, lw=0, label=label)
    centre = levels["training"].mean()
    ax.axline((centre, centre), slope=1, color=MUTED, linestyle=":", linewidth=1)
    ax.set(xlabel="In training", ylabel="In the second cohort", title="Mean expression")
    ax.legend(loc="upper left")
    return ax


def plot_gene_effects(validation: Validation, ax: Axes | None = None) -> Axes:
    """The model's genes' case − control differences in the two cohorts, sized by importance."""
    ax, genes = axes_or_new(ax), validation.genes.dropna(subset="cohort_effect")
    sizes = 8 + 90 * genes["importance"] / genes["importance"].max()
    ax.scatter(genes["training_effect"], genes["cohort_effect"], sizes, PALETTE[3], alpha=0.7, lw=0)
    for line in (ax.axhline, ax.axvline):
        line(0, color=MUTED, linewidth=0.8)
    ax.set(xlabel="In training", ylabel="In the second cohort", title="Case − control, in SDs")
    return ax


def performance_figure(validation: Validation) -> Figure:
    """The ROC curve, the scores and the calibration."""
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 3.1), layout="constrained")
    for plot, ax in zip((plot_roc, plot_scores, plot_calibration), axes, strict=True):
        plot(validation, ax)
    return figure


def genes_figure(validation: Validation) -> Figure:
    """Genes' levels and effects in the two cohorts."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.5), layout="constrained")
    plot_gene_levels(validation, axes[0])
    plot_gene_effects(validation, axes[1])
    return figure


def _unit_square(ax: Axes, xlabel: str, ylabel: str) -> Axes:
    ax.plot([0, 1], [0, 1], ":", color=MUTED, linewidth=1, zorder=0)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=xlabel, ylabel=ylabel)
    return ax
