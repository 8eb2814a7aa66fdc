"""The simulation report's tables, findings and methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...data.networks.network import Network
from ...methods import method_label
from ...plot.simulation import SIGNALS
from ...studies.simulation_grid import METRICS, TOP_BY_T, interval_columns, summarize_runs
from ..page.report import Report

# Fixed before any result is seen, so that their intervals mean what they say.
_FEATURED = ("connected_genepen", "genepen")
_FLAWS = {
    "neighbour_noise": "{:.0%} of each gene's noise is pooled with its neighbours.",
    "coexpression": "Genes in connected patches share {:.0%} of their noise.",
    "missing_edges": "{:.0%} of the true edges are hidden from the methods.",
    "false_edges": "False edges amount to {:.0%} of the true ones.",
}


def design(runs: pd.DataFrame, settings: dict[str, Any]) -> str:
    """What was simulated. ``settings`` are those that the grid held fixed."""
    network, modules = settings["network"], settings["n_modules"]
    if isinstance(network, Network):
        where = f"your network of {len(network.genes):,} genes and {network.n_edges:,} edges"
    else:
        where = f"a random {network.replace('_', '-')} network of {settings['n_genes']:,} genes"
    effects, sizes = (
        " or ".join(f"{value:g}" for value in runs[column].unique())
        for column in ("effect", "n_samples")
    )
    sentences = [
        f"Studies of {sizes} samples were simulated on {where}, "
        f"{runs['replicate'].nunique()} for each combination of settings.",
        f"Where there is a signal, {settings['n_true_genes']} true genes differ by {effects} SD "
        f"between cases and controls, {settings['down_share']:.0%} of them downwards.",
        f"A planted module is split into {modules} separate parts." if modules > 1 else "",
        *(text.format(settings[name]) for name, text in _FLAWS.items() if settings[name]),
    ]
    return " ".join(filter(None, sentences))


def findings(runs: pd.DataFrame, size: int) -> list[str]:
    """A paragraph for each signal, averaged over effects and numbers of samples."""
    paragraphs = [
        f"{SIGNALS[signal]}: " + " ".join(_about_signal(rows, size))
        for signal, rows in runs.groupby("signal", sort=False)
    ]
    return [
        *paragraphs,
        "These results hold for the simulated truth. They do not show which truth is your data's.",
    ]


def _about_signal(runs: pd.DataFrame, size: int) -> Iterator[str]:
    means = summarize_runs(runs).set_index("method")
    low, high = means["test_auc"].min(), means["test_auc"].max()
    if means["recall"].isna().all():
        sizes = means["n_selected"]
        yield (
            f"test AUCs lie between {low:.2f} and {high:.2f}, yet the methods select "
            f"{sizes.min():.0f} to {sizes.max():.0f} genes. A gene list alone is no evidence."
        )
        return
    best = method_label(means["test_auc"].idxmax())
    yield f"test AUCs range from {low:.2f} to {high:.2f}, with {best} highest."
    found = means["recall_at_size"].dropna()
    if TOP_BY_T not in found:
        yield f"The best F1 is {means['f1'].max():.2f} ({method_label(means['f1'].idxmax())})."
        return
    yield f"The top {size} genes by t-test hold {found[TOP_BY_T]:.0%} of the true ones."
    gains = summarize_runs(runs, versus=TOP_BY_T).set_index("method")
    for method in found.index.intersection(_FEATURED):
        least, most = gains.loc[method, list(interval_columns("recall_at_size"))]
        verdict = "clearly more" if least > 0 else "clearly fewer" if most < 0 else "no clear gap"
        yield f"{method_label(method)}'s {size} hold {found[method]:.0%} ({verdict})."


def show_means(report: Report, summary: pd.DataFrame) -> None:
    """A table of means for each signal, under the names that the figures use."""
    for signal, rows in summary.groupby("signal", sort=False):
        means = rows.set_index(rows["method"].map(method_label))[list(METRICS)]
        report.table(f"means_{signal}", means, f"{SIGNALS[signal]}.", rows=None)


def methods_paragraph(runs: pd.DataFrame, settings: dict[str, Any]) -> str:
    """What was done, for a manuscript."""
    return (
        f"{design(runs, settings)} Noise was Gaussian with unit variance (seed "
        f"{settings['seed']}). Modules grew from a random gene along random edges; those away from "
        "hubs avoided the tenth of genes with most neighbours. Penalised methods were tuned by "
        "5-fold cross-validation within each study, and the classifiers of Hu, Bull & Jiang (2012) "
        f"were given {settings['n_true_genes']} seed genes by t statistic. AUC was measured on "
        f"{settings['test_samples']} further samples. Intervals are 95% t intervals over "
        "replicates. The simulation design and Connected GenePEN are genepen's own."
    )
