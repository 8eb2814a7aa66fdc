"""How many planted genes ConnectedGenePEN finds, and how well it predicts. Default settings.

Everything here uses the STRING network and seeds from 1000.
Brackets are 95% intervals: t intervals over simulated
studies, a paired bootstrap for ratios, and the corrected resampled t over folds.

planted    50 connected genes shifted by ±0.5 SD, 100 samples; 50 genes are chosen
growth     the same, with modules grown by other rules than the simulator's
scattered  true genes at random; the tuned twin's AUC on 500 new samples
real       the default signature against the tuned elastic net, on the same 5 × 4 outer folds

    python benchmarks/connected_accuracy.py [planted] [growth] [scattered] [real]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from harness import DATA, print_table
from numpy.typing import ArrayLike
from scipy import stats
from threadpoolctl import threadpool_limits

import genepen_lib as gp
from genepen_lib.models.resampling import Resampling
from genepen_lib.stats.auc import auc
from genepen_lib.stats.performance import corrected_t
from genepen_lib.stats.two_sample import class_moments
from genepen_lib.studies.fitting import fit_on, model_scores

STRING = DATA / "networks" / "string.tsv.gz"
SEEDS = range(1000, 1030)
CONDITIONS: dict[str, dict[str, Any]] = {
    "Independent noise": {},
    "Half the noise shared with neighbours": {"neighbour_noise": 0.5},
    "Co-expressed patches, r = 0.5": {"coexpression": 0.5},
    "A fifth of the edges wrong": {"missing_edges": 0.2, "false_edges": 0.2},
}
GROWTH_RULES = ["any neighbour", "neighbour of a random member", "1/degree", "Reactome pathway"]
SCATTERED: dict[str, dict[str, Any]] = {
    "50 genes, 0.5 SD, n = 100": {},
    "50 genes, 0.5 SD, n = 200": {"n_samples": 200},
    "5 genes, 1.2 SD, n = 100": {"n_true_genes": 5, "effect": 1.2},
}
REAL: dict[str, dict[str, Any]] = {
    "prostate_singh": {"case": "tumor"},
    "prostate_gds2545": {"case": "primary"},
    "parkinson_gse7621": {"case": "PD"},
    "parkinson_gse20164": {"case": "PD"},
    "colorectal_gse4107": {"case": "patient"},
    "colorectal_gse4183": {"case": "cancer"},
    "colorectal_gse50760_rnaseq": {"case": "tumor", "control": "normal", "groups": "patient"},
}


def bracketed(value: float, low: float, high: float, form: str = ".2f") -> str:
    return f"{value:{form}} [{low:{form}}, {high:{form}}]"


def mean_interval(values: ArrayLike, form: str = ".2f") -> str:
    return bracketed(np.mean(values), *stats.ttest_1samp(values, 0).confidence_interval(), form)


def shares_found(study: gp.Study) -> tuple[float, float]:
    """The planted genes' share of the top 50 by t-test, and of ours."""
    by_t = study.X.columns[np.argsort(-np.abs(class_moments(study.X, study.y).t()))[:50]]
    ours = gp.ConnectedGenePEN(study.network).fit(study.X, study.y).selected_genes_
    return by_t.isin(study.true_genes).mean(), ours.isin(study.true_genes).mean()


def ratio(shares: np.ndarray) -> str:
    draws = np.random.default_rng(0).choice(shares, (2000, len(shares))).mean(axis=1)
    by_t, ours = shares.mean(axis=0)
    return bracketed(ours / by_t, *np.quantile(draws[:, 1] / draws[:, 0], [0.025, 0.975]))


def planted_rows(network: gp.Network) -> Iterator[list[str]]:
    for name, settings in CONDITIONS.items():
        near, away = (
            np.array(
                [
                    shares_found(gp.simulate_study(network, signal=signal, seed=seed, **settings))
                    for seed in SEEDS
                ]
            )
            for signal in ("near_hubs", "away_from_hubs")
        )
        both = (near + away) / 2  # Studies of one seed share their noise.
        yield [name, *map(mean_interval, (both[:, 0], near[:, 1], away[:, 1])), ratio(both)]


