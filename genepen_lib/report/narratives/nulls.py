"""The section "Did the network help?", and its verdict in plain words."""

from typing import Any, NamedTuple

import pandas as pd

from ...data.study import Study
from ...plot.nulls import KINDS, nulls_figure
from ...studies.nulls import LEAST_REWIRINGS, LEVEL, NetworkNulls, did_network_help
from ...wording import listed, p_text
from ..page.report import Report
from .cross_validation_tables import with_interval

_HEADLINES = {
    "helped": "The network helped.",
    "hurt": "The network hurt: genes chosen without it separate the classes clearly better.",
    "no_signal": (
        "There is no evidence that the network helped: the connected genes are not shown to "
        "predict the classes better than chance."
    ),
    "too_few_rewirings": (
        f"Whether the network helped is untested: that takes at least {LEAST_REWIRINGS} rewired "
        "networks."
    ),
    "as_rewired": (
        "There is no evidence that the network helped: the real wiring did not clearly beat "
        "random wiring."
    ),
    "as_no_network": (
        "There is no evidence that the network helped: the real wiring beat random wiring, but "
        "did not clearly beat using no network."
    ),
}


class NullSection(NamedTuple):
    """Sentences for the report's findings, and for its methods. Empty if nothing was tested."""

    findings: tuple[str, ...] = ()
    methods: str = ""


def show_network_nulls(
    report: Report, study: Study, *, n_genes: int = 50, rewirings: int = 99, **options: Any
) -> NullSection:
    """Run ``did_network_help`` with these options, and show its figure, tables and verdict."""
    if study.network is None or not study.network.n_edges:
        report.text("Not tested: the study has no network.")
        return NullSection()
    if rewirings == 0:
        report.text("Not tested: rewirings is set to 0.")
        return NullSection()
    if n_genes >= study.X.shape[1]:
        report.text(
            f"Not tested: at {n_genes} genes every network would select all {study.X.shape[1]}. "
            "Set null_genes lower."
        )
        return NullSection()
    nulls = did_network_help(study, n_genes, rewirings=rewirings, **options)
    report.text(
        "A search for connected genes finds them in any network, so connectivity proves nothing. "
        f"Here Connected GenePEN is refitted at {nulls.n_genes} genes with no network, and with "
        "rewired ones in which each gene keeps its number of partners but gets random partners. "
        "Fits are compared by how far apart they put held-out cases and controls, a measure that, "
        "unlike the AUC, still tells good models apart."
    )
    report.figure(
        "network_nulls",
        nulls_figure(nulls.fits),
        "Each dot is one cross-validated model, and a black bar marks their mean.",
    )
    report.table(
        "network_nulls",
        nulls.summary.rename(index=KINDS),
        "The gain is the real network's separation less the row's. Fits as good separate at least "
        "as well as the real network's. P-values are one-sided.",
        shown=_readable(nulls.summary),
    )
    report.table("network_null_fits", nulls.fits, "Every fit.", rows=0)
    caveat = () if study.covariates is None else ("All these fits include the covariates.",)
    if context := context_sentences(nulls):
        report.text(" ".join([*context, *caveat]))
    verdict = (*verdict_sentences(nulls), *caveat)
    report.notice(" ".join(verdict))
    return NullSection(verdict, methods_sentences(nulls))


def _readable(summary: pd.DataFrame) -> pd.DataFrame:
    gains = with_interval(summary[["gain", "gain_low", "gain_high"]].dropna(), "+z.2f")
    counts = summary[["as_good", "n_fits"]].dropna().astype(int).astype(str)
    columns = {
        "AUC": summary["auc"],
        "Separation (SD)": summary["separation"],
        "Gain (90% interval)": gains,
        "Fits as good": counts["as_good"] + " of " + counts["n_fits"],
        "p": summary["p_value"],
    }
    return pd.DataFrame(columns, index=summary.index).rename(index=KINDS).rename_axis("Genes from")


