"""The solver against glmnet, adelie and L-BFGS-B, through the public functions.

One thread each; medians of 7 calls after one warm-up. The peers run at their default tolerance,
and we at a duality gap of 1e-8. Our times include input checks, standardising and matching the
network. GenePEN's 100 values of α end where it has as many genes as glmnet's lasso at its end.
Simulated studies have a scale-free network and 50 planted genes; see peers.py for the set-up.

    python benchmarks/solver.py [paths] [tuning] [cold]
"""

import sys
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import peers
from harness import DATA, in_turns, median_seconds, print_table
from scipy.optimize import minimize
from scipy.sparse.csgraph import laplacian
from scipy.special import expit
from threadpoolctl import threadpool_limits

import genepen_lib as gp

SIMULATED = {"60 × 2,000": (60, 2000), "100 × 10,000": (100, 10000), "500 × 20,000": (500, 20000)}
REAL = {"prostate_singh": "tumor", "lung_gordon": "mesothelioma"}


@cache
def load(name: str) -> tuple[gp.Study, gp.Network]:
    """A study, and its network as a user has it: not yet matched to the genes."""
    if name in SIMULATED:
        n_samples, n_genes = SIMULATED[name]
        study = gp.simulate_study(n_samples=n_samples, n_genes=n_genes, seed=2027)
        return study, study.network
    folder = DATA / "expression" / name
    study = gp.load_study(
        expression=folder / "expression.tsv.gz",
        samples=folder / "samples.tsv",
        probes=folder / "probes.tsv",
        label="label",
        case=REAL[name],
    )
    return study, gp.read_network(DATA / "networks" / "biogrid.tsv.gz")


def describe(name: str) -> str:
    n, p = load(name)[0].X.shape
    return name if name in SIMULATED else f"{name} ({n} × {p:,}), BioGRID"


def ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.1)}f}"


def matching_ratio(name: str, n_genes: int) -> float:
    """The end of GenePEN's grid at which it first selects ``n_genes``."""
    study, network = load(name)
    path = gp.genepen_path(study.X, study.y, network, alpha_min_ratio=1e-7, n_alphas=200)
    return path.alphas[np.argmax(path.n_genes >= min(n_genes, path.n_genes.max()))] / path.alphas[0]


def genepen_row(name: str) -> list[str]:
    study, network = load(name)
    glmnet, adelie = peers.glmnet(study.X, study.y, repeats=1), peers.adelie(study.X, study.y, 1)
    ratio = matching_ratio(name, glmnet.n_genes)

    def work(end: float | None = ratio) -> gp.RegularizationPath:
        return gp.genepen_path(study.X, study.y, network, alpha_min_ratio=end)

    path = work()
    assert path.dual_gaps.max() <= 1e-8
    ours, by_default, of_glmnet, of_adelie = in_turns(
        lambda: median_seconds(work, 7),
        lambda: median_seconds(lambda: work(None), 7),
        lambda: peers.glmnet(study.X, study.y, repeats=3).seconds,
        lambda: peers.adelie(study.X, study.y, 3).seconds if adelie else np.inf,
    )
    return [
        describe(name),
        f"{ms(ours)} ({path.n_genes[-1]})",
        f"{ms(of_glmnet)} ({glmnet.n_genes})",
        f"{ms(of_adelie)} ({adelie.n_genes})" if adelie else "not run",
        f"{min(of_glmnet, of_adelie) / ours:.1f}×",
        f"{ms(by_default)} ({work(None).n_genes[-1]})",
    ]


def elastic_net_row(name: str, l1_ratio: float) -> list[str]:
    study = load(name)[0]
    glmnet = partial(peers.glmnet, study.X, study.y, l1_ratio, repeats=3)
    work = partial(gp.elastic_net_path, study.X, study.y, l1_ratio=l1_ratio, alphas=glmnet().alphas)
    ours, theirs = in_turns(lambda: median_seconds(work, 7), lambda: glmnet().seconds)
    method = "lasso" if l1_ratio == 1 else "elastic net"
    return [name, method, ms(ours), ms(theirs), f"{theirs / ours:.1f}×"]


def tuning_row(name: str) -> list[str]:
    study, network = load(name)
    repeats = 3 if study.X.size < 3e6 else 1
    glmnet = partial(peers.glmnet, study.X, study.y, folds=5, repeats=repeats)
    model = gp.GenePENCV(network, alpha_min_ratio=matching_ratio(name, glmnet().n_genes))
    work = partial(model.fit, study.X, study.y)
    ours, theirs = in_turns(lambda: median_seconds(work, 7), lambda: glmnet().seconds)
    return [describe(name), ms(ours), ms(theirs), f"{theirs / ours:.1f}×"]


def cold_rows(name: str) -> Iterator[list[str]]:
    """L-BFGS-B on w = w⁺ − w⁻, at its default tolerance."""
    study, network = load(name)
    X = ((study.X - study.X.mean()) / study.X.std(ddof=0)).to_numpy()
    signs, (n, p) = 2 * study.y.to_numpy() - 1, X.shape
    graph = laplacian(network.adjacency).tocsr()
    constant = 2 * graph.diagonal().max()

    def objective(point: np.ndarray, alpha: float) -> tuple[float, np.ndarray]:
        u = point[:p] + point[p:-1]
        errors = -signs * (X @ (point[:p] - point[p:-1]) + point[-1])
        residuals = -signs * expit(errors) / n
        slopes, pulls = residuals @ X, graph @ (graph @ u) + constant * u.sum()
        gradient = np.r_[2 * alpha * pulls + slopes, 2 * alpha * pulls - slopes, residuals.sum()]
        return np.logaddexp(0, errors).mean() + alpha * u @ pulls, gradient

    def peer(alpha: float):
        bounds = [(0, None)] * (2 * p) + [(None, None)]
        return minimize(objective, np.zeros(2 * p + 1), (alpha,), "L-BFGS-B", True, bounds=bounds)

    for strength in (1, 0.1, 0.01):
        model = gp.GenePEN(network, strength / constant)
        ours = median_seconds(lambda model=model: model.fit(study.X, study.y), 7)
        theirs = median_seconds(lambda model=model: peer(model.alpha), 3, warm_up=False)
        w = model.coef_[0] * model.gene_scales_
        b = model.intercept_[0] + model.coef_[0] @ model.gene_means_
        optimum = objective(np.r_[w.clip(0), (-w).clip(0), b], model.alpha)[0]
        yield [
            f"{strength:g} ({len(model.selected_genes_)} genes)",
            ms(ours),
            ms(theirs),
            f"{peer(model.alpha).fun - optimum:.0e}",
            f"{theirs / ours:.0f}×",
        ]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["paths", "tuning", "cold"]
    names = [*SIMULATED, *(REAL if DATA.is_dir() else [])]
    with threadpool_limits(1):
        if "paths" in parts:
            header = ["Data", "GenePEN, ms (genes)", "glmnet", "adelie", "Gain", "Default grid"]
            print_table(header, map(genepen_row, names))
            rows = (elastic_net_row(name, l1_ratio) for name in names for l1_ratio in (1, 0.5))
            print_table(["Data", "Path", "Ours, ms", "glmnet", "Gain"], rows)
        if "tuning" in parts:
            print_table(["Data", "GenePENCV, ms", "cv.glmnet", "Gain"], map(tuning_row, names))
        if "cold" in parts:
            header = ["2Δα", "GenePEN, ms", "L-BFGS-B", "Its excess objective", "Gain"]
            print_table(header, cold_rows("100 × 10,000"))
