"""Did the network help? Connected GenePEN against itself without the real wiring."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..data.study import Study
from ..errors import InputError
from ..methods import CONNECTED
from ..models.base import Floats
from ..models.resampling import Resampling
from ..parallel import jobs_for, run_tasks
from ..solvers.rewiring import rewire
from ..stats.error_rates import CROSS_VALIDATED
from ..stats.meta_analysis import AcrossCohorts
from ..stats.metrics import ACCURACIES, Accuracy
from ..stats.separation import separation, separation_gain
from .refits import Refits
from .signature import Signature

Verdict = Literal["helped", "hurt", "no_signal", "too_few_rewirings", "as_rewired", "as_no_network"]
LEVEL = 0.05
LEAST_REWIRINGS = 19  # With fewer, no p-value can reach LEVEL.
_FITS_PER_TASK = 10  # A task carries the whole study to its worker.


@dataclass(frozen=True, eq=False, repr=False)
class NetworkNulls:
    """What ``did_network_help`` found.

    Attributes
    ----------
    fits : a row per cross-validated model: its ``kind``, held-out ``separation`` and ``auc``.
        For other outcomes, the ``metric`` takes the place of the AUC, here and below.
        The kinds are real, no_network, rewired, random_genes and permuted_labels.
    summary : by ``kind``, the means of those; the real network's ``gain`` in separation, with its
        90% interval; ``auc_gain``; how many fits were ``as_good``; and a one-sided ``p_value``.
    auc_interval, no_network_auc_interval : the AUC's 95% interval with the network, and without.
    metric, method, n_genes, n_folds : as run.
    by_cohort : whether the folds were cohorts.
    """

    fits: pd.DataFrame
    summary: pd.DataFrame
    auc_interval: tuple[float, float]
    no_network_auc_interval: tuple[float, float]
    metric: Accuracy
    method: str
    n_genes: int
    n_folds: int
    by_cohort: bool = False

    @property
    def verdict(self) -> Verdict:
        """``"hurt"``, ``"helped"``, or the first condition of the latter that fails."""
        chance = self.metric.by_chance
        if self.summary["gain_high"]["no_network"] < 0 and self.no_network_auc_interval[0] > chance:
            return "hurt"
        if self.auc_interval[0] <= chance:
            return "no_signal"
        if self.summary["n_fits"].get("rewired", 0) < LEAST_REWIRINGS:
            return "too_few_rewirings"
        p_values = self.summary["p_value"]
        if p_values["rewired"] > LEVEL:
            return "as_rewired"
        return "helped" if p_values["no_network"] <= LEVEL else "as_no_network"

    @property
    def helped(self) -> bool:
        """Whether the verdict is ``"helped"``."""
        return self.verdict == "helped"

    @property
    def beats_random_genes(self) -> bool:
        """Whether the chosen genes clearly separate the classes better than random ones."""
        return bool(self.summary["p_value"].get("random_genes", 1) <= LEVEL)

    def __repr__(self) -> str:
        return f"NetworkNulls(verdict={self.verdict!r})\n{self.summary.round(3).to_string()}"


def did_network_help(
    study: Study,
    n_genes: int | None = None,
    *,
    signature: Signature | None = None,
    rewirings: int = 99,
    random_sets: int = 200,
    permutations: int = 0,
    folds: Any = 5,
    seed: int = 0,
    n_jobs: int | None = None,
) -> NetworkNulls:
    """Test whether ``n_genes`` genes chosen on the real network separate held-out samples better.

    The ``signature``'s method is cross-validated at its size or, without one, ``ConnectedGenePEN``
    at 50 genes: with the real network, with none, and with ``rewirings`` degree-preserving random
    ones. The network helped if the model predicts better than chance and beats both rivals at
    p ≤ 0.05. It hurt if the model without it predicts, and wins by the same test. ``random_sets``
    of genes and ``permutations`` of the labels give context, and do not enter the verdict.
    With ``folds="cohorts"``, each cohort of a combined study is left out in turn.
    """
    settings: dict[str, Any] = {}
    if signature is not None:
        settings = {
            "method": signature.method,
            "class_weight": signature.settings.get("class_weight"),
        }
        if signature.method == CONNECTED:
            fitted = signature.model.record.settings
            settings |= {
                "alpha": fitted["alpha"],
                "calibration_factor": fitted.get("calibration_factor") or 1,
            }
    if n_genes is None:
        n_genes = 50 if signature is None else len(signature.genes)
    if n_genes < 1 or min(rewirings, random_sets, permutations) < 0:
        raise InputError(
            "n_genes must be 1 or more, and rewirings, random_sets and permutations 0 or more."
        )
    refit: Callable[..., Refits] = partial(Refits, n_genes=n_genes, **settings)
    refits = refit(study, resampling=Resampling.of(study.outcome, folds, seed=seed).checked())
    streams = np.random.SeedSequence(seed).spawn(3)
    rewired, random_genes = streams[0].spawn(rewirings), streams[1].spawn(random_sets)
    n_bytes = 60 * refits.adjacency.nnz + 300 * study.X.shape[1]  # Of a fit on a rewired network
    draw = partial(run_tasks, n_jobs=jobs_for(n_bytes, n_jobs), per_task=_FITS_PER_TASK)
    scores = {
        "real": [refits.on_network(refits.adjacency)],
        "no_network": [refits.on_network(None)],
        "rewired": draw(partial(_on_rewired, refits), rewired, "Rewired networks"),
        "random_genes": draw(partial(_on_random_genes, refits), random_genes, "Random genes"),
    }
    folds = folds if isinstance(folds, str) else refits.resampling.n_folds
    shuffled = partial(_on_permuted_labels, study, refit, folds)
    n_jobs = jobs_for(8 * study.X.size, n_jobs)
    permuted = run_tasks(shuffled, streams[2].spawn(permutations), "Permuted labels", n_jobs)
    return compare_refits(refits, scores, *permuted)


def compare_refits(
    refits: Refits, by_kind: Mapping[str, list[Floats]], *permuted: pd.DataFrame
) -> NetworkNulls:
    """Score the held-out scores of each kind of fit, and test the real one against the others.

    A p-value is the larger of two: the real fit's rank among the random ones, and a paired test
    over patients. The rank alone is too bold when neighbours are co-expressed, because rewired
    networks then resemble each other more than they do the real one.
    """
    resampling, outcome = refits.resampling, refits.resampling.outcome
    metric = ACCURACIES[outcome.kind]
    scores = {kind: np.stack(fits, axis=1) for kind, fits in by_kind.items() if fits}
    tables = [_score(kind, resampling, values) for kind, values in scores.items()]
    fits = pd.concat([*tables, *permuted], ignore_index=True)
    real = fits[fits["kind"] == "real"].iloc[0]
    rows = {}
    for kind, rivals in fits.groupby("kind", sort=False):
        row = {"n_fits": len(rivals), **rivals[["separation", metric.name]].mean()}
        if kind != "real":
            row["gain"] = real["separation"] - row["separation"]
            row[f"{metric.name}_gain"] = real[metric.name] - row[metric.name]
            row["as_good"] = (rivals["separation"] >= real["separation"] - 1e-9).sum()
            row["p_value"] = 0 if kind == "no_network" else (1 + row["as_good"]) / (1 + len(rivals))
        if kind != "real" and kind in scores:
            paired = separation_gain(outcome, scores["real"], scores[kind])
            row["gain_low"], row["gain_high"] = paired.low, paired.high
            row["p_value"] = max(row["p_value"], paired.p_value)
        rows[kind] = row
    columns = ["n_fits", "separation", "gain", "gain_low", "gain_high", "as_good", "p_value"]
    summary = pd.DataFrame.from_dict(rows, orient="index").rename_axis("kind")
    with_network, without_network = (
        _interval(resampling, scores[kind]) for kind in ("real", "no_network")
    )
    return NetworkNulls(
        fits=fits,
        summary=summary.reindex(columns=[*columns, metric.name, f"{metric.name}_gain"]),
        auc_interval=with_network,
        no_network_auc_interval=without_network,
        metric=metric,
        method=refits.method.key,
        n_genes=refits.n_genes,
        n_folds=resampling.n_folds,
        by_cohort=resampling.leaves_cohorts_out,
    )


def _on_rewired(refits: Refits, seed: np.random.SeedSequence) -> Floats:
    return refits.on_network(rewire(refits.adjacency, seed))


def _on_random_genes(refits: Refits, seed: np.random.SeedSequence) -> Floats:
    rng = np.random.default_rng(seed)
    return refits.on_genes(rng.choice(refits.adjacency.shape[0], refits.n_genes, replace=False))


def _on_permuted_labels(
    study: Study, refit: Callable[..., Refits], folds: Any, seed: np.random.SeedSequence
) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    resampling = Resampling.of(study.outcome.permuted(rng), folds, seed=int(rng.integers(2**31)))
    refits = refit(study.with_outcome(resampling.outcome), resampling=resampling)
    return _score("permuted_labels", resampling, refits.on_network(refits.adjacency)[:, None])


def _score(kind: str, resampling: Resampling, scores: Floats) -> pd.DataFrame:
    apart, values = separation(resampling.outcome, scores), _by_fold(resampling, scores)
    name = ACCURACIES[resampling.outcome.kind].name
    return pd.DataFrame({"kind": kind, "separation": apart, name: values.mean(axis=0)})


def _by_fold(resampling: Resampling, scores: Floats) -> Floats:
    outcome = resampling.outcome
    return np.array(
        [
            ACCURACIES[outcome.kind].score(outcome[test], scores[test])
            for _, test in resampling.splits
        ]
    )


def _interval(resampling: Resampling, scores: Floats) -> tuple[float, float]:
    outcome = resampling.outcome
    if not resampling.leaves_cohorts_out:
        by_fold = _by_fold(resampling, scores)
        return ACCURACIES[outcome.kind].cross_validated_interval(
            outcome, by_fold, resampling.test_ratio
        )
    tests = {str(rows[0]): (outcome[rows], scores[rows]) for rows in outcome.stratum_rows}
    return AcrossCohorts(tests, CROSS_VALIDATED).overall[1:3]
