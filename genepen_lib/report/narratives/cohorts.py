"""Whether the signature held in left-out cohorts, and where it did not."""

import pandas as pd

from ...methods import method_label
from ...stats.meta_analysis import AcrossCohorts
from ...studies.cohorts import LeftOutCohorts, MetaAnalysis
from ...studies.nulls import NetworkNulls
from ...wording import counted, listed, p_text, with_interval
from . import nulls as of_nulls
from . import outcomes as of_outcomes

FDR = 0.05
FEW_COHORTS = 5  # With fewer, the variance between cohorts is hardly known.
_OPENINGS = {
    "confirmed": "The signature held",
    "inconclusive": "The signature is not shown to hold",
    "reversed": "The signature did worse than chance",
}


def findings(
    result: LeftOutCohorts, meta: MetaAnalysis, nulls: NetworkNulls | None = None
) -> list[str]:
    """The verdict and its exceptions first, then pooling's gain, the genes and the network."""
    study = result.signature.study
    where = f"in the {len(result.summary)} cohorts, each left out in turn"
    return [
        accuracy_findings(result.accuracy, where),
        heterogeneity(result.accuracy),
        ""
        if study.outcome.kind == "binary"
        else of_outcomes.findings(result.performance, result.verdict == "confirmed"),
        _pooling(result),
        _genes(result, meta),
        of_nulls.findings(study, nulls) if nulls else "",
    ]


def answers(result: LeftOutCohorts, nulls: NetworkNulls | None = None) -> dict[str, list[str]]:
    """For the front page."""
    where = f"in the {len(result.summary)} cohorts, when it was made anew without each in turn"
    return {
        "accuracy": [accuracy_findings(result.accuracy, where)],
        "network": [of_nulls.answer(nulls)] if nulls else [],
    }


def accuracy_findings(accuracy: AcrossCohorts, where: str, subject: str = "The signature") -> str:
    """The verdict over the cohorts, then those in which it differs."""
    overall, table = accuracy.overall, accuracy.table
    opening = _OPENINGS[accuracy.verdict].replace("The signature", subject)
    outcome = next(iter(accuracy.tests.values()))[0]
    sentences = [f"{opening} {where}: {of_outcomes.estimate(outcome, *overall[:3])}."]
    estimates = with_interval(table[accuracy.metric.columns], "z.2f")

    def named(verdict: str) -> str:
        chosen = estimates[table["verdict"] == verdict]
        return "; ".join(f"{name}, {estimate}" for name, estimate in chosen.items())

    if (table["verdict"] == "confirmed").all():
        sentences.append("It is clearly above chance in each of them.")
    if named("reversed"):
        sentences.append(
            f"It failed, ranking the samples the wrong way round, in {named('reversed')}. Check "
            "how the outcome is named there."
        )
    if named("inconclusive"):
        sentences.append(f"It is not shown to beat chance in {named('inconclusive')}.")
    if accuracy.verdict != "confirmed" and named("confirmed"):
        sentences.append(f"It passes in {named('confirmed')}, but one of several can by luck.")
    return " ".join(sentences)


def heterogeneity(accuracy: AcrossCohorts) -> str:
    """Whether the cohorts differ by more than their sizes explain."""
    overall = accuracy.overall
    figures = f"I² = {overall.i2:.0%}, {p_text(overall.heterogeneity_p_value)}"
    if overall.heterogeneity_p_value < 0.05:
        return (
            f"The cohorts differ by more than chance ({figures}), so a new one may fall well "
            "outside the summary's interval."
        )
    caveat = " So few cohorts can hide a real difference." * (len(accuracy.table) < FEW_COHORTS)
    return f"The cohorts do not differ clearly more than chance would give ({figures}).{caveat}"


def _pooling(result: LeftOutCohorts) -> str:
    alone = result.pairs.mean().dropna()
    if len(result.summary) < 3 or alone.empty or result.verdict != "confirmed":
        return ""
    return (
        f"A model of one cohort alone averages {alone.mean():.2f} in the others, and a model of "
        f"all the rest {result.summary.loc[alone.index, result.accuracy.metric.name].mean():.2f}."
    )


