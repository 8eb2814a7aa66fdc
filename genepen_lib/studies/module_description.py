"""A fitted model's modules: members, tightness, overlap and recurrence across folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from ..data.missing import imputed
from ..data.samples.batches import without_batches
from ..data.study import Study
from ..models.modules.classifiers import ModuleLDA
from ..stats.seed_modules import Module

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
    """

    summary: pd.DataFrame
    members: pd.DataFrame
    overlap: pd.DataFrame
    expression: pd.DataFrame

    @cached_property
    def graph(self) -> nx.Graph:
        """Each seed joined to the members of its module."""
        nodes = self.members.groupby("gene", sort=False).agg(
            is_seed=("is_seed", "any"),
            score=("score", "first"),
            recurrence=("recurrence", "first"),
            modules=("module", ", ".join),
        )
        graph, seeds = nx.Graph(), self.summary.set_index("module")["seed"].to_dict()
        graph.add_nodes_from(nodes.to_dict("index").items())
        for partner in self.members[~self.members["is_seed"]].itertuples():
            graph.add_edge(
                seeds[partner.module], partner.gene, correlation=partner.seed_correlation
            )
        return graph


def describe_modules(
    study: Study, model: ModuleLDA, fold_modules: Sequence[Sequence[Module]]
) -> ModuleDescription:
    """Describe the modules of ``model``, which was fitted on the whole study.

    ``fold_modules`` is one entry of ``ModuleComparison.fold_modules``. Each fold's list is cut to
    the model's number of modules, so recurrence compares like with like.
    """
    genes = study.X.columns
    positions = {name: model.genes_.get_indexer(found) for name, found in model.modules_.items()}
    sets = {name: set(members.tolist()) for name, members in positions.items()}
    folds = [[module.genes for module in fold[: len(positions)]] for fold in fold_modules]
    fold_sets = [[set(module.tolist()) for module in fold] for fold in folds]
    gene_recurrence = np.mean([np.isin(range(len(genes)), np.hstack(f)) for f in folds], axis=0)

    used = pd.unique(np.hstack(list(positions.values())))
    values = without_batches(study.X.iloc[:, used], study.batch)
    filled = pd.DataFrame(imputed(values.to_numpy(float)), values.index, values.columns)
    unit = ((filled - filled.mean()) / filled.std().replace(0, np.inf)).fillna(0)

    member_tables, rows = [], {}
    for name, members in positions.items():
        z = unit[genes[members]].to_numpy()
        correlations = z.T @ z / (len(z) - 1)
        columns = {
            "module": name,
            "gene": genes[members],
            "is_seed": members == members[0],
            "score": model.scores_[members],
            "seed_correlation": correlations[0],
            "mlda_weight": model.coef_[0, members],
            "recurrence": gene_recurrence[members],
        }
        member_tables.append(pd.DataFrame(columns))
        pairs = np.abs(correlations[np.triu_indices(len(members), 1)])
        likeness = [max(_jaccard(sets[name], other) for other in fold) for fold in fold_sets]
        rows[name] = {
            "seed": genes[members[0]],
            "n_genes": len(members),
            "threshold": model.thresholds_[name],
            "mean_correlation": pairs.mean() if len(pairs) else np.nan,
            "seed_score": model.scores_[members[0]],
            "mean_score": np.abs(model.scores_[members]).mean(),
            "seed_recurrence": np.mean([any(m[0] == members[0] for m in f) for f in folds]),
            "recurrence": np.mean(np.array(likeness) >= SAME_MODULE),
            "genes": ", ".join(map(str, genes[members])),
        }
    summary = pd.DataFrame.from_dict(rows, orient="index").reset_index(names="module")
    member_table = pd.concat(member_tables, ignore_index=True)
    return ModuleDescription(summary, member_table, _overlap(sets), unit.where(values.notna()))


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
