"""The cross-validation report's findings and notices. It also offers its methods and tables."""

from collections.abc import Iterator

import pandas as pd

from ...methods import CONNECTED, COVARIATES_ONLY, method_label
from ...studies.comparison import Comparison
from ...studies.nulls import NetworkNulls
from ...wording import counted, listed, without_covariates
from . import nulls as of_nulls
from . import outcomes as of_outcomes
from . import signature as of_signature
from .cross_validation_methods import methods as methods
from .cross_validation_tables import featured_graphs as featured_graphs
from .cross_validation_tables import readable_equal_size as readable_equal_size
from .cross_validation_tables import readable_genes as readable_genes
from .cross_validation_tables import readable_summary as readable_summary

FEW_SAMPLES = 15  # In the smallest class, or events
RECURRING = 0.5  # Share of the subsamples
SAMPLES_PER_COVARIATE = 5  # Of the smaller class; with fewer, unpenalised weights overfit


def findings(
    comparison: Comparison, genes: pd.DataFrame, nulls: NetworkNulls | None = None
) -> list[str]:
    """One short paragraph per question; empty where a question does not arise."""
    own = genes[(genes["method"] == comparison.gene_methods[0]) & ~genes["link"]]
    parts = (
        _accuracy(comparison),
        _own_measures(comparison),
        _covariates(comparison),
        _recurring_genes(comparison, own),
        [of_nulls.findings(comparison.study, nulls)] if nulls else [],
        _ranking(comparison),
        _planted(comparison, own),
    )
    return [" ".join(sentences) for sentences in parts]


def answers(comparison: Comparison, nulls: NetworkNulls | None = None) -> dict[str, list[str]]:
    """For the front page, about the signature alone."""
    own = [*_accuracy(comparison, alone=True), comparison.metric.meaning]
    if comparison.study.outcome.kind == "binary":
        own += _own_measures(comparison)
    if comparison.study.covariates is not None:
        names = listed(comparison.study.covariates.columns)
        adds = comparison.beats_covariates[comparison.gene_methods[0]]
        own.append(f"The genes {'add' if adds else 'are not shown to add'} to {names}.")
    return {
        "accuracy": [" ".join(["In samples of this study that were held out,", *own])],
        "network": [of_nulls.answer(nulls)] if nulls else [],
    }


def about_performance(comparison: Comparison) -> str:
    """What the figure and the measures of the reference's held-out predictions rest on."""
    text = (
        "Each sample is scored once, by the model of the first draw of the folds that left it out. "
        f"So the {comparison.metric.label} may differ from the mean over all folds above."
    )
    return text + (not _is_calibrated(comparison)) * (
        " These are the method's own scores. Its saved model is rescaled to give probabilities, so "
        "the calibration here does not apply to that."
    )


def _is_calibrated(comparison: Comparison) -> bool:
    return hasattr(comparison.models[comparison.gene_methods[0]], "calibration_factor_")


def _accuracy(comparison: Comparison, alone: bool = False) -> Iterator[str]:
    study, summary = comparison.study, comparison.summary.set_index("method")
    metric, (verb, target, *_) = comparison.metric, of_outcomes.words(study.outcome)
    for position, method in enumerate(comparison.featured_methods[: 1 if alone else None]):
        (value, low, high), label = summary.loc[method, metric.columns], method_label(method)
        doubtful = not comparison.beats_chance[method]
        interval = f"{low:z.2f} to {high:z.2f}"
        if position:
            doubt = ", which could be chance" if doubtful else ""
            yield f"For comparison, {label} reaches {value:z.2f} ({interval}){doubt}."
            continue
        label = f"The signature's method, {label}," if comparison.has_signature else label
        label = "it" if alone else label
        if method not in _unadjusted(comparison) and study.covariates is not None:
            label = label.rstrip(",") + ", together with the covariates,"
        level = (value - metric.lowest) / (1 - metric.lowest)  # On the scale of an AUC
        if doubtful and level >= 0.9:
            verdict = f"seems to {verb} {target}, though not beyond chance,"
        elif doubtful:
            verdict = f"did not clearly {verb} {target}"
        else:
            quality = {0.9: "very well", 0.8: "well", 0.7: "moderately well", 0: "only weakly"}
            how = next(word for least, word in quality.items() if level >= least)
            verdict = f"{verb}s {target} {how}"
        figures = of_outcomes.estimate(study.outcome, value, low, high)
        yield (
            f"{label} {verdict}: {figures}."
            if alone
            else f"{label} {verdict} in samples it had not seen: {figures}."
        )
    if not comparison.genes_predict:
        whose = "Its" if alone else f"{method_label(comparison.gene_methods[0])}'s"
        yield f"{whose} genes are not shown to predict: they are leads at best, not biomarkers."
    if study.outcome.most_folds < FEW_SAMPLES:
        yield f"With only {study.outcome.size_text}, every figure here is rough."


