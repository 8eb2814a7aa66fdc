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
from functools import partial, reduce
from itertools import combinations, islice, permutations

import numpy as np
import pandas as pd
import peers
from harness import DATA, print_table
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegressionCV

import genepen_lib as gp
from genepen_lib.data.missing import imputed
from genepen_lib.parallel import run_tasks
from genepen_lib.stats.connectivity import largest_component_share
from genepen_lib.stats.metrics import ACCURACIES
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
# Families with other outcomes, and how they are read
SURVIVAL = ["breast_survival", "melanoma_survival", "ovarian_survival", "dlbcl_survival"]
OTHER_OUTCOMES: dict[str, dict] = {
    **{name: {"time": "time", "event": "event"} for name in SURVIVAL},
    "age_blood": {"outcome": "continuous"},
    "aml_karyotype": {"outcome": "multiclass"},
    "arthritis_synovium": {"outcome": "multiclass"},
    "ovarian_histotype": {"classes": ["clear_cell", "endometrioid", "serous"]},
}
Fit = Callable[[gp.Study], tuple[np.ndarray, list[str]]]  # Genes × weights per SD, and links


def load_family(
    name: str, network: gp.Network | None, cut: bool = True, settings: dict | None = None
) -> list[gp.Study]:
    """As two classes, unless there are ``settings``."""
    studies = []
    for folder in sorted((DATA / "cohorts" / name).iterdir()):
        files, own = (folder / "expression.tsv.gz", folder / "samples.tsv"), settings
        if own is None:
            case, controls = UNSEEN.get(name) or (FAMILIES[name], [])
            labels = set(pd.read_csv(files[1], sep="\t")["label"])
            own = {"case": case, "control": sorted(labels.intersection(controls)) or None}
        studies.append(gp.load_study(*files, network=network, **own))
    shared = reduce(pd.Index.intersection, (study.X.columns for study in studies))
    return [study.subset(genes=shared) for study in studies] if cut else studies


def standardized(study: gp.Study) -> np.ndarray:
    X = imputed(study.X.to_numpy(float))
    return (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)


def accuracy(study: gp.Study, scores: np.ndarray) -> float:
    """AUC, C, correlation or mean AUC. Several classes' scores first become log probabilities."""
    scores = log_softmax(scores, axis=1) if study.outcome.kind == "multiclass" else scores
    return ACCURACIES[study.outcome.kind].score(study.outcome, scores)[0]


def shuffled(studies: list[gp.Study], seed: int = 0) -> list[gp.Study]:
    rng = np.random.default_rng(seed)
    return [it.with_outcome(it.outcome.permuted(rng)) for it in studies]


def glmnet_weights(X: np.ndarray, y: pd.Series, l1_ratio: float) -> np.ndarray:
    return np.reshape(peers.glmnet(X, y, l1_ratio, 5, 0).weights, (-1, X.shape[1])).T


def ours(method: str, study: gp.Study, **settings: object) -> tuple[np.ndarray, list[str]]:
    model = fit_on(make_estimator(method, study, **settings), study)
    deviations = imputed(study.X.to_numpy(float)).std(axis=0)
    return (np.atleast_2d(model.coef_) * deviations).T, list(getattr(model, "link_genes_", []))


def glmnet(l1_ratio: float, study: gp.Study) -> tuple[np.ndarray, list[str]]:
    return glmnet_weights(standardized(study), study.y, l1_ratio), []


def ridge(study: gp.Study) -> tuple[np.ndarray, list[str]]:
    left, sizes, right = np.linalg.svd(standardized(study), full_matrices=False)
    model = LogisticRegressionCV(Cs=np.logspace(-6, 0, 13), scoring="neg_log_loss", max_iter=1000)
    return model.fit(left * sizes, study.y).coef_.dot(right).T, []


def signs_of_top_t(study: gp.Study) -> tuple[np.ndarray, list[str]]:
    t = class_moments(study.X, study.y).t()
    return (np.sign(t) * (np.abs(t) >= np.sort(np.abs(t))[-30]))[:, None], []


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
    fits, noise = (
        run_tasks(fit, versions, n_jobs=-1, prefer="threads")
        for versions in (studies, shuffled(studies))
    )
    values, used = [*map(standardized, studies)], [weights.any(axis=1) for weights, _ in fits]

    def mean_auc(fitted: list) -> float:
        pairs = permutations(range(len(studies)), 2)
        return np.mean([accuracy(studies[b], values[b] @ fitted[a][0]) for a, b in pairs])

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
