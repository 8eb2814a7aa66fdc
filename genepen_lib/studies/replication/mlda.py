"""The claims of Hu, Bull & Jiang (2012), tested.

A figure for one data set is testable only on that set. A claim about the methods is tested on
whichever real sets are given.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from ...data.study import Study
from ...errors import InputError, suggestion
from ..fitting import fit_method
from ..module_description import describe_modules
from ..modules import METHODS, PAPER_SIZES, ModuleComparison, compare_module_classifiers
from ..tables import stacked
from . import published
from .claims import Claim, about_real_data, claims_table, listed

TOLERANCE = 0.03  # In error rate: two of the colon set's 62 samples
LARGER_SIZE = 100  # The Discussion's "up to 100" seeds


@dataclass(frozen=True, eq=False)
class MldaReplication:
    """What ``replicate_mlda`` found.

    Attributes
    ----------
    claims : each one's ``published`` and ``measured`` figure, ``rule``, ``verdict`` and ``reason``.
    own_sets : the data sets that match the paper's Table 1; the others are stand-ins.
    error_rates : ours for each data set, statistic, size and method, beside the ``published``.
    modules : the 50 modules of each whole data set.
    """

    claims: pd.DataFrame
    own_sets: list[str]
    error_rates: pd.DataFrame
    modules: pd.DataFrame


def is_papers_own(name: str, study: Study) -> bool:
    """Whether the class sizes are those of Table 1, and the number of rows within 1% of its."""
    tumours, normals, features = published.MLDA_SETS[name]
    rows = study.counts.get("rows_read", study.X.shape[1])
    sizes = study.y.sum(), len(study.y) - study.y.sum()
    is_real = study.true_genes is None
    return bool(is_real and sizes == (tumours, normals) and abs(rows / features - 1) <= 0.01)


def replicate_mlda(
    studies: Mapping[str, Study], repeats: int = 10, seed: int = 0
) -> MldaReplication:
    """Run the paper's study on sets named ``colon``, ``prostate`` or ``lung``, and judge it."""
    for name in studies.keys() - published.MLDA_SETS.keys():
        raise InputError(f"Unknown data set {name!r}. {suggestion(name, published.MLDA_SETS)}")
    for study in studies.values():
        study.require_two_classes("The replication")
    comparisons = {
        name: compare_module_classifiers(
            study, (*PAPER_SIZES, LARGER_SIZE), repeats=repeats, seed=seed
        )
        for name, study in studies.items()
    }
    modules = stacked(
        {name: _modules(studies[name], it) for name, it in comparisons.items()}, "data_set"
    )
    rates = stacked({name: it.error_rates for name, it in comparisons.items()}, "data_set")
    own = [name for name, study in studies.items() if is_papers_own(name, study)]
    claims = judge_mlda(rates, modules, own, studies)
    rates = rates.merge(published_rates().rename(columns={"error": "published"}), how="left")
    return MldaReplication(claims, own, rates, modules)


def _modules(study: Study, comparison: ModuleComparison) -> pd.DataFrame:
    model = fit_method(study, "MLDA", size=max(PAPER_SIZES))
    summary = describe_modules(study, model, comparison.fold_modules["t"]).summary
    return summary[["module", "n_genes", "mean_correlation"]]


def published_rates() -> pd.DataFrame:
    """Tables 2 to 5, in the layout of our error rates."""
    return pd.concat(
        table.errors.melt(value_name="error", ignore_index=False)
        .reset_index()
        .assign(data_set=table.data_set, statistic=table.statistic)
        for table in published.ERROR_TABLES
    )


def judge_mlda(
    rates: pd.DataFrame, modules: pd.DataFrame, own_sets: list[str], studies: Mapping[str, Study]
) -> pd.DataFrame:
    """Every claim, judged on these error rates and modules."""
    general = *_method_claims(rates), *_robustness_claims(rates), *_module_claims(modules)
    claims = [
        *(it for table in published.ERROR_TABLES for it in _table_claims(table, rates, own_sets)),
        _prostate_claim(rates, own_sets),
        *about_real_data(general, studies),
    ]
    return claims_table(claims)


