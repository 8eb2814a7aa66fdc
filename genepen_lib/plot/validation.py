"""A model's results on a second cohort."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from ..studies.validation import Validation
from .style import CASE, CHANCE, CONTROL, MUTED, PALETTE, jitter, panels, plain


def validation_figure(validation: Validation) -> Figure:
    """The ROC curve, each sample's score by its class, and the calibration with 95% intervals."""
    figure, (roc, by_class, calibration) = panels(3, 3.1)
    cohort, row, bins = validation.cohort, validation.summary.iloc[0], validation.calibration
    y, scores = cohort.outcome.values[validation.scored], validation.log_odds[validation.scored]
    roc.plot(*roc_curve(y, scores)[:2], color=PALETTE[0])
    roc.set(xlabel="1 − specificity", ylabel="Sensitivity")
    roc.set_title(f"AUC {row['auc']:.2f} ({row['auc_low']:.2f} to {row['auc_high']:.2f})")

    for place, color in enumerate((CONTROL, CASE)):
        own = scores[y == place]
        by_class.scatter(jitter(place, len(own)), own, 16, color, alpha=0.7, lw=0)
        by_class.hlines(np.median(own), place - 0.3, place + 0.3, color)
    by_class.set_xticks([0, 1], [plain(cohort.control), plain(cohort.case)])
    by_class.set(xlim=(-0.6, 1.6), ylabel="Score", title="Scores by true class")

    calibration.vlines(bins["predicted"], bins["low"], bins["high"], PALETTE[0], linewidth=1)
    calibration.plot(bins["predicted"], bins["observed"], "o-", color=PALETTE[0], markersize=5)
    calibration.set(xlabel="Predicted probability", ylabel="Observed share of cases")
    calibration.set_title("Calibration")
    for ax in roc, calibration:
        ax.plot([0, 1], [0, 1], **CHANCE)
        ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return figure


def cohort_genes_figure(validation: Validation) -> Figure:
    """Genes' means in the two cohorts, and the model's genes' effects, sized by importance."""
    figure, (left, right) = panels(2, 3.5)
    levels, genes = validation.gene_levels, validation.genes.dropna(subset="cohort_effect")
    for in_model, label, color in ((False, "other genes", MUTED), (True, "model", PALETTE[3])):
        rows = levels[levels["in_model"] == in_model]
        left.scatter(rows["training"], rows["cohort"], 7 + 7 * in_model, color, lw=0, label=label)
    centre = levels["training"].mean()
    left.axline((centre, centre), slope=1, color=MUTED, linestyle=":", linewidth=1)
    left.legend(loc="upper left")

    sizes = 8 + 90 * genes["importance"] / genes["importance"].max()
    right.scatter("training_effect", "cohort_effect", sizes, PALETTE[3], alpha=0.7, data=genes)
    for line in (right.axhline, right.axvline):
        line(0, color=MUTED, linewidth=0.8)
    for ax, title in (left, "Mean expression"), (right, "Case − control, in SDs"):
        ax.set(xlabel="In training", ylabel="In the second cohort", title=title)
    return figure
