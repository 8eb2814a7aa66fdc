"""A model's results on a second cohort."""

from matplotlib.figure import Figure

from ..studies.validation import Validation
from .performance import performance_figure
from .style import MUTED, PALETTE, panels


def validation_figure(validation: Validation) -> Figure:
    """The ``performance_figure`` of the cohort's scored samples."""
    return performance_figure(validation.performance)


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
    for ax, title in (left, "Mean expression"), (right, "Effect, in SDs"):
        ax.set(xlabel="In training", ylabel="In the second cohort", title=title)
    return figure
