"""The claims of Vlassis & Glaab (2015), tested.

The paper's data sets, network and simulation are described only in a supplement that we could not
get. Its claims are about the method, so they are tested on whichever real sets are given.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.literature.pubmed import PubMed
from ...data.simulate.studies import simulate_study
from ...data.study import Study
from ...errors import InputError
from ...methods import method_label
from ...models.penalized.genepen import GenePEN
from ...parameter_types import InputFile
from ..chosen_genes import ChosenGenes
from ..comparison import Comparison
from ..cross_validation import nested_cross_validation
from ..enrichment import differential_overlaps, differential_tables
from ..literature import literature_evidence
from ..selections import at_size
from ..simulation_grid import run_simulation_grid
from ..tables import stacked
from . import published
from .claims import Claim, about_real_data, claims_table, listed

RIVALS = ["lasso", "elastic_net", "correlation_pen", "graph_pen"]
PAPER_METHODS = ["genepen", *RIVALS]
COMPARED = [*PAPER_METHODS, "connected_genepen"]  # Our extension is shown, and never judged
SCENARIOS: dict[str, list] = {
    "signal": ["near_hubs", "away_from_hubs", "scattered"],
    "effect": [0.5, 1.0],
}
PAPER_TUNING: dict[str, Any] = {"scoring": "auc", "standardize": True, "calibrate": False}
EQUAL_GENES = 50  # The compared size nearest to the paper's 51
PATH_SIZES = 10, 100
SHARE_TOLERANCE = 0.15
SCORE_TOLERANCE = 0.05  # In AUC or F1
MIN_SIMULATIONS = 10
FEW_SECONDS = 5
CERTIFIED_GAP = 1e-6
EXAMPLE_SET = "parkinson"


@dataclass(frozen=True, eq=False)
class GenepenReplication:
    """What ``replicate_genepen`` found. The real sets' tables include our extension.

    Attributes
    ----------
    claims : each one's ``published`` and ``measured`` figure, ``rule``, ``verdict`` and ``reason``.
    summary, by_size : those of ``Comparison``, for each data set.
    recovery : each method's mean recovery of the true genes, in each simulated scenario.
    timing : the seconds of one fit at the paper's size.
    """

    claims: pd.DataFrame
    summary: pd.DataFrame
    by_size: pd.DataFrame
    recovery: pd.DataFrame
    timing: pd.DataFrame


def replicate_genepen(
    studies: Mapping[str, Study],
    repeats: int = 1,
    simulations: int = 20,
    literature_counts: InputFile | None = None,
    pubmed: bool = False,
    seed: int = 0,
) -> GenepenReplication:
    """Compare the paper's methods on these sets and in simulation, and judge its claims.

    The claims about its Figure 1 use the set named ``parkinson``. Its text scores come from
    ``literature_counts`` or, with ``pubmed``, from PubMed.
    """
    for name, study in studies.items():
        study.require_two_classes("The replication")
        if study.network is None:
            raise InputError(f"The data set {name!r} needs a `network`.")
    comparisons = {
        name: nested_cross_validation(study, COMPARED, repeats=repeats, seed=seed, **PAPER_TUNING)
        for name, study in studies.items()
    }
    summary = stacked({name: it.summary for name, it in comparisons.items()}, "data_set")
    by_size = stacked({name: it.by_size for name, it in comparisons.items()}, "data_set")
    recovery, seconds = _simulated_recovery(simulations, seed), _seconds_of_one_fit(seed)
    gaps = [fit.dual_gap for it in comparisons.values() for fit in it.results["genepen"]]
    example = comparisons.get(EXAMPLE_SET)
    claims = [
        *about_real_data([*connectivity_claims(by_size), prediction_claim(summary)], studies),
        recovery_claim(recovery, simulations),
        *about_real_data(example_claims(example, literature_counts, pubmed), studies),
        *solver_claims(gaps, seconds),
    ]
    timing = pd.DataFrame([(*published.TIMED_SHAPE, seconds)], columns=["n", "p", "seconds"])
    return GenepenReplication(claims_table(claims), summary, by_size, recovery, timing)


def connectivity_claims(by_size: pd.DataFrame) -> Iterator[Claim]:
    """The claims on the largest connected component (LCC), as a share of the selected genes.

    A lasso-like penalty selects hardly more genes than there are samples, so on small sets a
    method is taken at the largest size that it reaches. Fewer genes raise the share.
    """
    reached = by_size[by_size["n_genes"] <= EQUAL_GENES].sort_values("n_genes")
    nearest = reached.groupby(["method", "data_set"]).last()
    means = nearest["lcc_share"].groupby("method").mean()
    size = f"At {EQUAL_GENES} genes, or the most that it reaches,"
    connected, selected = published.GENEPEN_CONNECTED, published.GENEPEN_SELECTED
    figures = {
        "genepen": (connected / selected, f"{connected} of {selected} ({{:.0%}})"),
        "graph_pen": (published.GRAPH_PEN_SHARE, "about {:.0%}"),
    }
    for method, (share, text) in figures.items():
        caveat = " The graph penalty is our reconstruction." * (method == "graph_pen")
        yield Claim(
            f"{method_label(method)}'s genes in one connected component",
            "Section 3",
            text.format(share),
            f"{size} its share averaged over folds and sets is within "
            f"{SHARE_TOLERANCE * 100:.0f} points of that.",
        ).judged(
            ", ".join(
                f"{row.Index} {row.lcc_share:.0%} of {row.n_genes}"
                for row in nearest.loc[method].itertuples()
            ),
            abs(means[method] - share) <= SHARE_TOLERANCE,
            f"The mean is {means[method]:.0%}, on stand-ins for the sets and the network.{caveat}",
        )
    others = means[RIVALS].drop("graph_pen").rename(method_label)
    yield Claim(
        "The other methods' genes in one component",
        "Section 3",
        f"under {published.GRAPH_PEN_SHARE:.0%}",
        f"{size} each one's mean share is under that.",
    ).judged(
        listed(others, ".0%"),
        others.max() < published.GRAPH_PEN_SHARE,
        f"The largest share is {others.max():.0%}.",
    )
    shares = by_size.pivot(index=["data_set", "n_genes"], columns="method", values="lcc_share")
    sizes = shares.index.get_level_values("n_genes")
    path = shares[(sizes >= PATH_SIZES[0]) & (sizes <= PATH_SIZES[1])].dropna(subset="genepen")
    lead = (path["genepen"] - path[RIVALS].max(axis="columns")).dropna()
    yield Claim(
        "GenePEN is more connected than the other methods along the whole path",
        "Section 3, Figures S1 to S3",
        "significantly more",
        "On every set, its share is the highest at each of its sizes from {} to {}.".format(
            *PATH_SIZES
        ),
    ).judged(
        f"highest at {(lead > 1e-9).sum()} of {len(lead)} points",
        len(lead) > 0 and lead.min() > 1e-9,
        f"Its mean lead over the best other method is {100 * lead.mean():+.1f} points.",
    )


def prediction_claim(summary: pd.DataFrame) -> Claim:
    aucs = summary.pivot(index="data_set", columns="method", values="auc")
    lead = (aucs["genepen"].mean() - aucs[RIVALS].mean()).rename(method_label)
    return Claim(
        "GenePEN predicts about as well as the other methods",
        "Sections 1 and 3",
        "comparable",
        f"Averaged over sets, its nested AUC is at most {SCORE_TOLERANCE} under each one's.",
    ).judged(
        f"AUC: {listed(aucs['genepen'], '.2f')}",
        lead.min() >= -SCORE_TOLERANCE,
        f"Against the best other method, {lead.idxmin()}, the difference is {lead.min():+.3f}.",
    )


def recovery_claim(recovery: pd.DataFrame, simulations: int) -> Claim:
    scores = recovery.pivot(index="scenario", columns="method", values="f1")
    lead = scores["genepen"] - scores[RIVALS].max(axis="columns")
    return Claim(
        "In simulation, GenePEN finds the true genes as well as the others, or better",
        "Section 3",
        "consistently similar or better",
        f"In every scenario, its mean F1 is at most {SCORE_TOLERANCE} under the best other one's.",
    ).judged(
        f"F1 {scores['genepen'].min():.2f} to {scores['genepen'].max():.2f}",
        lead.min() >= -SCORE_TOLERANCE,
        f"It differs from the best other method by {lead.min():+.3f} to {lead.max():+.3f}, in "
        f"{len(lead)} scenarios of our own design.",
        f"It takes {MIN_SIMULATIONS} or more simulations." * (simulations < MIN_SIMULATIONS),
    )


def solver_claims(gaps: list[float], seconds: float) -> Iterator[Claim]:
    certified = int(np.sum(np.array(gaps) <= CERTIFIED_GAP))
    yield Claim(
        "The solutions are provably optimal",
        "Abstract, Section 2",
        "a convex program",
        f"Every fold's fit has a duality gap of {CERTIFIED_GAP:g} or less.",
    ).judged(
        f"{certified} of {len(gaps)} fits",
        certified == len(gaps),
        "The gap bounds the distance from the optimum. The solver is ours, not the paper's.",
    )
    is_quick = seconds <= FEW_SECONDS
    yield Claim(
        "Time for {} samples and {:,} genes".format(*published.TIMED_SHAPE),
        "Section 1",
        "a few seconds",
        f"One fit takes at most {FEW_SECONDS} seconds.",
    ).judged(
        f"{'under' if is_quick else 'over'} {FEW_SECONDS} s",
        is_quick,
        "The solver and the machine are ours, not the paper's.",
    )


def _seconds_of_one_fit(seed: int) -> float:
    n_samples, n_genes = published.TIMED_SHAPE
    study = simulate_study(n_samples=n_samples, n_genes=n_genes, seed=seed)
    model = GenePEN(study.network).fit(study.X, study.y)  # Loads the compiled solver
    start = time.perf_counter()
    model.fit(study.X, study.y)
    return time.perf_counter() - start


def _simulated_recovery(repeats: int, seed: int) -> pd.DataFrame:
    runs = run_simulation_grid(
        SCENARIOS, PAPER_METHODS, replicates=repeats, seed=seed, tuning=PAPER_TUNING
    )
    runs["scenario"] = runs["signal"] + ", effect " + runs["effect"].astype(str)
    measures = ["f1", "precision", "recall", "recall_at_size", "n_selected"]
    return runs.groupby(["scenario", "method"], sort=False)[measures].mean().reset_index()


def example_claims(
    comparison: Comparison | None, counts: InputFile | None = None, pubmed: bool = False
) -> list[Claim]:
    """The claims about the genes selected for Parkinson's disease."""
    rule = f"Fisher's one-sided p is under 0.05 for its first {published.GENEPEN_SELECTED} genes."
    differential, literature = (
        Claim(f"The Parkinson's genes are enriched in {what}", "Section 3", "enriched", rule)
        for what in ("differential genes (FDR < 0.05)", "positive text-mining scores")
    )
    if comparison is None or comparison.study.true_genes is not None:
        reason = f"No set named {EXAMPLE_SET!r} was given."
        return [differential.untested(reason), literature.untested(reason)]
    study = comparison.study
    genes = at_size(comparison.models["genepen"], published.GENEPEN_SELECTED, study).selected_genes_
    chosen = ChosenGenes(genes, {}, study.X.columns, "selected by GenePEN")

    def judged(claim: Claim, test: Mapping, caveat: str, if_empty: str) -> Claim:
        return claim.judged(
            f"{test['overlap']} of {test['n_selected']}, p = {test['p_value']:.2g}",
            test["p_value"] < 0.05,
            f"Chance gives {test['expected']:.2g}. {caveat}",
            "" if test["expected"] else if_empty,
        )

    differential = judged(
        differential,
        differential_overlaps(differential_tables(study), chosen).iloc[0].to_dict(),
        "The same samples chose the genes, so some enrichment is built in.",
        "No gene of this set reaches an FDR of 0.05.",
    )
    client = PubMed() if pubmed else None
    evidence = literature_evidence(
        study, chosen, "Parkinson's disease", counts=counts, pubmed=client, seed=comparison.seed
    )
    if not evidence:
        reason = "It needs PubMed's document counts: set pubmed or literature_counts."
        return [differential, literature.untested(reason)]
    source = f"The counts are from {evidence[0].label}."
    empty = "No gene has a positive score."
    return [differential, judged(literature, evidence[0].paper_test, source, empty)]
