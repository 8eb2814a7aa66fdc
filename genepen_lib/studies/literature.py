"""Literature evidence for a selection, from each source that the user has, with both tests."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.genes.annotation_names import in_study_names
from ..data.genes.identifiers import GeneNames
from ..data.literature.abstract_counts import count_abstracts
from ..data.literature.abstracts import read_abstracts
from ..data.literature.mentions import symbols_for
from ..data.literature.pubmed import PubMed
from ..data.literature.tables import (
    disease_terms,
    read_literature_counts,
    read_literature_scores,
    read_publication_counts,
)
from ..data.simulate.annotations import simulate_literature_counts
from ..data.study import Study
from ..parameter_types import InputFile
from ..stats.enrichment import over_representation
from ..stats.literature import MatchedTest, matched_test, text_scores
from ..stats.matched_null import matched_strata
from ..stats.significance import false_discovery_rates
from .chosen_genes import ChosenGenes

CONTROLS_PER_GENE = 5


@dataclass(frozen=True)
class Evidence:
    """What one source says.

    Attributes
    ----------
    source : ``abstracts``, ``pubmed``, ``counts``, ``scores`` or ``simulated``.
    label : its name in reports.
    scores : each background gene's ``pmi`` with its counts, or its ready-made ``score``.
    positive_genes : the selected genes with a positive score.
    paper_test : Fisher's test for positive scores in the selection, which ignores study bias.
    matched : the test against matched random sets; None if there is nothing to match on.
    """

    source: str
    label: str
    scores: pd.DataFrame
    positive_genes: pd.Index
    paper_test: dict[str, float]
    matched: MatchedTest | None

    @property
    def known_scores(self) -> pd.DataFrame:
        """The rows of ``scores`` for the genes that the source counts or lists."""
        return self.scores.dropna(subset="n_gene" if "pmi" in self.scores else "score")

    def ranked(self, genes: pd.Index) -> pd.DataFrame:
        """These genes' rows of ``scores``, the highest first."""
        order = ["pmi", "n_gene"] if "pmi" in self.scores else ["score"]
        return self.scores.loc[genes].sort_values(order, ascending=False, kind="stable")


def literature_evidence(
    study: Study,
    chosen: ChosenGenes,
    disease: str | Iterable[str] = (),
    *,
    abstracts: InputFile | Iterable[InputFile] | None = None,
    counts: InputFile | None = None,
    scores: InputFile | None = None,
    pubmed: PubMed | None = None,
    publications: InputFile | None = None,
    hgnc: GeneNames | None = None,
    animal_studies: bool = False,
    pubmed_sample: int = 300,
    n_draws: int = 10_000,
    seed: int = 0,
) -> list[Evidence]:
    """Score and test the selection with each given source; a simulated study gets made-up counts.

    The null is matched on degree and on ``publications``. Without that table, a source of counts
    matches on its own ``n_gene``. Only a ``pubmed`` client uses the network.
    """
    terms = disease_terms(disease)
    genes = chosen.background.rename("gene")

    def aligned(table: pd.DataFrame, source: InputFile) -> pd.DataFrame:
        return in_study_names(table, study.X.columns, Path(source).name, hgnc).loc[genes]

    traits = pd.DataFrame(index=genes)
    if study.network is not None:
        traits["degree"] = study.network.degrees
    if publications is not None:
        published = aligned(read_publication_counts(publications).to_frame(), publications)
        traits["publications"] = published["publications"].fillna(0)

    sources = []
    if scores is not None:
        table = read_literature_scores(scores, terms).to_frame()
        sources.append(("scores", Path(scores).name, aligned(table, scores)))
    if counts is not None:
        table = aligned(read_literature_counts(counts), counts)
        sources.append(("counts", Path(counts).name, text_scores(table)))
    if files := as_files(abstracts):
        table = count_abstracts(read_abstracts(*files), genes, terms, hgnc, animal_studies)
        sources.append(("abstracts", "the given abstracts", text_scores(table.reindex(genes))))
    if not sources and pubmed is None and study.true_genes is not None:
        table = simulate_literature_counts(study, seed).loc[genes]
        sources.append(("simulated", "simulated counts", text_scores(table)))
    evidence = [_tested(*source, chosen.genes, genes, traits, n_draws, seed) for source in sources]

    if pubmed is not None:
        sample, controls = _genes_to_ask(traits, chosen.genes, pubmed_sample, seed)
        symbols = symbols_for(chosen.genes.union(sample).union(controls), hgnc)
        names = hgnc.full_names if hgnc else None
        table = pubmed.document_counts(symbols.values(), terms, names)
        table = text_scores(table.loc[list(symbols.values())].set_axis(symbols).reindex(genes))
        # The matched controls are no random sample, so the paper's test leaves them out.
        compared = chosen.genes.union(sample)
        evidence.append(
            _tested("pubmed", "PubMed", table, chosen.genes, compared, traits, n_draws, seed)
        )
    return evidence


