"""What the signature is, in words. Whether it predicts is for the other reports to say."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data.study import Study
from ...methods import CONNECTED, method_label
from ...plot.signature import MOST_GENES
from ...studies.signature import Signature
from ...wording import counted, listed, without_covariates
from .outcomes import words

NAMED_GENES = 30


def findings(signature: Signature) -> list[str]:
    """Its genes by direction, how they connect, and what that does not show."""
    study = signature.study
    sentences = [
        f"The signature has {counted(len(signature.genes), 'gene')}, chosen by "
        f"{method_label(signature.method)} from {study.X.shape[1]:,} on all {len(study.y)} "
        "samples.",
        *_by_direction(signature),
    ]
    if study.network is not None and len(signature.genes) > 1:
        joined = round(signature.joined_share * len(signature.genes))
        links = f", through {counted(len(signature.links), 'link')} without a weight"
        sentences.append(
            f"The network joins {joined} of them{links * bool(len(signature.links))}."
            if joined > 1
            else "No two of them interact in the network."
        )
    return [
        *sentences,
        "Even noise gives such a list. Only cross-validation or a second cohort can show that it "
        "predicts.",
    ]


def answers(signature: Signature) -> dict[str, list[str]]:
    """For the front page."""
    study, (verb, target, *_) = signature.study, words(signature.study.outcome)
    cohorts = "" if study.cohorts is None else f" of {study.cohorts.nunique()} cohorts"
    opening = (
        f"{counted(len(signature.genes), 'gene').capitalize()}, chosen to {verb} {target}, out of "
        f"{study.X.shape[1]:,} measured in {len(study.y):,} samples{cohorts}."
    )
    return {
        "signature": [opening, *_by_direction(signature)],
        "figure": [caption(study, signature.table)],
    }


def _by_direction(signature: Signature) -> Iterator[str]:
    study, table = signature.study, signature.table
    by_class = table.groupby("class") if "class" in table else []
    sides = [(f"High values point to {study.case}", table[table["weight"] > 0])]
    sides += [(f"High values point to {study.control}", table[table["weight"] < 0])]
    by_sign = [
        (f"{level} in {name}", rows[sign * rows["weight"] > 0])
        for name, rows in by_class
        for level, sign in (("High", 1), ("Low", -1))
    ]
    for opening, rows in by_sign or sides:
        if names := rows["gene"].tolist():
            more = [f"{len(names) - NAMED_GENES:,} more"] * (len(names) > NAMED_GENES)
            yield f"{opening}: {listed(names[:NAMED_GENES] + more)}."


def notices(signature: Signature, study: Study) -> list[str]:
    """Where it differs from what the reader may assume. ``study`` has all the measured genes."""
    said, asked = [], signature.settings.get("n_genes")
    if (shared := signature.study.X.shape[1]) < study.X.shape[1]:
        said.append(
            f"The signature is chosen from the {shared:,} of {study.X.shape[1]:,} genes that the "
            "validation cohort also measures, and this report uses those."
        )
    if asked and len(signature.genes) < asked:
        said.append(f"The method gives only {len(signature.genes)} of the {asked} genes asked for.")
    if len(signature.genes) > (cap := signature.settings.get("max_genes") or np.inf):
        said.append(f"max_genes caps the method's seeds at {cap}; their modules hold more genes.")
    if study.covariates is not None and not signature.model.record.covariates.levels:
        said.append(without_covariates(method_label(signature.method)))
    return said


def same_model(signature: Signature) -> str:
    """The opening of a report that tests the signature as a saved model."""
    return f"This report tests the study's signature, from {method_label(signature.method)}."


def another_model(what: str, *settings: str) -> str:
    """The opening of a report that was told to leave the signature aside."""
    return f"{what} is not about the study's signature, because it sets {listed(settings)}."


def caption(study: Study, genes: pd.DataFrame) -> str:
    """Of a subnetwork of these rows of a gene table, naming only the marks that it shows."""
    where = f"in {study.case} than in {study.control}"
    where = where if study.outcome.kind == "binary" else words(study.outcome).higher
    text = (
        f"Red genes are higher {where}, blue genes lower. "
        + "A line joins genes that interact. " * (study.network is not None)
        + "A dark border marks a false discovery rate (FDR) under 0.05, in the same samples."
    )
    if genes["link"].any():
        text += " A dashed border marks a link: a gene that only joins others, with no weight."
    if "frequency" in genes:
        text += " The fuller the dial, the more often the gene was chosen again in refits."
    return text


def sample_captions(signature: Signature) -> tuple[str, str]:
    """Those of the heat map, and of the panel for each gene."""
    study, kind = signature.study, signature.study.outcome.kind
    order, panels = {
        "binary": ("Within each class, samples go by their score.", "Each gene by class."),
        "multiclass": ("Genes go by the class that they mark.", "Each gene by class."),
        "continuous": ("Samples go by their outcome.", "Each gene against the outcome."),
        "survival": (
            "Samples go by their score, and are cut at its median.",
            "Kaplan–Meier curves of the samples below and above each gene's median.",
        ),
    }[kind]
    panels += " A dot is a sample, and a bar the median." * (kind in ("binary", "multiclass"))
    note = f" Only the {MOST_GENES} weightiest genes are drawn." * (
        len(signature.genes) > MOST_GENES
    )
    note += " Each batch or cohort is centred." * (study.batch is not None)
    heat_map = "Each row is a gene and each column a sample, in SDs from the gene's mean."
    return f"{heat_map} {order}{note}", panels + note


def equation_key(signature: Signature) -> str:
    """What goes into the equation, and what its score means."""
    study, record = signature.study, signature.model.record
    values = study.preprocessing.get("transform") or "the values as given"
    meaning = {
        "binary": f"The probability of {study.case} is 1 / (1 + exp(−score)), so a score above 0 "
        f"calls {study.case}.",
        "multiclass": "A class's probability is 1 / (1 + exp(−score)), divided by the sum of that "
        "over the classes.",
        "continuous": "The score is the predicted value.",
        "survival": "The hazard is exp(score) times that of the average training sample.",
    }[record.outcome]
    indicators = any(record.covariates.levels.values())
    return (
        f"A gene's name stands for its expression as prepared here ({values}). "
        + "A term such as sex=M is 1 for that level, and else 0. " * indicators
        + f"{meaning} The equation holds on this study's scale only: for another platform or "
        "laboratory, use genepen predict, which checks that and has the unrounded weights."
    )


def methods(signature: Signature) -> str:
    """What was done, for a manuscript."""
    study, learnt = signature.study, signature.learnt
    sentences = [
        f"{method_label(signature.method)} was fitted to {len(study.y)} samples and "
        f"{study.X.shape[1]:,} genes (seed {signature.settings['seed']})."
    ]
    if signature.method == CONNECTED:
        network = (
            f"The network's evidence got a weight of {learnt['network_weight']:.2f} out of 1, "
        )
        network += "and links without a weight then joined the genes."
        sentences += [
            "In this method, which is our own, genes were ranked by the z-score of their tie to "
            f"the outcome, times their SD to the power {learnt['variance_power']:.2f}. The leading "
            f"genes' correlation apart from the outcome, {learnt['correlation']:.2f}, set how far "
            "scores were drawn toward theirs, and how evenly places went to both directions.",
            "No network was used." if study.network is None else network,
            f"Weights came from a ridge {words(study.outcome).regression}.",
        ]
    if study.factors is not None and (
        signature.model.record.covariates.levels or study.batch is not None
    ):
        used = [
            *signature.model.record.covariates.levels,
            *["the batch"] * (study.batch is not None),
        ]
        sentences.append(f"The fit was adjusted for {listed(used)}.")
    return " ".join([*sentences, "The predictions were calibrated on held-out scores."])
