"""Simulated studies whose true genes are known."""

from dataclasses import replace
from itertools import product
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ...checks import check_choice
from ...errors import InputError
from ..networks.alignment import as_network
from ..networks.network import Network
from ..outcome import Kind
from ..study import Study
from .networks import modular_adjacency, scale_free_adjacency, with_wrong_edges
from .outcomes import draw_outcome
from .planting import Signal, plant_genes

NetworkModel = Literal["scale_free", "modular"]
_GENERATORS = {"scale_free": scale_free_adjacency, "modular": modular_adjacency}
_PATCH_SIZE = 15


def simulate_study(
    network: NetworkModel | Network = "scale_free",
    *,
    n_samples: int = 100,
    n_genes: int = 2000,
    signal: Signal = "near_hubs",
    n_true_genes: int = 50,
    n_modules: int = 1,
    effect: float = 0.5,
    down_share: float = 0.5,
    case_share: float = 0.5,
    outcome: Kind = "binary",
    n_classes: int = 3,
    censored_share: float = 0.4,
    neighbour_noise: float = 0.0,
    coexpression: float = 0.0,
    missing_edges: float = 0.0,
    false_edges: float = 0.0,
    seed: int = 0,
    cohort: int = 0,
) -> Study:
    """Gaussian noise of unit variance, with the ``true_genes`` shifted in the cases.

    Parameters
    ----------
    network : a random network of ``n_genes`` genes, or your own in any form that ``as_network``
        takes, all of whose genes are used.
    n_samples, case_share : how many samples there are, and the share of them that are cases.
    outcome : for "continuous" and "survival", the true genes follow a normal value with the SD of
        two equal classes, ½. The first is 50 plus 20 times that value; the second's hazard rises
        by e^1.5 for each SD of it. For "multiclass", each true gene marks one class.
    n_classes, censored_share : of the last outcome, and the expected share of censored times.
    n_true_genes : how many genes differ between the classes.
    signal : where the true genes lie.
        ``near_hubs``: a connected module, grown from a random gene by following random edges out
        of it, which soon reaches hubs. ``away_from_hubs``: the same growth, barred from the tenth
        of genes with most neighbours. ``scattered``: random genes. ``hubs_only``: random genes of
        that tenth, so that degree matters and wiring does not. ``none``: no true genes.
    n_modules : split the true genes among this many modules, which do not touch.
    effect : the difference between the class means of each true gene, in noise SDs.
    down_share : the share of true genes that are lower in cases.
    neighbour_noise : the share of each gene's noise variance that it pools with its neighbours.
    coexpression : the share that it has in common with its patch, a connected set of on average
        15 genes. This is also the correlation that the patch adds between any two members.
    missing_edges, false_edges : errors in the returned network, as shares of the true edges.
        Signal and noise follow the true network.
    seed : fixes the network, the truth and the samples.
    cohort : other values give independent samples of the same truth, such as a test set.
    """
    check_choice("signal", signal, get_args(Signal))
    _check_range(1, np.inf, n_genes=n_genes, n_true_genes=n_true_genes, n_modules=n_modules)
    _check_range(0, np.inf, effect=effect, seed=seed, cohort=cohort)
    check_choice("outcome", outcome, get_args(Kind))
    _check_range(3, np.inf, n_classes=n_classes)
    _check_range(0, 0.99, censored_share=censored_share)
    _check_range(0, 1, down_share=down_share, case_share=case_share)
    _check_range(0, 1, missing_edges=missing_edges, false_edges=false_edges)
    _check_range(0, 1, neighbour_noise=neighbour_noise, coexpression=coexpression)
    if neighbour_noise + coexpression > 1:
        raise InputError("neighbour_noise and coexpression must add up to at most 1.")
    n_cases = round(case_share * n_samples)
    if min(n_cases, n_samples - n_cases) < 1:
        raise InputError(f"{n_samples} samples at case_share={case_share} leave a class empty.")

    # A stream for each part, so that changing one setting leaves the other parts as they were.
    for_network, for_truth, for_patches, for_errors = np.random.default_rng(seed).spawn(4)
    for_samples = np.random.default_rng([cohort, seed, 1])
    true_network = _true_network(network, n_genes, for_network)
    genes, adjacency = true_network.genes, true_network.adjacency
    planted = plant_genes(adjacency, signal, n_true_genes, n_modules, for_truth)
    is_down = for_truth.permutation(len(planted)) < round(down_share * len(planted))

    y, drivers = draw_outcome(outcome, n_samples, n_cases, n_classes, censored_share, for_samples)
    X = for_samples.standard_normal((n_samples, len(genes)))
    X *= np.sqrt(1 - (neighbour_noise + coexpression))
    if neighbour_noise:
        X += np.sqrt(neighbour_noise) * _neighbourhood_noise(adjacency, n_samples, for_samples)
    if coexpression:
        patches = _patches(adjacency, for_patches)
        factors = for_samples.standard_normal((n_samples, patches.max() + 1))
        X += np.sqrt(coexpression) * factors[:, patches]
    X[:, planted] += drivers[:, np.arange(len(planted)) % drivers.shape[1]] * np.where(
        is_down, -effect, effect
    )

    samples = pd.Index([f"C{cohort}S{i + 1:03}" for i in range(n_samples)], name="sample")
    truth = f"{len(planted)} genes ({signal.replace('_', ' ')}) differ by {effect:g} SD"
    how = "between classes" if outcome in ("binary", "multiclass") else "with the outcome"
    return Study(
        X=pd.DataFrame(X, index=samples, columns=genes, copy=False),
        y=y.set_axis(samples),
        network=Network(genes, with_wrong_edges(adjacency, missing_edges, false_edges, for_errors)),
        notes=(f"Simulated data: {truth if len(planted) else 'no gene differs'} {how}.",),
        true_genes=genes[np.sort(planted)],
    )


