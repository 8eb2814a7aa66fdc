"""Count the abstracts that mention each gene, a disease, and both."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from ..genes.identifiers import GeneNames
from .abstracts import Abstract
from .mentions import GeneMatcher, is_animal_study, symbols_for
from .tables import count_table, disease_pattern


def count_abstracts(
    abstracts: Iterable[Abstract],
    genes: Iterable[str],
    disease: str | Iterable[str],
    hgnc: GeneNames | None = None,
    animal_studies: bool = False,
) -> pd.DataFrame:
    """Document counts for ``text_scores``, in one pass.

    Parameters
    ----------
    abstracts : from ``read_abstracts``.
    genes : the genes to count.
    disease : a term, or a term and its synonyms.
    hgnc : from ``read_hgnc``, to find aliases and full names too.
    animal_studies : for human genes, also count the abstracts that are mainly about model animals.
        ``attrs["animal_studies_skipped"]`` has the number left out.
    """
    symbols = symbols_for(genes, hgnc)
    are_human = sum(symbol.isupper() for symbol in symbols.values()) > len(symbols) / 2
    matcher, names_disease = GeneMatcher(symbols.values(), hgnc), disease_pattern(disease).search
    n_gene, n_both = Counter[str](), Counter[str]()
    n_documents = n_disease = n_skipped = 0
    for _, text in abstracts:
        if are_human and not animal_studies and is_animal_study(text):
            n_skipped += 1
            continue
        mentioned = matcher.genes_in(text)
        n_documents += 1
        n_gene.update(mentioned)
        if names_disease(text):
            n_disease += 1
            n_both.update(mentioned)
    counts = count_table(
        {gene: n_gene[symbol] for gene, symbol in symbols.items()},
        {gene: n_both[symbol] for gene, symbol in symbols.items()},
        n_disease,
        n_documents,
    )
    counts.attrs["animal_studies_skipped"] = n_skipped
    return counts
