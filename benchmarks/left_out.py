"""Fit on all cohorts of a family but one, and score that one.

The families, the cut to shared genes and the scoring are those of transfer.py. cv.glmnet gets the
training cohorts standardised one by one and stacked. "Shuffled" has the training labels shuffled.
`noise` counts findings with all labels shuffled, and `scale` measures time and memory.

    python benchmarks/left_out.py [methods] [unseen] [noise] [scale]
"""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from harness import DATA, print_table
from scipy import stats
from transfer import (
    FAMILIES,
    OTHER_OUTCOMES,
    UNSEEN,
    accuracy,
    glmnet_weights,
    load_family,
    shuffled,
    standardized,
)

import genepen_lib as gp
from genepen_lib.parallel import run_tasks
from genepen_lib.stats.meta_analysis import random_effects
from genepen_lib.stats.significance import false_discovery_rates
from genepen_lib.stats.two_sample import class_moments

Rule = Callable[[list[gp.Study], gp.Study], tuple[np.ndarray, int]]  # Scores, and number of genes


def combined(studies: list[gp.Study]) -> gp.Study:
    return gp.combine(dict(enumerate(studies)))


def ours(method: str, training: list[gp.Study], test: gp.Study, **settings: object):
    study = combined(training)
    coef = np.atleast_2d(gp.fit_method(study, method, **settings).coef_)
    per_sd = pd.DataFrame(coef.T, study.X.columns).mul(study.X.std(), axis="index")
    return standardized(test) @ per_sd.reindex(test.X.columns).fillna(0).to_numpy(), coef.any(
        axis=0
    ).sum()


def glmnet(l1_ratio: float, training: list[gp.Study], test: gp.Study):
    X, y = np.vstack([*map(standardized, training)]), pd.concat([it.y for it in training])
    if test.outcome.kind == "continuous":
        y = np.hstack([it.y - it.y.mean() for it in training])
    weights = glmnet_weights(X, y, l1_ratio)
    return standardized(test) @ weights, weights.any(axis=1).sum()


def metaintegrator(training: list[gp.Study], test: gp.Study, size: int | None = None):
    """The defaults of its filterGenes and calculateScore, or its score of the top genes.

    A gene needs an FDR of 0.05 for its random effect and by Fisher's method: with three or more
    cohorts, whichever is left out.
    """
    meta = gp.meta_analysis(combined(training))
    t = np.array([class_moments(it.X, it.y).t() for it in training])
    freedom = np.array([[len(it.y) - 2] for it in training])

    def passing(kept: np.ndarray) -> np.ndarray:
        table = random_effects(meta.effects.iloc[:, kept], meta.variances.iloc[:, kept])
        signs = np.zeros(len(table))
        for sign in 1, -1:
            logs = stats.t.logsf(sign * t[kept], freedom[kept]).sum(axis=0)
            fisher = false_discovery_rates(stats.chi2.sf(-2 * logs, 2 * len(kept)))
            signs[(table["fdr"] <= 0.05) & (fisher <= 0.05) & (sign * table["effect"] > 0)] = sign
        return signs

    everyone = np.arange(len(training))
    if size:
        signs = np.sign(meta.table["effect"]) * (meta.table["p_value"].rank() <= size)
    else:
        rounds = [np.delete(everyone, k) for k in everyone] if len(everyone) > 2 else [everyone]
        signs = np.trunc(np.mean([*map(passing, rounds)], axis=0))
    lowest = test.X.min().min()
    logs = np.log((test.X + (1 - lowest) * (lowest <= 0)).fillna(1))
    up, down = (np.exp(logs.loc[:, signs == side].mean(axis=1)).fillna(0) for side in (1, -1))
    return (up - down).to_numpy(), np.count_nonzero(np.nan_to_num(signs))


DEFAULT = partial(ours, "connected_genepen")
RULES: dict[str, Rule] = {
    "Default signature": DEFAULT,
    "The same without a network": partial(DEFAULT, network=None),
    "`cv.glmnet` elastic net": partial(glmnet, 0.5),
    "`cv.glmnet` lasso": partial(glmnet, 1),
    "MetaIntegrator's rule": metaintegrator,
    "Its score of the top 30": partial(metaintegrator, size=30),
    **{gp.method_label(key): partial(ours, key) for key in ("genepen", "elastic_net", "MLDA")},
}


