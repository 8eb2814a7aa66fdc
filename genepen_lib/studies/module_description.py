"""The final models and their modules: members, tightness, overlap and recurrence across folds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..data.missing import imputed
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..errors import SeparationWarning
from ..models.modules.classifiers import ModuleLDA
from ..models.modules.module_rules import Covariance
from ..stats.seed_modules import Module, Similarity, Statistic
from .fitting import fit_on, make_estimator

SAME_MODULE = 0.5  # Two modules count as the same from this Jaccard index.


@dataclass(frozen=True, eq=False)
class ModuleDescription:
    """What ``describe_modules`` found.

    Attributes
    ----------
    summary : a row per module.
    members : a row per gene of each module.
    overlap : a row per pair of modules that share a gene.
    expression : samples × the modules' genes, as z-scores.
    graph : each seed joined to the members of its module.
    """

    summary: pd.DataFrame
    members: pd.DataFrame
    overlap: pd.DataFrame
    expression: pd.DataFrame
    graph: nx.Graph


def fit_final_models(
    study: Study,
    n_seeds: int,
    statistic: Statistic = "t",
    similarity: Similarity = "correlation",
    covariance: Covariance = "full",
) -> dict[str, Any]:
    """``mlda``, ``mpclr`` and ``dlda``, fitted on the whole study."""
    network = study.network if similarity == "network_overlap" else None
    settings: dict[str, Any] = {
        "statistic": statistic,
        "similarity": similarity,
        "covariance": covariance,
    }
    with warnings.catch_warnings(action="ignore", category=SeparationWarning):  # See separated_.
        return {
            key: fit_on(
                make_estimator(key, study, size=n_seeds, network=network, **settings), study
            )
            for key in ("mlda", "mpclr", "dlda")
        }


def describe_modules(
    study: Study, model: ModuleLDA, fold_modules: Sequence[Sequence[Module]]
) -> ModuleDescription:
    """Describe the modules of ``model``, which was fitted on the whole study.

    ``fold_modules`` is one entry of ``ModuleComparison.fold_modules``. Each fold's list is cut to
    the model's number of modules, so recurrence compares like with like.
    """
    genes = study.X.columns
    positions = {name: model.genes_.get_indexer(found) for name, found in model.modules_.items()}
    folds = [[module.genes for module in fold[: len(positions)]] for fold in fold_modules]
    fold_sets = [[set(module.tolist()) for module in fold] for fold in folds]
    gene_recurrence = np.mean([np.isin(range(len(genes)), np.hstack(f)) for f in folds], axis=0)

    used = pd.unique(np.hstack(list(positions.values())))
    values = without_batches(study.X.iloc[:, used], study.batch)
    filled = pd.DataFrame(imputed(values.to_numpy(float)), values.index, values.columns)
    unit = ((filled - filled.mean()) / filled.std().replace(0, np.inf)).fillna(0)

    member_tables, rows = [], []
    for name, members in positions.items():
        z = unit[genes[members]].to_numpy()
        correlations = z.T @ z / (len(z) - 1)
        member_tables.append(
            pd.DataFrame(
                {
                    "module": name,
                    "gene": genes[members],
                    "is_seed": members == members[0],
                    "score": model.scores_[members],
                    "seed_correlation": correlations[0],
                    "mlda_weight": model.coef_[0, members],
                    "recurrence": gene_recurrence[members],
                }
            )
        )
        pairs = np.abs(correlations[np.triu_indices(len(members), 1)])
        own = set(members.tolist())
        rows.append(
            {
                "module": name,
                "seed": genes[members[0]],
                "n_genes": len(members),
                "threshold": model.thresholds_[name],
                "mean_correlation": pairs.mean() if len(pairs) else np.nan,
                "seed_score": model.scores_[members[0]],
                "mean_score": np.abs(model.scores_[members]).mean(),
                "seed_recurrence": np.mean([any(m[0] == members[0] for m in f) for f in folds]),
                "recurrence": np.mean(
                    [any(_jaccard(own, other) >= SAME_MODULE for other in f) for f in fold_sets]
                ),
                "genes": ", ".join(map(str, genes[members])),
            }
        )
    member_table = pd.concat(member_tables, ignore_index=True)
    return ModuleDescription(
        pd.DataFrame(rows),
        member_table,
        _overlap({name: set(members.tolist()) for name, members in positions.items()}),
        unit.where(values.notna()),
        _graph(member_table),
    )


def _jaccard(first: set[int], second: set[int]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared)


def _overlap(modules: dict[str, set[int]]) -> pd.DataFrame:
    rows = [
        (name, other_name, len(genes & other_genes), _jaccard(genes, other_genes))
        for (name, genes), (other_name, other_genes) in combinations(modules.items(), 2)
        if genes & other_genes
    ]
    table = pd.DataFrame(rows, columns=["module", "other_module", "shared_genes", "jaccard"])
    return table.sort_values("jaccard", ascending=False, kind="stable", ignore_index=True)


def _graph(members: pd.DataFrame) -> nx.Graph:
    graph = nx.Graph()
    for gene, rows in members.groupby("gene", sort=False):
        graph.add_node(
            gene,
            is_seed=bool(rows["is_seed"].any()),
            score=float(rows["score"].iloc[0]),
            recurrence=float(rows["recurrence"].iloc[0]),
            modules=", ".join(rows["module"]),
        )
    for _, rows in members.groupby("module", sort=False):
        seed, *partners = rows.itertuples()
        for partner in partners:
            graph.add_edge(seed.gene, partner.gene, correlation=float(partner.seed_correlation))
    return graph
