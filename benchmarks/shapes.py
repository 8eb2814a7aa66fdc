"""Paths and tuned fits against glmnet, for each outcome and for many samples.

One thread each and default settings on both sides: five folds, and each side's own grid. Cells are
glmnet's time over ours. Our elastic net (``l1_ratio=0.5``) is set against glmnet's, and all else
against its lasso.
Studies are simulated with 50 planted genes, and with co-expression unless marked "independent".

    python benchmarks/shapes.py [outcomes] [samples]
"""

import sys
from functools import partial

import peers
from harness import in_turns, median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp
from genepen_lib.studies.fitting import make_estimator

SIZES = [(120, 8000), (600, 16_000)]
KINDS = ["binary", "survival", "continuous", "multiclass", "cohorts"]
MANY_SAMPLES = [(1000, 2000), (3000, 2000), (10_000, 2000), (2000, 20_000)]
RIVALS = {"lasso": 1, "elastic_net": 0.5, "genepen": 1, "connected_genepen": 1}  # l1_ratio


def simulate(kind: str, n: int, p: int, coexpression: float = 0.3) -> gp.Study:
    draw = partial(gp.simulate_study, n_genes=p, coexpression=coexpression, seed=314)
    if kind == "cohorts":
        return gp.combine({str(at): draw(n_samples=n // 3, cohort=at) for at in range(3)})
    return draw(n_samples=n, outcome=kind)


def gains(study: gp.Study, methods: list[str], tuned: bool) -> list[str]:
    repeats = 3 if study.X.size < 3e6 else 1
    ratios = sorted({RIVALS[method] for method in methods})

    def of_glmnet(l1_ratio: float) -> float:
        return peers.glmnet(study.X, study.y, l1_ratio, 5 * tuned, repeats).seconds

    def of_ours(method: str) -> float:
        if tuned:
            return median_seconds(partial(gp.fit_method, study, method), repeats)
        model = make_estimator(method, study).set_params(standardize=True)
        return median_seconds(partial(model.path, study.X, study.y), repeats)

    timers = [partial(of_glmnet, it) for it in ratios] + [partial(of_ours, it) for it in methods]
    seconds = dict(zip([*ratios, *methods], in_turns(*timers, rounds=repeats), strict=True))
    return [f"{seconds[RIVALS[it]] / seconds[it]:.1f}× ({seconds[it]:.2f} s)" for it in methods]


def outcome_row(kind: str, n: int, p: int) -> list[str]:
    study, methods = simulate(kind, n, p), list(RIVALS)
    paths = [""] * 3 if kind in ("multiclass", "cohorts") else gains(study, methods[:3], False)
    return [kind, f"{n:,} × {p:,}", *paths, *gains(study, methods, True)]


def samples_row(n: int, p: int, coexpression: float) -> list[str]:
    name = f"{n:,} × {p:,}" + ", independent" * (not coexpression)
    return [name, *gains(simulate("binary", n, p, coexpression), ["lasso", "genepen"], True)]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["outcomes", "samples"]
    with threadpool_limits(1):
        if "outcomes" in parts:
            header = ["Outcome", "Data", "Path: lasso", "Elastic net", "GenePEN", "Tuned: lasso"]
            rows = (outcome_row(kind, *size) for kind in KINDS for size in SIZES)
            print_table([*header, "Elastic net", "GenePEN", "Default signature"], rows)
        if "samples" in parts:
            rows = (samples_row(*size, shared) for size in MANY_SAMPLES for shared in (0.3, 0))
            print_table(["Data", "Tuned lasso", "Tuned GenePEN"], rows)