def verdict_sentences(nulls: NetworkNulls) -> tuple[str, ...]:
    """The verdict, then the effect sizes and p-values that it rests on."""
    real, alone = nulls.summary.loc["real"], nulls.summary.loc["no_network"]
    if nulls.verdict == "no_signal":
        low, high = nulls.auc_interval
        return (
            _HEADLINES["no_signal"],
            f"At {nulls.n_genes} genes their held-out AUC is {real['auc']:.2f} "
            f"(95% interval {low:.2f} to {high:.2f}), and {alone['auc']:.2f} with no network.",
        )
    if nulls.verdict == "hurt":
        return (
            _HEADLINES["hurt"],
            f"With {nulls.n_genes} connected genes, held-out cases and controls lie "
            f"{real['separation']:.2f} SD apart, against {alone['separation']:.2f} with no network "
            f"(a change of {alone['gain']:+.2f}; 90% interval {alone['gain_low']:+.2f} to "
            f"{alone['gain_high']:+.2f}).",
            f"The AUC is {real['auc']:.3f}, against {alone['auc']:.3f}.",
        )
    rewired = nulls.summary.loc["rewired"]
    return (
        _HEADLINES[nulls.verdict],
        f"With {nulls.n_genes} genes connected in the real network, held-out cases and controls "
        f"lie {real['separation']:.2f} SD apart, against {rewired['separation']:.2f} with rewired "
        f"networks ({p_text(rewired['p_value'])}) and {alone['separation']:.2f} with no network "
        f"({p_text(alone['p_value'])}).",
        f"The AUC is {real['auc']:.3f}, against {rewired['auc']:.3f} and {alone['auc']:.3f}.",
    )


def context_sentences(nulls: NetworkNulls) -> list[str]:
    """What the random gene sets and the permuted labels show."""
    sentences = []
    if "random_genes" in nulls.summary.index:
        row = nulls.summary.loc["random_genes"]
        outcome = (
            "The chosen genes separate the classes better than these"
            if row["p_value"] <= LEVEL
            else "The chosen genes are not shown to separate the classes better than these"
        )
        sentences += [
            f"Random sets of {nulls.n_genes} genes reach a mean AUC of {row['auc']:.2f}.",
            f"{outcome} ({p_text(row['p_value'])}).",
        ]
        if row["auc"] >= 0.7:
            sentences.append(
                "Where random genes predict this well, accuracy alone says little about whether "
                "a gene list is biologically special."
            )
    if "permuted_labels" in nulls.summary.index:
        row = nulls.summary.loc["permuted_labels"]
        sentences.append(
            f"With permuted labels the mean AUC is {row['auc']:.2f}, and {row['as_good']:.0f} of "
            f"{row['n_fits']:.0f} permutations separate as well as the true labels "
            f"({p_text(row['p_value'])})."
        )
    return sentences


def methods_sentences(nulls: NetworkNulls) -> str:
    """The test, for a manuscript."""
    counts = nulls.summary["n_fits"]
    rivals = {
        "random_genes": "random gene sets of the same size",
        "permuted_labels": "permutations of the labels",
    }
    context = listed(f"{counts[k]} {name}" for k, name in rivals.items() if k in counts)
    return (
        f"To test the network, Connected GenePEN at {nulls.n_genes} genes was cross-validated "
        f"({nulls.n_folds} folds) with the real network, with none, and with {counts['rewired']} "
        "networks rewired by degree-preserving edge swaps. Fits were compared by Cohen's d of the "
        "held-out log odds, in a one-sided jackknife test over patients; against random fits, the "
        "p-value is the larger of that test's and the rank's. The network was said to help if the "
        f"AUC's 95% interval lay above 0.5 and both comparisons gave p ≤ {LEVEL}, and to hurt if "
        "the fit without it predicted and won by the same test. The rule is our own."
        + (f" Further nulls were {context}." if context else "")
    )
