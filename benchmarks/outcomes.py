"""Survival, a number and several classes: accuracy in other cohorts, noise, intervals and speed.

`survival` and `others` follow transfer.py and left_out.py. `within` cross-validates the two
multi-class sets that have no second cohort. Timings are as in solver.py: one thread each, with
our path on glmnet's values of α.

    python benchmarks/outcomes.py [survival] [others] [within] [noise] [speed]
"""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product

import left_out
import numpy as np
import pandas as pd
import peers
import transfer
from harness import DATA, median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp
from genepen_lib.parallel import run_tasks

OURS = {
    "Default signature": ("connected_genepen", {}),
    "The same without a network": ("connected_genepen", {"network": None}),
    "GenePEN": ("genepen", {}),
    "Elastic net": ("elastic_net", {}),
}
PEERS = {"`cv.glmnet` elastic net": 0.5, "`cv.glmnet` lasso": 1}


def transfer_rows(names: list[str]) -> Iterator[list[str]]:
    """The mean and each family: from one cohort / from all but one, where there are three."""
    string = gp.read_network(DATA / "networks" / "string.tsv.gz")
    families = [transfer.load_family(it, string, True, transfer.OTHER_OUTCOMES[it]) for it in names]
    for label in [*OURS, *PEERS]:
        if label in OURS:
            method, settings = OURS[label]
            one, rest = (partial(it.ours, method, **settings) for it in (transfer, left_out))
        else:
            one, rest = (partial(it.glmnet, PEERS[label]) for it in (transfer, left_out))
        table = pd.DataFrame([transfer.measure(one, studies) for studies in families])
        pooled = [left_out.measure(rest, it)["auc"] if len(it) > 2 else np.nan for it in families]
        cells = [(table["auc"].mean(), np.nanmean(pooled)), *zip(table["auc"], pooled, strict=True)]
        yield [
            label,
            f"{table['genes'].mean():.0f}",
            f"{table['shuffled'].mean():.2f}",
            *(f"{a:.3f} / {b:.3f}".removesuffix(" / nan") for a, b in cells),
        ]


def within_rows() -> Iterator[list[str]]:
    string = gp.read_network(DATA / "networks" / "string.tsv.gz")
    for folder in sorted((DATA / "cohorts" / "single_multiclass").iterdir()):
        files = folder / "expression.tsv.gz", folder / "samples.tsv"
        study = gp.load_study(*files, outcome="multiclass", network=string)
        for method in "connected_genepen", "elastic_net":
            real, noise = (
                gp.nested_cross_validation(it, [method], n_jobs=-1)
                for it in (study, *transfer.shuffled([study]))
            )
            scores = real.performance.scores
            right = np.mean(scores.argmax(axis=1) == study.outcome.values)
            yield [
                folder.name,
                gp.method_label(method),
                f"{real.summary.loc[0, 'n_genes']:.0f}",
                f"{real.summary.loc[0, 'auc']:.3f}",
                f"{real.performance.measures['value']['balanced_accuracy']:.2f}",
                f"{np.exp(scores.max(axis=1)).mean():.0%} / {right:.0%}",
                f"{noise.summary.loc[0, 'auc']:.2f}",
            ]


def noise_run(study: gp.Study, seed: int) -> tuple[float, bool, bool]:
    [noise] = transfer.shuffled([study], seed)
    result = gp.nested_cross_validation(noise, ["connected_genepen"], seed=seed)
    p_value = result.performance.measures["p_value"].get("group_hazard_ratio", np.nan)
    return result.aucs.mean().item(), result.genes_predict, p_value < 0.05


def noise_rows(runs: int = 200) -> Iterator[list[object]]:
    simulate = partial(gp.simulate_study, n_genes=500, signal="none")
    studies = {
        f"Simulated, {kind}": simulate(outcome=kind)
        for kind in ("survival", "continuous", "multiclass")
    }
    studies["Simulated, survival, n = 40"] = simulate(outcome="survival", n_samples=40)
    for name in "breast_survival", "dlbcl_survival":
        first = transfer.load_family(name, None, True, transfer.OTHER_OUTCOMES[name])[0]
        studies[f"{name}, first cohort"] = first.subset(genes=first.X.var().nlargest(1000).index)
    for name, study in studies.items():
        value, predicts, log_rank = np.sum(
            run_tasks(partial(noise_run, study), range(runs), n_jobs=-1), axis=0
        )
        yield [
            name,
            runs,
            f"{value / runs:.3f}",
            int(predicts),
            int(log_rank) if "surv" in name else "",
        ]


def speed_row(kind: str, shape: tuple[int, int], l1_ratio: float) -> list[str]:
    study = gp.simulate_study(n_samples=shape[0], n_genes=shape[1], outcome=kind, seed=2027)
    plain, tuned = {
        "survival": (gp.PenalizedCox, gp.PenalizedCoxCV),
        "continuous": (gp.PenalizedRegressor, gp.PenalizedRegressorCV),
    }[kind]
    data, row = (study.X, study.y), [kind, "{:,} × {:,}".format(*shape), f"{l1_ratio:g}"]
    for folds in 0, 5:
        peer = peers.glmnet(*data, l1_ratio, folds, repeats=1 if shape[0] > 100 else 3)
        options = {"l1_ratio": l1_ratio, "standardize": True}
        work = partial(plain("elastic_net", **options).path, *data, alphas=peer.alphas)
        if folds:
            work = partial(tuned("elastic_net", alphas=peer.alphas, **options).fit, *data)
        ours = median_seconds(work, 3)
        row += [f"{1000 * ours:,.0f} / {1000 * peer.seconds:,.0f}", f"{peer.seconds / ours:.1f}×"]
    return row


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = sys.argv[1:] or ["survival", "others", "within", "noise", "speed"]
    others = [name for name in transfer.OTHER_OUTCOMES if name not in transfer.SURVIVAL]
    for part, names in (
        ("survival", transfer.SURVIVAL),
        ("others", others[:1]),
        ("others", others[1:]),
    ):
        if part in parts:
            print_table(["Method", "Genes", "Shuffled", "Mean", *names], transfer_rows(names))
    if "within" in parts:
        header = [
            "Set",
            "Method",
            "Genes",
            "Mean AUC",
            "Balanced accuracy",
            "Sure / right",
            "Shuffled",
        ]
        print_table(header, within_rows())
    if "noise" in parts:
        print_table(["Study", "Shuffles", "Accuracy", "Predicts", "Log-rank"], noise_rows())
    if "speed" in parts:
        cases = product(("survival", "continuous"), ((100, 10_000), (500, 20_000)), (1, 0.5))
        header = ["Outcome", "Data", "l1_ratio", "Path, ms", "Gain", "Tuning, ms", "Gain"]
        with threadpool_limits(1):
            print_table(header, (speed_row(*case) for case in cases))
