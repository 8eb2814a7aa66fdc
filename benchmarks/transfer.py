"""Does a gene list from one cohort predict in the others, and would they find it again?

Each family of cohorts is cut to the genes that all of them measure, on the STRING network. Every
method is fitted to one cohort with its defaults, and its weights per SD score each other cohort,
standardised gene by gene without its labels. Means are within a family, and then over families.
"Shuffled" repeats that with the training labels shuffled. cv.glmnet needs R (see peers.py).

    python benchmarks/transfer.py [methods] [defaults] [unseen]
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, islice, permutations

import numpy as np
import pandas as pd
import peers
from harness import DATA, print_table
from sklearn.linear_model import LogisticRegressionCV

import genepen_lib as gp
from genepen_lib.data.missing import imputed
from genepen_lib.parallel import run_tasks
from genepen_lib.stats.auc import auc
from genepen_lib.stats.connectivity import largest_component_share
from genepen_lib.stats.two_sample import class_moments
from genepen_lib.studies.fitting import fit_on, make_estimator

# Each family's cases
FAMILIES = {
    "breast_er": "positive",
    "breast_grade": "grade3",
    "melanoma_immunotherapy_response": "responder",
    "tb_active_vs_latent": "active",
    "tb_progression": "progressor",
    "ovarian_grade": "high",
    "tb_active_vs_other": "active",
}
# Cases and controls of two families that had no part in shaping the method
UNSEEN = {
    "aml_karyotype": ("t(8;21)", ["inv(16)", "t(15;17)"]),
    "ovarian_histotype": ("serous", ["clear_cell", "endometrioid", "mucinous"]),
}
Fit = Callable[[gp.Study], tuple[np.ndarray, list[str]]]  # Weights per SD, and links


def load_family(name: str, network: gp.Network, cut: bool = True) -> list[gp.Study]:
    case, controls = UNSEEN.get(name) or (FAMILIES[name], [])
    studies = []
    for folder in sorted((DATA / "cohorts" / name).iterdir()):
        labels = set(pd.read_csv(folder / "samples.tsv", sep="\t")["label"])
        control = sorted(labels.intersection(controls)) or None
        files = folder / "expression.tsv.gz", folder / "samples.tsv"
        studies.append(gp.load_study(*files, case=case, control=control, network=network))
    shared = reduce(pd.Index.intersection, (study.X.columns for study in studies))
    return [study.subset(genes=shared) for study in studies] if cut else studies


def standardized(study: gp.Study) -> np.ndarray:
    X = imputed(study.X.to_numpy(float))
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)


def ours(method: str, study: gp.Study, **settings: object) -> tuple[np.ndarray, list[str]]:
    model = fit_on(make_estimator(method, study, **settings), study)
    deviations = imputed(study.X.to_numpy(float)).std(axis=0)
    return model.coef_[0] * deviations, list(getattr(model, "link_genes_", []))


def glmnet(l1_ratio: float, study: gp.Study) -> tuple[np.ndarray, list[str]]:
    return np.array(peers.glmnet(standardized(study), study.y, l1_ratio, 5, 0).weights), []


def ridge(study: gp.Study) -> tuple[np.ndarray, list[str]]:
    left, sizes, right = np.linalg.svd(standardized(study), full_matrices=False)
    model = LogisticRegressionCV(Cs=np.logspace(-6, 0, 13), scoring="neg_log_loss", max_iter=1000)
    return model.fit(left * sizes, study.y).coef_[0] @ right, []


def signs_of_top_t(study: gp.Study) -> tuple[np.ndarray, list[str]]:
    t = class_moments(study.X, study.y).t()
    return np.sign(t) * (np.abs(t) >= np.sort(np.abs(t))[-30]), []


METHODS: dict[str, Fit] = {
    "Default signature": partial(ours, "connected_genepen"),
    "The same without a network": partial(ours, "connected_genepen", network=None),
    "The same at 20 genes": partial(ours, "connected_genepen", n_genes=20),
    "The same at 10 genes": partial(ours, "connected_genepen", n_genes=10),
    "`cv.glmnet` elastic net": partial(glmnet, 0.5),
    "`cv.glmnet` lasso": partial(glmnet, 1),
    "Ridge on all genes": ridge,
    "Signs of the top 30 by t": signs_of_top_t,
    **{
        method.label: partial(ours, key)
        for key, method in gp.METHODS.items()
        if key
        not in ("connected_genepen", "DQDA", "1NN", "Tree")  # The last three have no weights.
    },
}
DEFAULTS: dict[str, Fit] = {
    f"{gp.method_label(key)}, {scoring}, {'un' * (not scaled)}scaled": partial(
        ours, key, scoring=scoring, standardize=scaled
    )
    for key in ("genepen", "lasso", "elastic_net")
    for scoring in ("deviance", "auc")
    for scaled in (True, False)
}


def measure(fit: Fit, studies: list[gp.Study]) -> dict[str, float]:
    rng = np.random.default_rng(0)
    shuffled = [replace(it, y=it.outcome.permuted(rng).values) for it in studies]
    fits, noise = (
        run_tasks(fit, versions, n_jobs=-1, prefer="threads") for versions in (studies, shuffled)
    )
    values, used = [*map(standardized, studies)], [weights != 0 for weights, _ in fits]

    def mean_auc(fitted: list) -> float:
        pairs = permutations(range(len(studies)), 2)
        return np.mean([auc(studies[b].y, values[b] @ fitted[a][0]) for a, b in pairs])

    def joined(genes: np.ndarray, links: list[str]) -> float:
        network = studies[0].network
        rows = np.flatnonzero(genes), network.genes.get_indexer(links)
        return largest_component_share(network.adjacency, *rows)

    return {
        "auc": mean_auc(fits),
        "genes": np.mean([genes.sum() for genes in used]),
        "overlap": np.mean(
            [2 * (a & b).sum() / max(a.sum() + b.sum(), 1) for a, b in combinations(used, 2)]
        ),
        "joined": np.mean(
            [joined(genes, it[1]) for genes, it in zip(used, fits, strict=True) if genes.any()]
        ),
        "shuffled": mean_auc(noise),
    }


def rows(methods: dict[str, Fit], families: list[list[gp.Study]]) -> Iterator[list[str]]:
    for label, fit in methods.items():
        table = pd.DataFrame([measure(fit, studies) for studies in families])
        mean = table.mean()
        yield [
            label,
            f"{mean['genes']:,.0f}",
            f"{mean['auc']:.3f}",
            f"{mean['overlap']:.3f}",
            f"{mean['joined']:.0%}",
            f"{mean['shuffled']:.2f}",
            *table["auc"].map("{:.3f}".format),
        ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    string = gp.read_network(DATA / "networks" / "string.tsv.gz")
    header = ["Method", "Genes", "AUC", "Overlap", "Joined", "Shuffled"]
    tables = {
        "methods": (METHODS, FAMILIES),
        "defaults": (DEFAULTS, FAMILIES),
        "unseen": (dict(islice(METHODS.items(), 8)), UNSEEN),
    }
    for part in sys.argv[1:] or tables:
        methods, families = tables[part]
        loaded = [load_family(name, string) for name in families]
        print_table([*header, *families], rows(methods, loaded))
