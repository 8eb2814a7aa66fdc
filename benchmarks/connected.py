"""One ConnectedGenePEN fit against glmnet's lasso path, and the tuned twin against cv.glmnet.

One thread each, default settings, medians after one warm-up call. Our times include input checks,
matching the network by name, the gene scores, the search and the certified weights. Each study
has a planted module of 50 genes on a public network; see peers.py for glmnet's set-up.

    python benchmarks/connected.py
"""

import peers
from harness import DATA, in_turns, median_seconds, print_table
from threadpoolctl import threadpool_limits

import genepen_lib as gp

CASES = [("hprd", 60), ("menche2015", 100), ("string", 100), ("biogrid", 100), ("biogrid", 700)]
LARGEST_TUNED = 100  # Samples. Beyond this, cv.glmnet alone takes many seconds.


def row(name: str, n_samples: int) -> list[str]:
    network = gp.read_network(DATA / "networks" / f"{name}.tsv.gz")
    study = gp.simulate_study(network, n_samples=n_samples, seed=2027)
    X, y = study.X.sample(frac=1, axis="columns", random_state=0), study.y
    cells = [f"{n_samples} × {X.shape[1]:,}", f"{name} ({network.n_edges:,})"]

    def compare(estimator: type, folds: int) -> list[str]:
        ours, theirs = in_turns(
            lambda: median_seconds(lambda: estimator(network).fit(X, y), 3),
            lambda: peers.glmnet(X, y, folds=folds, repeats=3).seconds,
        )
        return [f"{1000 * ours:,.0f}", f"{1000 * theirs:,.0f}", f"{theirs / ours:.1f}×"]

    cells += compare(gp.ConnectedGenePEN, 0)
    return cells + (compare(gp.ConnectedGenePENCV, 5) if n_samples <= LARGEST_TUNED else [""] * 3)


if __name__ == "__main__":
    header = ["Data", "Network (edges)", "One fit, ms", "glmnet", "Gain"]
    with threadpool_limits(1):
        print_table([*header, "Tuned, ms", "cv.glmnet", "Gain"], (row(*case) for case in CASES))