def _own_measures(comparison: Comparison) -> Iterator[str]:
    if comparison.study.outcome.kind != "binary":
        yield of_outcomes.findings(comparison.performance, comparison.genes_predict)
    elif comparison.genes_predict:
        yield of_outcomes.calls(comparison.performance)


def _unadjusted(comparison: Comparison) -> list[str]:
    """The methods that take none of the study's covariates."""
    bare = [m for m, model in comparison.models.items() if not getattr(model, "covariates", None)]
    return [] if comparison.study.covariates is None else bare


def _covariates(comparison: Comparison) -> Iterator[str]:
    if comparison.study.covariates is None:
        return
    pairs = comparison.differences
    pair = pairs[pairs["method"] == COVARIATES_ONLY].iloc[0]
    names = listed(comparison.study.covariates.columns)
    but = f" but {listed(map(method_label, bare))}" if (bare := _unadjusted(comparison)) else ""
    alone = f"{comparison.metric.a_label} of {comparison.aucs[COVARIATES_ONLY].mean():z.2f}"
    yield f"Every model{but} includes {names}. With no genes, that gives {alone}."
    adds = comparison.beats_covariates[pair["reference"]]
    verdict = ", a clear gain" if adds else ", so they are not shown to add anything"
    verdict *= comparison.study.outcome.kind != "survival"  # The hazard ratio has given it.
    yield (
        f"{method_label(pair['reference'])}'s genes change it by {-pair.iloc[2]:+z.2f} "
        f"({-pair['high']:+z.2f} to {-pair['low']:+z.2f}){verdict}."
    )


def _recurring_genes(comparison: Comparison, chosen: pd.DataFrame) -> Iterator[str]:
    if "frequency" not in chosen:
        return
    recurring = chosen[chosen["frequency"] >= RECURRING]
    if len(recurring):
        leaders = recurring.sort_values("frequency", ascending=False, kind="stable")["gene"]
        yield (
            "In refits on random halves of the samples, "
            f"{len(recurring)} of its {len(chosen)} genes {'is' if len(recurring) == 1 else 'are'} "
            f"chosen at least half the time, led by {listed(leaders[:5])}."
        )
        if not comparison.genes_predict:
            yield "Halves share the study's chance patterns, so genes recur even in pure noise."
        elif len(recurring) < len(chosen):
            yield "The others depend more on which samples were collected."
    elif len(chosen):
        yield (
            "In refits on random halves of the samples, none of its genes is chosen even half "
            "the time, so expect another cohort to give another list."
        )


def _ranking(comparison: Comparison) -> Iterator[str]:
    aucs = comparison.aucs[comparison.gene_methods].mean()
    if len(aucs) < 2:
        return
    pairs, clear = comparison.differences, comparison.clear_differences
    low, high = f"{aucs.min():.2f}", f"{aucs.max():.2f}"
    if low == high:
        every = "Both" if len(aucs) == 2 else f"All {len(aucs)}"
        yield f"{every} methods compared reach {comparison.metric.a_label} of {high}."
        return
    label = comparison.metric.label
    yield f"The {len(aucs)} methods compared range from {low} to {high} in {label}."
    if clear.empty:
        yield "Allowing for the number of comparisons, none is clearly ahead of another."
    else:
        pair = clear.loc[clear["p_holm"].idxmin()]
        names = [method_label(pair["method"]), method_label(pair["reference"])]
        better, worse = names if pair.iloc[2] > 0 else names[::-1]
        yield (
            f"Allowing for the {counted(len(pairs), 'comparison')}, {len(clear)} "
            f"{'stands' if len(clear) == 1 else 'stand'} out, above all {better} over {worse}."
        )
    fair = f"{comparison.auc_of_picking_best:.2f}"
    if comparison.metric.by_chance < float(fair) < float(high):
        yield f"The top score owes something to luck: from picking the winner, expect {fair}."