def measure(rule: Rule, studies: list[gp.Study]) -> pd.Series:
    noise = shuffled(studies)

    def without(k: int) -> dict[str, float]:
        (scores, size), (blind, _) = (
            rule(it[:k] + it[k + 1 :], studies[k]) for it in (studies, noise)
        )
        return {
            "auc": accuracy(studies[k], scores),
            "genes": size,
            "blind": accuracy(studies[k], blind),
        }

    return pd.DataFrame(run_tasks(without, range(len(studies)), n_jobs=-1, prefer="threads")).mean()


def accuracy_row(label: str, rule: Rule, families: list[list[gp.Study]]) -> list[str]:
    table = pd.DataFrame([measure(rule, studies) for studies in families])
    mean = table.mean()
    overall = [f"{mean['genes']:,.0f}", f"{mean['auc']:.3f}", f"{mean['blind']:.2f}"]
    return [label, *overall, *table["auc"].map("{:.3f}".format)]


def accuracy_rows(names: list[str], network: gp.Network) -> Iterator[list[str]]:
    families = [load_family(name, network) for name in names]
    yield from (accuracy_row(label, rule, families) for label, rule in RULES.items())
    whole = [load_family(name, network, cut=False) for name in names]
    yield accuracy_row("Default signature, from all genes", DEFAULT, whole)


def false_findings(study: gp.Study, seed: int) -> tuple[bool, bool, float]:
    noise = shuffled([study], seed)[0]
    result, meta = gp.leave_cohorts_out(noise), gp.meta_analysis(noise)
    any_gene = meta.table["fdr"].min() < 0.05
    return result.verdict == "confirmed", any_gene, result.accuracy.overall.value


def noise_row(name: str, shuffles: int = 20) -> list[object]:
    study = combined(load_family(name, None, True, OTHER_OUTCOMES.get(name)))
    runs = run_tasks(partial(false_findings, study), range(shuffles), n_jobs=-1)
    held, genes, value = np.sum(runs, axis=0)
    return [name, shuffles, int(held), int(genes), f"{value / shuffles:.2f}"]


def scale_row(n_cohorts: int) -> list[object]:
    """The cohorts report's steps. The peak counts the combined study, and what Python allocates."""
    simulate = partial(gp.simulate_study, n_samples=200, n_genes=20_000)
    gp.find_signature(gp.demo_study())  # Loads the compiled code
    tracemalloc.start()
    study = combined([simulate(cohort=k) for k in range(n_cohorts)])
    times = [time.perf_counter()]
    signature = gp.find_signature(study)
    times.append(time.perf_counter())
    gp.leave_cohorts_out(study, signature, n_jobs=1)
    times.append(time.perf_counter())
    gp.Overview(study), gp.meta_analysis(study), signature.table
    times.append(time.perf_counter())
    gp.did_network_help(study, signature=signature, folds="cohorts", random_sets=0)
    times.append(time.perf_counter())
    peak = tracemalloc.get_traced_memory()[1] / study.X.to_numpy().nbytes
    tracemalloc.stop()
    return [n_cohorts, *(f"{it:.0f}" for it in np.diff(times)), f"{peak:.1f}×"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = sys.argv[1:] or ["methods", "unseen", "noise", "scale"]
    for part, names in ("methods", [*FAMILIES]), ("unseen", [*UNSEEN]):
        if part in parts:
            string = gp.read_network(DATA / "networks" / "string.tsv.gz")
            header = ["Method", "Genes", "AUC", "Shuffled", *names]
            print_table(header, accuracy_rows(names, string))
    if "noise" in parts:
        header = ["Family", "Shuffles", "Held", "Any gene", "Accuracy"]
        print_table(header, map(noise_row, [*FAMILIES, *OTHER_OUTCOMES]))
    if "scale" in parts:
        header = ["Cohorts", "Signature, s", "Left out", "Gene tests", "Network", "Peak memory"]
        print_table(header, map(scale_row, (5, 20)))
