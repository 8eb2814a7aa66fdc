"""What the section at the top of each report says of the data."""

import numpy as np
import pandas as pd

from ...data.samples.screening import describe_copies
from ...data.study import Study
from ...errors import examples
from ...wording import counted


def describe_study(study: Study) -> pd.DataFrame:
    """Samples, genes, values and network, a line each."""
    lines = {"Samples": _samples(study), "Genes": _genes(study), **_values(study)}
    if study.cohorts is not None:
        lines["Cohorts"] = (
            f"{study.cohorts.nunique()}. Gene tests and models use differences within cohorts "
            "only, so genes get no credit for telling the cohorts apart"
        )
    if study.batch is not None and not study.batch.equals(study.cohorts):
        lines["Batch"] = (
            f"{_batch_name(study)!r}, with {counted(study.batch.nunique(), 'level')}. Gene tests "
            "and models are adjusted for it: each batch is centred on its training samples, and "
            "genes get no credit for what the batch predicts"
        )
    if study.network is not None:
        lines["Network"] = _network(study)
    return pd.DataFrame({"item": list(lines), "as analysed": list(lines.values())})


def identifier_counts(identifiers: pd.DataFrame) -> str:
    """For example ``expression (renamed: 12, ambiguous: 3) and the network (unknown: 40)``."""
    return " and the ".join(
        f"{source} ("
        + ", ".join(f"{status}: {n:,}" for status, n in rows["status"].value_counts().items())
        + ")"
        for source, rows in identifiers.groupby("source", sort=False)
    )


def odd_samples(study: Study) -> pd.DataFrame:
    """A row for each outlier, and for each copy after the first of its set."""
    rows = [
        (name, "outlier", f"{ratio:.1f} times the usual distance from its neighbours")
        for name, ratio in study.outliers.items()
    ]
    rows += [(name, "copy", f"of {first}") for first, *others in study.copies for name in others]
    return pd.DataFrame(rows, columns=["sample", "kind", "detail"])


def sample_findings(study: Study) -> list[str]:
    """The copies and outliers by name, and what combining cohorts left out."""
    findings = list(study.cautions)
    if study.copies:
        findings.append(
            f"{sum(map(len, study.copies)):,} samples are exact or near copies of "
            f"{counted(len(study.copies), 'profile')} ({describe_copies(study.copies)}). Copies "
            "are treated as one patient's samples, and share a fold."
        )
    if study.outliers:
        findings.append(
            f"The analysis includes {counted(len(study.outliers), 'outlier')}, up to "
            f"{max(study.outliers.values()):.1f} times as far from other samples as is usual: "
            f"{examples(study.outliers, 10)}. List any that failed under `exclude`."
        )
    return findings


def confounding_warnings(study: Study, associations: pd.DataFrame) -> list[str]:
    """For each confounded factor, the imbalance and what it does to the results."""
    factors, warnings = pd.DataFrame(study.factors), []
    what = "class" if study.outcome.kind in ("binary", "multiclass") else "outcome"
    for name, row in associations[associations["confounded"].astype(bool)].iterrows():
        if row["association"] > 1 - 1e-9:
            effect = f"It gives the {what} away, so no analysis can tell the two apart."
        elif study.batch is None or name != _batch_name(study):
            effect = f"It predicts the {what} by itself, so not all accuracy is due to the genes."
        else:
            effect = (
                "It is adjusted for, so only differences within each one count for the genes, and "
                "real ones are harder to find."
            )
        warnings.append(
            f"{name!r} is confounded with the {what} ({_imbalance(study, factors[name])}; "
            f"p = {row['p_value']:.2g}). {effect}"
        )
    return warnings


def _batch_name(study: Study) -> str:
    return str(getattr(study.batch, "name", None) or "batch")


def _imbalance(study: Study, factor: pd.Series) -> str:
    if study.outcome.kind != "binary":
        return f"known in {factor.count():,} samples"
    cases, controls = factor[study.y == 1].dropna(), factor[study.y == 0].dropna()
    if pd.api.types.is_numeric_dtype(factor) and factor.nunique() > 2:
        return (
            f"median {cases.median():.4g} in {study.case} and "
            f"{controls.median():.4g} in {study.control}"
        )
    shares = pd.crosstab(factor.astype(object), study.y, normalize="columns")
    level = (shares[1] - shares[0]).abs().idxmax()
    return (
        f"{str(level)!r} holds {(cases == level).sum()} of {len(cases)} {study.case} and "
        f"{(controls == level).sum()} of {len(controls)} {study.control} samples"
    )


def _samples(study: Study) -> str:
    n_samples = len(study.y)
    read = study.counts.get("samples_read", n_samples)
    text = f"{n_samples:,}" + (f" of {read:,} read" if read != n_samples else "")
    text += f": {_outcomes(study)}"
    if study.groups is None:
        return text
    units = "patients or distinct samples" if study.copies else "patients"
    return f"{text}; {study.groups.nunique():,} {units}"


def _outcomes(study: Study) -> str:
    outcome = study.outcome
    if outcome.kind == "continuous":
        low, middle, high = np.percentile(outcome.values, [0, 50, 100])
        return f"values from {low:.4g} to {high:.4g}, with a median of {middle:.4g}"
    counts = [f"{count:,} {name}" for name, count in outcome.counts.items()]
    if outcome.kind == "survival":
        return f"{counts[0]}, in times of up to {study.y['time'].max():.4g}"
    if outcome.kind == "binary":
        roles = {"case": study.case, "control": study.control}.items()
        counts = [
            it + f" ({name})" * (name != role)
            for it, (role, name) in zip(counts, roles, strict=True)
        ]
    return ", ".join(counts)


def _genes(study: Study) -> str:
    n_genes = study.X.shape[1]
    read = study.counts.get("rows_read", n_genes)
    return f"{n_genes:,}" + (f", from {read:,} rows read" if read != n_genes else "")


def _values(study: Study) -> dict[str, str]:
    values = study.X.to_numpy(dtype=float)
    scale = f"{np.nanmin(values):.3g} to {np.nanmax(values):.3g}"
    if {"scale", "transform"} <= study.preprocessing.keys():
        origin = "; input scale: {scale}" * (study.cohorts is None)
        scale = ("{transform}, {0}" + origin).format(scale, **study.preprocessing)
    gaps = np.isnan(values)
    missing = "none"
    if gaps.any():
        missing = (
            f"{gaps.sum():,} ({100 * gaps.mean():.2g}%), in {gaps.any(axis=0).sum():,} genes and "
            f"{gaps.any(axis=1).sum():,} samples; each takes its gene's mean in the training set"
        )
    return {"Values": scale, "Missing values": missing}


def _network(study: Study) -> str:
    assert study.network is not None
    counts, n_genes = study.counts, study.X.shape[1]
    edges = f"{study.network.n_edges:,} edges"
    if "network_edges" in counts:
        edges = (
            f"{counts['shared_genes']:,} of its {counts['network_genes']:,} genes are measured; "
            f"{study.network.n_edges:,} of its {counts['network_edges']:,} edges kept"
        )
    linked = int((study.network.degrees > 0).sum())
    return f"{edges}; {linked:,} genes ({linked / n_genes:.0%} of the matrix) have a neighbour"
