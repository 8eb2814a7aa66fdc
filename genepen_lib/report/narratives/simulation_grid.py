"""The simulation report's tables, findings and methods."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...data.networks.network import Network
from ...methods import method_label
from ...plot.simulation_grid import SIGNALS
from ...studies.simulation_grid import METRICS, TOP_BY_T

# Fixed before any result is seen, so that their intervals mean what they say.
_FEATURED = ("connected_genepen", "genepen")
_BETWEEN = {
    "binary": "between cases and controls",
    "multiclass": "between one of three classes and the rest",
    "survival": "over two SDs of the log hazard",
    "continuous": "over two SDs of a continuous outcome",
}
_GAINS = {"more": "clearly more", "fewer": "clearly fewer", "unclear": "no clear gap"}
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
        f"{_BETWEEN[settings.get('outcome', 'binary')]}, "
        f"{settings['down_share']:.0%} of them downwards.",
        f"A planted module is split into {modules} separate parts." if modules > 1 else "",
        *(text.format(settings[name]) for name, text in _FLAWS.items() if settings[name]),
    ]
    return " ".join(filter(None, sentences))


def findings(
    summary: pd.DataFrame, gains: pd.DataFrame, size: int, accuracy: str = "AUC"
) -> list[str]:
    """A paragraph for each signal, from ``summarize_runs`` and ``gains_over_t_test`` by signal."""
    paragraphs = [
        f"{SIGNALS[signal]}: "
        + " ".join(_about_signal(rows, gains[gains.signal == signal], size, accuracy))
        for signal, rows in summary.groupby("signal", sort=False)
    ]
    return [
        *paragraphs,
        "These results hold for the simulated truth. They do not show which truth is your data's.",
    ]


def _about_signal(
    summary: pd.DataFrame, gains: pd.DataFrame, size: int, accuracy: str
) -> Iterator[str]:
    means = summary.set_index(summary["method"].map(method_label))
    low, high = means["test_auc"].min(), means["test_auc"].max()
    if means["recall"].isna().all():
        sizes = means["n_selected"]
        yield (
            f"the test {accuracy} lies between {low:.2f} and {high:.2f}, yet the methods select "
            f"{sizes.min():.0f} to {sizes.max():.0f} genes. A gene list alone is no evidence."
        )
        return
    best = means["test_auc"].idxmax()
    yield f"the test {accuracy} ranges from {low:.2f} to {high:.2f}, with {best} highest."
    if gains.empty:
        yield (
            f"{means['f1'].idxmax()}'s genes match the true ones best, with an F1 score of "
            f"{means['f1'].max():.2f} out of 1."
        )
        return
    found = means["recall_at_size"]
    yield f"The top {size} genes by t-test hold {found[[TOP_BY_T]].max():.0%} of the true ones."
    for gain in gains[gains["method"].isin(_FEATURED)].itertuples():
        label = method_label(gain.method)
        yield f"{label}'s {size} hold {found[label]:.0%} ({_GAINS[gain.verdict]})."


def readable_means(summary: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each signal, its table of means under the names that the figures use, and a caption."""
    for signal, rows in summary.groupby("signal", sort=False):
        yield signal, rows.set_index(rows.method.map(method_label))[[*METRICS]], SIGNALS[signal]


def methods(runs: pd.DataFrame, settings: dict[str, Any]) -> str:
    """What was done, for a manuscript."""
    return (
        f"{design(runs, settings)} Noise was Gaussian with unit variance (seed "
        f"{settings['seed']}). Modules grew from a random gene along random edges; those away from "
        "hubs avoided the tenth of genes with most neighbours. Penalised methods were tuned by "
        "5-fold cross-validation within each study, and the classifiers of Hu, Bull & Jiang (2012) "
        f"were given {settings['n_true_genes']} seed genes by t statistic. Accuracy was measured "
        f"on {settings['test_samples']} further samples. Intervals are 95% t intervals over "
        "replicates. The simulation design and Connected GenePEN are genepen's own."
    )