def grow(network: gp.Network, rule: str, pathways: list, rng: np.random.Generator) -> list[int]:
    """50 connected genes, added one at a time; a start that runs out of neighbours is redrawn."""
    adjacency, degrees = network.adjacency, network.degrees.to_numpy()
    while True:
        appeal = 1 / degrees if rule == "1/degree" else np.ones(len(degrees))
        if rule == "Reactome pathway":
            appeal *= network.genes.isin(pathways[rng.integers(len(pathways))])
        module, odds, contact = [], appeal.copy(), np.zeros(len(degrees))
        while odds.any():
            module.append(rng.choice(len(odds), p=odds / odds.sum()))
            if len(module) == 50:
                return module
            appeal[module[-1]] = 0
            contact[adjacency[[module[-1]]].indices] += 1 / degrees[module[-1]]
            odds = appeal * (contact if rule == "neighbour of a random member" else contact > 0)


def growth_rows(network: gp.Network) -> Iterator[list[str]]:
    reactome = gp.read_gmt(DATA / "genesets" / "ReactomePathways.gmt")
    pathways = [list(genes) for genes in reactome.values() if 60 <= len(genes) <= 200]
    for rule in GROWTH_RULES:
        shares = []
        for seed in SEEDS:
            study = gp.simulate_study(network, signal="none", seed=seed)
            rng = np.random.default_rng(seed)
            module, X = grow(network, rule, pathways, rng), study.X.copy()
            X.iloc[:, module] += np.outer(study.y, rng.choice([-0.5, 0.5], 50))
            shares.append(shares_found(replace(study, X=X, true_genes=X.columns[module])))
        yield [rule, *map(mean_interval, np.transpose(shares)), ratio(np.array(shares))]


def scattered_rows(network: gp.Network) -> Iterator[list[str]]:
    for name, given in SCATTERED.items():
        aucs = []
        for seed in SEEDS[:20]:
            settings = given | {"signal": "scattered", "seed": seed}
            study = gp.simulate_study(network, **settings)
            test = gp.simulate_study(network, **settings | {"cohort": 1, "n_samples": 500})
            models = gp.LogisticElasticNetCV(), gp.ConnectedGenePENCV(network)
            fitted = [fit_on(model, study) for model in models]
            aucs.append([auc(test.y, model_scores(model, test.X)) for model in fitted])
        net, ours = np.transpose(aucs)
        means = [f"{net.mean():.3f}", f"{ours.mean():.3f}", mean_interval(ours - net, "+.3f")]
        yield [name, *means]


def real_rows() -> Iterator[list[str]]:
    means = []
    for name, settings in REAL.items():
        files = {path.name.split(".")[0]: path for path in (DATA / "expression" / name).iterdir()}
        study = gp.load_study(**files, network=STRING, label="label", **settings)
        network, results = study.network, []
        for train, test in Resampling.of(study.outcome, repeats=4, seed=SEEDS[0]).splits:
            n_folds = min(5, study.y.iloc[train].value_counts().min())
            models = gp.LogisticElasticNetCV(cv=n_folds), gp.ConnectedGenePENCV(network, cv=n_folds)
            fitted = [fit_on(model, study, train) for model in models]
            genes = network.genes.get_indexer(fitted[1].selected_genes_)
            results.append(
                [
                    *(
                        auc(study.y.iloc[test], model_scores(model, study.X.iloc[test]))
                        for model in fitted
                    ),
                    network.degrees.iloc[genes].median(),
                ]
            )
        net, ours, degrees = np.transpose(results)
        means.append([net.mean(), ours.mean()])
        yield [
            f"{name} ({len(study.y)})",
            *(f"{mean:.3f}" for mean in means[-1]),
            bracketed(*corrected_t(ours - net, 1 / 4)[:3], "+.3f"),
            f"{np.median(degrees):.0f} ({network.degrees[network.degrees > 0].median():.0f})",
        ]
    net, ours = np.transpose(means)
    yield ["Mean", f"{net.mean():.3f}", f"{ours.mean():.3f}", mean_interval(ours - net, "+.3f")]


if __name__ == "__main__":
    string = gp.read_network(STRING)
    aucs = ["Elastic net", "Connected", "Difference"]
    tables = {
        "planted": (
            ["Study", "t-test", "Near hubs", "Away from hubs", "Ratio"],
            planted_rows(string),
        ),
        "growth": (["Next gene", "t-test", "Connected", "Ratio"], growth_rows(string)),
        "scattered": (["True genes", *aucs], scattered_rows(string)),
        "real": (["Set (samples)", *aucs, "Degree (network)"], real_rows()),
    }
    with threadpool_limits(1):
        for part in sys.argv[1:] or tables:
            print_table(*tables[part])
