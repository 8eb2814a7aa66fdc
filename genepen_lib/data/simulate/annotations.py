"""Made-up gene sets and document counts for a simulated study."""

import numpy as np
import pandas as pd

from ...errors import InputError
from ..genes.gene_sets import GeneSets
from ..literature.tables import count_table
from ..study import Study

N_DOCUMENTS, N_DISEASE_DOCUMENTS = 2_000_000, 20_000


def simulate_gene_sets(study: Study, n_sets: int = 200, seed: int = 0) -> GeneSets:
    """Random sets, and three families of nested sets that each start from half the true genes.

    ``study`` is a simulated one, ``n_sets`` counts the random sets, and ``seed`` fixes them all.
    """
    rng = np.random.default_rng([seed, 4])
    genes, true_genes = study.X.columns, _true_genes(study)
    sets = [rng.choice(genes, size) for size in rng.integers(10, 80, n_sets)]
    for _ in range(3):
        members = [*rng.permutation(true_genes)[::2], *rng.choice(genes, 30)]
        sets += [members, members[2:-15], [*members, *rng.choice(genes, 60)]]
    numbers = rng.permutation(len(sets)) + 1
    return GeneSets.from_mapping(
        {f"Simulated pathway {number}": genes for number, genes in zip(numbers, sets, strict=True)}
    )


def simulate_literature_counts(study: Study, seed: int = 0) -> pd.DataFrame:
    """Counts in which hubs are better studied, and half the true genes are tied to the disease.

    ``study`` is a simulated one, and ``seed`` fixes the counts.
    """
    rng = np.random.default_rng([seed, 5])
    genes = study.X.columns
    degrees = 1 if study.network is None else study.network.degrees.to_numpy()
    n_gene = rng.poisson(np.minimum(8 * degrees * rng.lognormal(0, 1.2, len(genes)), 20_000))
    is_known = genes.isin(rng.permutation(_true_genes(study))[::2])
    chance = N_DISEASE_DOCUMENTS / N_DOCUMENTS
    n_both = rng.binomial(n_gene, np.where(is_known, 15 * chance, 0.6 * chance))
    return count_table(
        dict(zip(genes, n_gene, strict=True)),
        dict(zip(genes, n_both, strict=True)),
        N_DISEASE_DOCUMENTS,
        N_DOCUMENTS,
    )


def _true_genes(study: Study) -> pd.Index:
    if study.true_genes is None:
        raise InputError("Gene sets and counts are simulated only for a simulated study.")
    return study.true_genes
