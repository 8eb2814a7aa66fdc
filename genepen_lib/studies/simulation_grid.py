"""Every method on simulated studies, scored against the truth and an independent cohort."""

import time
import warnings
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..data.simulate.studies import simulate_study
from ..data.study import Study
from ..errors import InputError, SeparationWarning
from ..methods import METHODS, Method, find_method, method_label
from ..parallel import run_tasks
from ..stats.connectivity import largest_component_share
from ..stats.metrics import ACCURACIES
from ..stats.performance import FEWER_OR_MORE, side_of
from .fitting import fit_method, model_scores
from .selections import at_size, link_columns, selected_columns

SHARES = ("precision", "recall", "f1", "recall_at_size", "test_auc", "lcc_share")
TOP_BY_T = "DLDA"  # Its genes are those with the largest t statistics.
METRICS = (*SHARES, "n_selected", "fit_seconds")


def run_simulation_grid(
    grid: Mapping[str, Sequence[Any]],
    methods: Sequence[str] | None = None,
    *,
    replicates: int = 10,
    n_true_genes: int = 50,
    test_samples: int = 500,
    seed: int = 0,
    n_jobs: int | None = None,
    tuning: Mapping[str, Any] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A row of ``METRICS`` for each cell of the grid, replicate and method.

    ``grid`` maps arguments of ``simulate_study`` to the values to cross, and ``settings`` fixes
    others. A replicate has the same seed in every cell, so cells and methods are paired.

    Penalised methods tune their own size, with the parameters in ``tuning``. The others cannot,
    and are given ``n_true_genes`` seeds. ``recall_at_size`` and ``lcc_share`` hold a method to that
    many genes, or to the most on its path. MLDA and MPCLR cannot be held: they lack the first, and
    the second is that of all their genes. ``fit_seconds`` is CPU time, tuning included.
    ``test_auc`` holds C for survival, and the correlation for a continuous outcome.
    """
    is_binary = {*grid.get("outcome", [settings.get("outcome", "binary")])} == {"binary"}
    suitable = [key for key, it in METHODS.items() if is_binary or it.any_outcome]
    chosen = {name: find_method(name) for name in (suitable if methods is None else methods)}
    values = [list(dict.fromkeys(choices)) for choices in grid.values()]
    if not (chosen and all(values) and replicates > 0):
        raise InputError("Give at least one method, one replicate and one value of each setting.")
    seeds = np.random.SeedSequence(seed).generate_state(replicates).tolist()
    cells = [dict(zip(grid, cell, strict=True)) for cell in product(*values)]
    tasks = [(cell, number, it) for number, it in enumerate(seeds, start=1) for cell in cells]
    settings["n_true_genes"] = n_true_genes
    run = partial(_run_cell, chosen, tuning or {}, test_samples, settings)
    with warnings.catch_warnings(action="ignore", category=SeparationWarning):
        results = run_tasks(run, tasks, "Simulated studies", n_jobs)
    return pd.DataFrame([row for rows in results for row in rows])


def summarize_runs(
    runs: pd.DataFrame, by: Sequence[str] = (), versus: str | None = None
) -> pd.DataFrame:
    """Each method's mean metrics for each value of the ``by`` columns, with 95% t intervals.

    With ``versus``, they are its paired differences from that method. Cells that share a
    replicate are averaged first, because they are not independent.
    """
    values = runs[list(METRICS)].astype(float)
    if versus is not None:
        study = [runs[column] for column in runs.columns.drop(["method", *METRICS])]
        reference = values.where(runs["method"].map(method_label) == method_label(versus), axis=0)
        values -= reference.groupby(study, sort=False).transform("first")
    keys = [*by, "method"]
    per_replicate = values.groupby([runs[key] for key in [*keys, "replicate"]], sort=False).mean()
    groups = per_replicate.groupby(keys, sort=False)
    means, margins = groups.mean(), groups.sem() * stdtrit(groups.count() - 1.0, 0.975)
    columns = {}
    for metric in METRICS:
        most = 1 if metric in SHARES else np.inf
        low, high = interval_columns(metric)
        columns[metric] = means[metric]
        columns[low] = (means[metric] - margins[metric]).clip(lower=-most if versus else 0)
        columns[high] = (means[metric] + margins[metric]).clip(upper=most)
    return pd.DataFrame(columns).reset_index()


def gains_over_t_test(runs: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each method's gain in ``recall_at_size`` over DLDA, whose genes are the top ones by t-test.

    Its ``verdict`` is "more" or "fewer" true genes, or "unclear". Without DLDA there are no rows.
    """
    low, high = interval_columns("recall_at_size")
    gains = summarize_runs(runs, by, TOP_BY_T).dropna(subset="recall_at_size")
    verdicts = [side_of(0, least, most, FEWER_OR_MORE) for least, most in gains[[low, high]].values]
    return gains[[*by, "method", "recall_at_size", low, high]].assign(verdict=verdicts)


def interval_columns(metric: str) -> tuple[str, str]:
    """The names of a metric's bounds. Those of a time end in ``_seconds`` too."""
    stem = metric.removesuffix("_seconds")
    unit = metric.removeprefix(stem)
    return f"{stem}_low{unit}", f"{stem}_high{unit}"


def _run_cell(
    methods: dict[str, Method],
    tuning: Mapping[str, Any],
    test_samples: int,
    settings: dict[str, Any],
    task: tuple[dict, int, int],
) -> list[dict[str, Any]]:
    cell, replicate, seed = task
    settings, labels = {**settings, **cell, "seed": seed}, {**cell, "replicate": replicate}
    study = simulate_study(**settings)
    test = simulate_study(**{**settings, "n_samples": test_samples, "cohort": 1})
    _load_compiled_code(tuple(methods.values()))
    scores = partial(_score, study, test, settings["n_true_genes"], tuning)
    return [{**labels, "method": name, **scores(method)} for name, method in methods.items()]


@cache
def _load_compiled_code(methods: tuple[Method, ...]) -> None:
    """Once per process, so that the first study's times are like the others'."""
    study = simulate_study(n_samples=20, n_genes=40, n_true_genes=5)
    for method in methods:
        fit_method(study, method, size=2)


def _score(study: Study, test: Study, size: int, tuning: Mapping, method: Method) -> dict:
    assert study.network is not None
    start = time.thread_time()
    model = fit_method(study, method, size=size, **tuning)
    seconds = time.thread_time() - start
    is_true = study.X.columns.isin(study.true_genes)
    selected = selected_columns(model, study.X.columns)
    held = at_size(model, size, study)
    sized = selected if held is None else selected_columns(held, study.X.columns)
    links = link_columns(held or model, study.X.columns)
    hits, n_true = is_true[selected].sum(), is_true.sum() or np.nan
    return {
        "precision": hits / (len(selected) or np.nan),
        "recall": hits / n_true,
        "f1": 2 * hits / (len(selected) + n_true),
        "recall_at_size": np.nan if held is None else is_true[sized].sum() / n_true,
        "test_auc": ACCURACIES[test.outcome.kind].score(test.outcome, model_scores(model, test.X))[
            0
        ],
        "lcc_share": largest_component_share(study.network.adjacency, sized, links),
        "n_selected": len(selected),
        "fit_seconds": seconds,
    }