def _grid(rates: pd.DataFrame, statistic: str, column: str = "error") -> pd.DataFrame:
    """(Data set, size) × method, at the paper's sizes."""
    rows = rates[(rates["statistic"] == statistic) & (rates["n_seeds"] <= max(PAPER_SIZES))]
    return rows.pivot(index=["data_set", "n_seeds"], columns="method", values=column)[[*METHODS]]


def _means(rates: pd.DataFrame, statistic: str = "t") -> pd.DataFrame:
    return _grid(rates, statistic).groupby("data_set").mean()


def _table_claims(
    table: published.ErrorTable, rates: pd.DataFrame, own_sets: list[str]
) -> Iterator[Claim]:
    name, theirs = table.data_set, table.errors.mean()
    where = f"{name} set" + " with SAM" * (table.statistic == "sam")
    rule = f"The mean error over the seven sizes is within {TOLERANCE} of the table's."
    best = Claim(
        f"Best numbers of seeds on the {where}",
        f"Results, {table.name}",
        listed(pd.Series(table.best_sizes), "d"),
        "Each method's error at that size is within one sample of its lowest.",
    )
    whole = Claim(f"Errors on the {where}", table.name, listed(theirs), rule)
    if name not in set(rates["data_set"]):
        yield from (claim.untested(f"No {name} set was given.") for claim in (whole, best))
        return
    grid = _grid(rates, table.statistic).loc[name]
    ours, best_sizes = grid.mean(), listed(grid[list(table.best_sizes)].idxmin(), "d")
    if name not in own_sets:
        stand_in = f"The {name} set is a stand-in, and the figures belong to the paper's own."
        yield from (whole.untested(stand_in, listed(ours)), best.untested(stand_in, best_sizes))
        return
    separated = _grid(rates, table.statistic, "separated_share").loc[name].mean()
    for method, gap in (ours - theirs).items():
        reason = f"It differs by {gap:+.3f} on the paper's own set."
        if separated[method] > 0:
            reason += f" In {separated[method]:.0%} of its fits the training classes separate."
        claim = Claim(f"{method}'s error on the {where}", table.name, f"{theirs[method]:.3f}", rule)
        yield claim.judged(f"{ours[method]:.3f}", abs(gap) <= TOLERANCE, reason)
    excess = max(grid.at[size, it] - grid[it].min() for it, size in table.best_sizes.items())
    one_sample = 1 / sum(published.MLDA_SETS[name][:2])
    reason = f"The published sizes cost {excess:.3f} or less; one sample is {one_sample:.3f}."
    yield best.judged(best_sizes, excess <= one_sample + 1e-9, reason)


def _prostate_claim(rates: pd.DataFrame, own_sets: list[str]) -> Claim:
    ours = _means(rates).mean(axis="columns")
    return Claim(
        "The prostate set is the hardest",
        "Results, Tables 2 to 4",
        listed(_means(published_rates()).mean(axis="columns")),
        "Its error, averaged over methods and sizes, is the highest.",
    ).judged(
        listed(ours),
        ours.idxmax() == "prostate",
        f"The {ours.idxmax()} set has the highest error.",
        "It needs all three of the paper's sets." * (len(own_sets) < len(published.MLDA_SETS)),
    )