def demo_study(seed: int = 0, cohort: int = 0) -> Study:
    """The built-in study: 80 samples, 1,500 fictitious genes and one planted module of 30.

    Values look like log2 microarray intensities. ``seed`` fixes everything. Another ``cohort`` has
    the same network and true genes, new samples, and a small batch shift in every gene.
    """
    return _demo_study(seed, cohort)


def demo_cohorts(seed: int = 0) -> dict[str, Study]:
    """Three cohorts of the built-in study's truth, on made-up platforms, for ``combine``.

    They differ in size, share of cases and genes measured. Each platform has its own level and
    gain for every gene, and its own noise; the last gives log ratios.
    """
    cohorts = {"array": _demo_study(seed, 0)}
    platforms = {"sequencing": (60, 0.3, 0.95, 1.6), "two_colour": (50, 0.7, 0.8, 0.8)}
    for number, (name, (size, case_share, kept, gain)) in enumerate(platforms.items(), start=2):
        study, rng = (
            _demo_study(seed, number, size, case_share),
            np.random.default_rng([number, seed, 7]),
        )
        levels, n_genes = study.X.mean(), study.X.shape[1]
        X = (study.X - levels + rng.normal(0, 0.2, study.X.shape)) * gain
        X = X * rng.lognormal(0, 0.25, n_genes) + rng.normal(0, gain / 2, n_genes)
        X += levels * (name != "two_colour")
        cohorts[name] = replace(study, X=X.loc[:, rng.random(n_genes) < kept])
    return cohorts


def _demo_study(seed: int, cohort: int, n_samples: int = 80, case_share: float = 0.5) -> Study:
    study = simulate_study(
        n_samples=n_samples,
        case_share=case_share,
        n_genes=1500,
        signal="away_from_hubs",
        n_true_genes=30,
        effect=0.7,
        coexpression=0.4,
        seed=seed,
        cohort=cohort,
    )
    assert study.network is not None and study.true_genes is not None
    n_genes = study.X.shape[1]
    rng = np.random.default_rng([0, seed, 2])
    levels, spreads = rng.normal(8, 1.5, n_genes), rng.lognormal(-0.7, 0.3, n_genes)
    batch = np.random.default_rng([cohort, seed, 3]).normal(0, 0.25, n_genes) if cohort else 0
    names = _fictitious_symbols(n_genes)
    return replace(
        study,
        X=((study.X + batch) * spreads + levels).set_axis(names, axis="columns"),
        network=Network(names, study.network.adjacency),
        notes=(*study.notes, "The gene names are fictitious."),
        true_genes=names[study.X.columns.get_indexer(study.true_genes)],
    )


def _check_range(low: float, high: float, **settings: float) -> None:
    for name, value in settings.items():
        if not (np.isfinite(value) and low <= value <= high):
            allowed = f"at least {low}" if high == np.inf else f"between {low} and {high}"
            raise InputError(f"{name} must be {allowed}, not {value}.")


def _true_network(network: str | Network, n_genes: int, rng: np.random.Generator) -> Network:
    if not isinstance(network, str):
        return as_network(network)
    check_choice("network", network, _GENERATORS)
    names = pd.Index([f"G{i + 1:04}" for i in range(n_genes)], name="gene")
    return Network(names, _GENERATORS[network](n_genes, rng))


def _neighbourhood_noise(
    adjacency: sparse.csr_array, n_samples: int, rng: np.random.Generator
) -> NDArray:
    """Each gene's sum of independent sources at itself and its neighbours, at unit variance."""
    sources = rng.standard_normal((adjacency.shape[0], n_samples))
    return (sources + adjacency @ sources).T / np.sqrt(1 + adjacency.power(2).sum(axis=1))


def _patches(adjacency: sparse.csr_array, rng: np.random.Generator) -> NDArray[np.intp]:
    """Number each gene by its nearest random centre. A gene that reaches none stays alone."""
    n_genes = adjacency.shape[0]
    centres = rng.choice(n_genes, max(1, n_genes // _PATCH_SIZE), replace=False)
    *_, nearest = dijkstra(
        adjacency, indices=centres, unweighted=True, min_only=True, return_predecessors=True
    )
    return np.unique(np.where(nearest < 0, np.arange(n_genes), nearest), return_inverse=True)[1]


def _fictitious_symbols(n_genes: int) -> pd.Index:
    """Pronounceable names in the style of gene symbols, such as ``BAVEK3``."""
    stems = ["".join(letters) for letters in product("BDKLMRVZ", "AEO", "BLMRVZ", "AEOU", "KV")]
    drawn = np.sort(np.random.default_rng(0).choice(len(stems) * 9, n_genes, replace=False))
    return pd.Index([f"{stems[i // 9]}{i % 9 + 1}" for i in drawn], name="gene")