def as_files(sources: InputFile | Iterable[InputFile] | None) -> list[InputFile]:
    """A parameter that names one file, several or none."""
    return [sources] if isinstance(sources, str | PathLike) else list(sources or ())


def _genes_to_ask(
    traits: pd.DataFrame, selected: pd.Index, n_random: int, seed: int
) -> tuple[pd.Index, pd.Index]:
    """A random sample of the other genes, and a few of each selected gene's own stratum.

    Both follow one shuffle of the background, so another selection finds most of them cached.
    """
    strata = pd.Series(matched_strata(traits), traits.index)
    others = strata.iloc[np.random.default_rng(seed).permutation(len(strata))].drop(selected)
    wanted = others.map(strata[selected].value_counts() * CONTROLS_PER_GENE)
    return others.index[:n_random], others.index[others.groupby(others).cumcount() < wanted]


def _tested(
    source: str,
    label: str,
    scores: pd.DataFrame,
    selected: pd.Index,
    compared: pd.Index,
    traits: pd.DataFrame,
    n_draws: int,
    seed: int,
) -> Evidence:
    if "pmi" in scores:
        counted = scores[scores["status"] != "not counted"]
        positive = counted["pmi"] > 0
        if "publications" not in traits:
            traits = traits.assign(publications=counted["n_gene"].astype(float))
    else:  # A gene that the table does not list has no positive score.
        positive = scores["score"] > 0
    paper_test = over_representation(positive[positive.index.isin(compared)], selected)
    can_match = traits.shape[1] > 0 and 0 < paper_test["n_selected"] < len(positive)
    matched = matched_test(positive, selected, traits, n_draws, seed) if can_match else None
    positive_genes = selected.intersection(positive.index[positive])
    return Evidence(source, label, scores, positive_genes, paper_test, matched)


def literature_tests(
    evidence: Iterable[Evidence], differential: pd.DataFrame, any_difference: float
) -> pd.DataFrame:
    """One row for each source: the selection's positive genes against both nulls.

    Disease genes are neighbours, so a connected selection from noise can beat the matched null.
    ``fdr`` therefore asks for that test, adjusted over the sources, and for a positive gene that is
    differential among all genes (``best_gene_fdr``). It is NaN if either cannot be tested.
    """
    rows = [
        {
            "source": item.label,
            "n_selected": item.paper_test["n_selected"],
            "positive": item.paper_test["overlap"],
            "expected": item.paper_test["expected"],
            "p_value": item.paper_test["p_value"],
            "matched_expected": item.matched.null.mean() if item.matched else np.nan,
            "matched_p_value": item.matched.p_value if item.matched else np.nan,
            "best_gene_fdr": differential.loc[item.positive_genes, "fdr"].min(),
        }
        for item in evidence
    ]
    table = pd.DataFrame(rows)
    if rows:
        matched = false_discovery_rates(table["matched_p_value"].to_numpy())
        table["fdr"] = np.maximum(matched, table["best_gene_fdr"]).clip(lower=any_difference)
    return table