def _planted(comparison: Comparison, genes: pd.DataFrame) -> Iterator[str]:
    planted = comparison.study.true_genes
    if planted is None or planted.empty:
        return
    found = f"{method_label(comparison.gene_methods[0])} finds {genes['planted'].sum()}"
    yield f"The study is simulated. Of its {len(planted)} planted genes, {found}."


def notices(comparison: Comparison, folds: int) -> list[str]:
    """Where the run differs from what was asked for."""
    said = [f"{method_label(m)} is left out. {why}" for m, why in comparison.left_out.items()]
    others = [*comparison.models][comparison.has_signature :]  # The signature has its own notices.
    said += [without_covariates(method_label(m)) for m in _unadjusted(comparison) if m in others]
    said += [
        f"{method_label(method)} is not linear, so it has no gene weights and is not saved."
        for method in comparison.gene_methods
        if method not in comparison.linear_methods
    ]
    if (filled := comparison.resampling.n_folds) < folds:
        said.append(
            f"The {comparison.study.outcome.size_text} fill only {filled} of the {folds} folds."
        )
    if COVARIATES_ONLY in comparison.models:
        n_weights = len(comparison.models[COVARIATES_ONLY].covariate_encoder_.means)
        smallest = comparison.study.outcome.informative_size
        effect = "If they separate a training set by themselves, its models select no gene."
        if comparison.aucs[COVARIATES_ONLY].mean() >= 0.9:
            said.append(f"The covariates all but determine the outcome. {effect}")
        elif smallest < SAMPLES_PER_COVARIATE * n_weights:
            said.append(
                f"The covariates take {counted(n_weights, 'unpenalised weight')}, too many for "
                f"{comparison.study.outcome.size_text}, so they can hide what the genes predict. "
                + effect
            )
    return said


def figure_caption(comparison: Comparison, genes: pd.DataFrame) -> str:
    """The main figure's caption, naming only the marks that it shows."""
    drawn = genes[genes["method"].isin(comparison.featured_methods)]
    return of_signature.caption(comparison.study, drawn)


def connectivity_sentences(comparison: Comparison) -> str:
    """GenePEN's connectivity beside the lasso's, chance and the paper's figure."""
    table = comparison.equal_size.set_index("method")
    if "genepen" not in table.index:
        return ""
    size, shares = table.loc["genepen", "n_genes"], table["lcc_share"]
    others = [f"{comparison.random_lcc_share[size]:.0%} for random genes"]
    if "lasso" in shares:
        others.insert(0, f"{shares['lasso']:.0%} for the lasso, which ignores the network,")
    text = (
        f"At {size} genes, GenePEN's largest component holds {shares['genepen']:.0%} of them, "
        f"against {listed(others)}. Its authors report 67% of 51 genes on their data and network."
    )
    if shares["genepen"] < 0.5:
        text += (
            " A low share is not a failed fit. The published penalty rewards an edge in inverse "
            "proportion to the network's largest degree, so in a network with hubs it hardly "
            "favours neighbours."
        )
    if CONNECTED in shares:
        text += " Connected GenePEN adds links, so its share is no evidence in itself."
    return text


def degree_sentences(comparison: Comparison, genes: pd.DataFrame) -> str:
    """Whether the featured methods drift to hubs."""
    network = comparison.study.network
    assert network is not None
    medians = genes[~genes["link"]].groupby("method")["degree"].median()
    featured = medians[[method for method in comparison.featured_methods if method in medians]]
    typical = network.degrees[network.degrees > 0].median()
    among = [f"{median:g} among {method_label(m)}'s genes" for m, median in featured.items()]
    overall = f"{network.degrees.median():g} among all genes"
    if typical != network.degrees.median():
        overall += f" ({typical:g} among those with an edge)"
    text = f"The median degree is {listed([*among, overall])}."
    drifting = [method_label(method) for method in featured.index[featured >= 2 * typical]]
    if drifting:
        text += f" Part of the connectivity of {listed(drifting)} may thus come from hubs."
    return text