def _genes(result: LeftOutCohorts, meta: MetaAnalysis) -> str:
    table, genes = meta.table, result.signature.genes
    passing = table["fdr"] < FDR
    if not passing.any():
        return (
            f"In the meta-analysis of {table['fdr'].count():,} genes, none has an FDR under {FDR}."
        )
    own = table.loc[genes]
    agreeing = (own["same_direction"] == own["n_cohorts"]) & (own["n_cohorts"] > 1)
    return (
        f"In the meta-analysis, {passing.sum():,} of {table['fdr'].count():,} genes have an FDR "
        f"under {FDR}. Of the signature's {counted(len(genes), 'gene')}, {passing[genes].sum()} "
        f"do, and {agreeing.sum()} go the same way in every cohort that measures them; but these "
        "cohorts chose them, so that is no test of the signature."
    )


def notices(result: LeftOutCohorts) -> list[str]:
    """What limits the results."""
    said = [f"{name} has no model of its own. {why}" for name, why in result.unfitted.items()]
    measured = result.summary["measured"]
    if lacking := [f"{name} ({share:.0%})" for name, share in measured.items() if share < 0.75]:
        said.append(
            f"Only part of their model's genes are measured in {listed(lacking)}. The others "
            "took their training means, which weakens the scores there."
        )
    if result.signature.model.record.covariates.levels:
        said.append(
            "The fits are adjusted for the covariates, and the scores are the genes' alone."
        )
    return said


def readable_summary(result: LeftOutCohorts) -> pd.DataFrame:
    """``summary``, with intervals and shares written out."""
    table, metric = result.summary, result.accuracy.metric
    columns = {
        "Samples": table["samples"],
        f"{metric.label} (95% interval)": with_interval(table[metric.columns], "z.2f"),
        "Genes": table["n_genes"],
        "Measured": table["measured"].map("{:.0%}".format, na_action="ignore"),
        "In the signature": table["in_signature"].map("{:.0%}".format, na_action="ignore"),
    }
    return pd.DataFrame(columns).rename_axis("Left out")


def readable_genes(genes: pd.DataFrame) -> pd.DataFrame:
    """Rows of the meta-analysis, with headings in words."""
    columns = {
        **genes.filter(["class"]).rename(columns=str.capitalize),
        "Effect": genes["effect"],
        "Standard error": genes["se"],
        "FDR": genes["fdr"],
        "Cohorts": genes["n_cohorts"],
        "Same direction": genes["same_direction"],
        "I²": genes["i2"].map("{:.0%}".format, na_action="ignore"),
        "In the signature": genes["in_signature"],
    }
    return pd.DataFrame(columns).rename_axis("Gene")


def summary_method(accuracy: AcrossCohorts) -> str:
    """How the cohorts' estimates were pooled, for a manuscript."""
    scale = "as Fisher's z" if accuracy.metric.name == "correlation" else "on the arcsine scale"
    text = (
        f"The cohorts' estimates were pooled {scale}, with random effects (Paule & Mandel "
        "1982) and Cochran's test of heterogeneity."
    )
    return text + (accuracy.inflation > 1) * (
        " Each cohort trains the models that test the others, so the variance of their mean was "
        "doubled, a choice of ours."
    )


def methods(result: LeftOutCohorts, meta: MetaAnalysis, nulls: NetworkNulls | None = None) -> str:
    """What was done, for a manuscript."""
    signature, study = result.signature, result.signature.study
    return " ".join(
        [
            f"We combined {len(result.summary)} cohorts ({len(study.y):,} samples, "
            f"{study.X.shape[1]:,} genes). Each was prepared by itself, centred gene by gene and "
            "divided by its median gene's SD, and had its own baseline in every fit.",
            f"{method_label(signature.method)} was fitted and tuned on all cohorts but one (seed "
            f"{signature.settings['seed']}), and scored that one after its genes had been "
            "standardised without its labels. The same was done from each cohort alone.",
            summary_method(result.accuracy),
            *filter(None, [of_outcomes.methods(result.performance)]),
            f"Genes' effects ({meta.unit}) were pooled by DerSimonian and Laird's (1986) method, "
            "with the Benjamini–Hochberg adjustment.",
            *([of_nulls.methods(nulls)] if nulls else []),
        ]
    )