def _method_claims(rates: pd.DataFrame) -> Iterator[Claim]:
    """Each measure is taken alike from our errors and from the published tables."""
    ours, theirs = _means(rates), _means(published_rates())

    def behind(means: pd.DataFrame) -> pd.Series:
        return means["MLDA"] - means.drop(columns="MLDA").min(axis="columns")

    yield Claim(
        "MLDA is better than, or comparable to, every other method",
        "Results, Tables 2 to 4",
        f"MLDA − best other: {listed(behind(theirs), '+.3f')}",
        f"On every set, its mean error is at most {TOLERANCE} over the best other method's.",
    ).judged(
        listed(behind(ours), "+.3f"),
        behind(ours).max() <= TOLERANCE,
        f"It has the lowest error on {(behind(ours) < 0).sum()} of {len(ours)} sets; at worst, "
        f"the difference is {behind(ours).max():+.3f}.",
    )

    def wins(errors: pd.DataFrame) -> pd.Series:
        grid = _grid(errors, "t")
        return grid[["DLDA", "1NN", "SVM"]].gt(grid["MLDA"] + 1e-9, axis="index").mean()

    yield Claim(
        "MLDA beats DLDA, 1NN and the SVM in many situations",
        "Discussion, Tables 2 to 4",
        f"cells won: {listed(wins(published_rates()), '.0%')}",
        "Against each, it has the lower error in over half of the cells (data set × size).",
    ).judged(
        listed(wins(rates), ".0%"),
        wins(rates).min() > 0.5,
        f"It wins least often against {wins(rates).idxmin()}.",
    )

    def sam_lead(errors: pd.DataFrame) -> pd.Series:
        return _means(errors, "sam").mean()

    yield Claim(
        "With SAM, MLDA has the lowest error overall",
        "Results, Table 5",
        listed(sam_lead(published_rates()).nsmallest(2)),
        "Its error, averaged over sets and sizes, is the lowest.",
    ).judged(
        listed(sam_lead(rates).nsmallest(2)),
        sam_lead(rates).idxmin() == "MLDA",
        f"MLDA ranks {sam_lead(rates).rank(method='min')['MLDA']:.0f} of {len(METHODS)}.",
    )
    yield Claim(
        "The tree does worst",
        "Results, Tables 2 to 4",
        listed(theirs.mean().nlargest(2)),
        "Its error, averaged over sets and sizes, is the highest.",
    ).judged(
        listed(ours.mean().nlargest(2)),
        ours.mean().idxmax() == "Tree",
        f"{ours.mean().idxmax()} has the highest error.",
    )
    gaps = ours["DLDA"] - ours["SVM"]
    yield Claim(
        "DLDA is comparable to the SVM",
        "Results, Tables 2 to 4",
        f"DLDA − SVM: {listed(theirs['DLDA'] - theirs['SVM'], '+.3f')}",
        f"On every set, its mean error is at most {TOLERANCE} over the SVM's.",
    ).judged(
        listed(gaps, "+.3f"),
        gaps.max() <= TOLERANCE,
        f"At DLDA's worst, the difference is {gaps.max():+.3f}.",
    )


def _robustness_claims(rates: pd.DataFrame) -> Iterator[Claim]:
    def sam_gap(errors: pd.DataFrame) -> pd.Series:
        return (_means(errors, "sam") - _means(errors)).abs().unstack().dropna()

    method, name = sam_gap(rates).idxmax()
    yield Claim(
        "Seeds by SAM and by t give similar errors",
        "Results, Tables 4 and 5",
        f"largest gap {sam_gap(published_rates()).max():.3f}",
        f"For every method and set, the mean errors are within {TOLERANCE}.",
    ).judged(
        f"largest gap {sam_gap(rates).max():.3f}",
        sam_gap(rates).max() <= TOLERANCE,
        f"The largest gap is {method}'s, on the {name} set.",
    )
    by_t = rates[rates["statistic"] == "t"].pivot_table("error", "n_seeds", "method")
    gains = by_t.iloc[:-1].min() - by_t.iloc[-1]
    yield Claim(
        "More seeds, up to 100, are not better",
        "Results and Discussion",
        "not shown",
        f"Averaged over sets, no method gains over {TOLERANCE} on its best size up to 50.",
    ).judged(
        f"largest gain {gains.max():+.3f}",
        gains.max() <= TOLERANCE,
        f"{gains.idxmax()} gains most, or loses least, at {by_t.index[-1]} seeds.",
    )


def _module_claims(modules: pd.DataFrame) -> Iterator[Claim]:
    sizes, correlations = modules["n_genes"], modules["mean_correlation"].dropna()
    share = sizes.between(*published.MODULE_SIZES).mean()
    yield Claim(
        "Genes in a module",
        "Results",
        "{} to {}".format(*published.MODULE_SIZES),
        "At least 90% of the modules are in that range.",
    ).judged(
        f"{sizes.min()} to {sizes.max()}",
        share >= 0.9,
        f"{share:.0%} are in the range. The lower end is no test: we chose to prefer modules of "
        "two or more genes because of it.",
    )
    share = correlations.between(*published.MODULE_CORRELATIONS).mean()
    yield Claim(
        "Mean correlation within a module",
        "Results",
        "usually {} to {}".format(*published.MODULE_CORRELATIONS),
        "Over half of the modules are in that range.",
    ).judged(
        "middle half {:.2f} to {:.2f}".format(*correlations.quantile([0.25, 0.75])),
        share > 0.5,
        f"{share:.0%} are in the range.",
    )
