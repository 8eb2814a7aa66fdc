"""A study, ready for a model."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import genepen_lib as gp

from ..errors import InputError, OneClassError, examples
from ..summary import Summarized, Summary
from .networks.alignment import as_network
from .networks.network import Network
from .outcome import Outcome, is_multiclass
from .samples.per_sample import by_sample
from .samples.screening import Copies, Screening, join_copies, numeric_matrix, screen

LEAST_EVENTS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Study(Summarized):
    """Expression, outcome and network, matched by name.

    Building one checks it. ``y``, ``groups``, ``covariates`` and ``batch`` are put in the order of
    ``X`` by their samples' names; arrays and lists go by position. Failed samples are refused,
    and so are copies whose labels disagree.

    Attributes
    ----------
    X : samples × genes. Missing values stay NaN: each model imputes from its own training data.
    y : 1 for a case and 0 for a control; columns ``time`` and ``event`` for survival; floats for a
        continuous outcome; or a Categorical of three or more classes.
    network : the network on the columns of ``X``, in their order.
    groups : the patient of each sample. Copies share a group, even if no patients were given.
    covariates : samples × covariates, numeric or categorical.
    case, control : the names of two classes, or else what a high and a low score point to.
    notes : what was done to the input, in sentences.
    true_genes : the planted genes of a simulated study; None for real data.
    batch : the batch of each sample. Gene tests and models are adjusted for it.
    preprocessing : the choices made, as JSON types, for ``load_samples`` to repeat. Its ``scale``
        is that of the input ("log", "linear" or "counts"), and ``transform`` says what ``X`` holds.
    counts : how much was read: ``samples_read``, ``rows_read`` (probes or genes) and, with a
        network, ``network_genes``, ``network_edges`` and ``shared_genes`` (in matrix and network).
    identifiers : those that were renamed, lost or ambiguous. Its columns are ``source``,
        ``identifier``, ``status`` and ``detail``.
    cohorts : the cohort of each sample, in a study from ``combine``. Cohorts are batches too.
    cautions : what a reader must know of how the cohorts were combined, in sentences.
    unit : what a difference of 1 in ``X`` is on the log scale: 1, or the mean of combined cohorts'.
    """

    X: pd.DataFrame
    y: Any
    network: Network | None = None
    groups: pd.Series | None = None
    covariates: pd.DataFrame | None = None
    case: str = "case"
    control: str = "control"
    notes: tuple[str, ...] = field(default_factory=tuple)
    true_genes: pd.Index | None = None
    batch: pd.Series | None = None
    preprocessing: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    identifiers: pd.DataFrame | None = None
    cohorts: pd.Series | None = None
    cautions: tuple[str, ...] = ()
    unit: float = 1.0
    # Carried along by ``replace``, so that new labels do not screen the matrix again.
    _screening: Screening | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        def put(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        known = self._screening
        if known is None or known.X is not self.X:
            put("X", numeric_matrix(self.X))
        samples = self.X.index
        y = _matched(self.y, samples, self.case, self.control)
        outcome = Outcome.of(y)
        put("y", outcome.as_y(samples) if y.ndim > 1 else outcome.as_y(samples).rename(y.name))
        if outcome.kind in ("survival", "continuous"):
            put("control", outcome.names[0])
            put("case", outcome.names[1])
        if outcome.kind == "survival" and outcome.informative_size < LEAST_EVENTS:
            raise OneClassError(
                f"There are too few events: {outcome.informative_size} among {len(y)} samples, and "
                f"a survival model needs {LEAST_EVENTS} or more. Check how the events are coded."
            )
        for name in ("groups", "batch", "cohorts"):
            if getattr(self, name) is not None:
                put(name, _column(getattr(self, name), name, samples))
        if self.batch is None:
            put("batch", self.cohorts)
        if self.covariates is not None:
            put("covariates", pd.DataFrame(by_sample(self.covariates, "covariates", samples)))
        if self.groups is not None and self.groups.isna().any():
            raise InputError(f"groups is missing for {examples(samples[self.groups.isna()])}.")
        if self.network is not None:
            put("network", _network_on(self.network, self.X.columns))
        if known is None or known.X is not self.X or known.batch is not self.batch:
            passed = known.copies if known else ()
            put("_screening", screen(self.X, outcome.keys, self.groups, self.batch, passed))
        put("groups", join_copies(self.groups, self.copies, samples))

    @cached_property
    def outcome(self) -> Outcome:
        """What is predicted, with each sample's patient and cohort."""
        return Outcome.of(self.y, self.groups, self.case, self.control, strata=self.cohorts)

    @property
    def cohort_rows(self) -> dict[str, NDArray[np.intp]]:
        """The positions of each cohort's samples, by its name."""
        if self.cohorts is None:
            raise InputError(
                "The study has one cohort. Give several as `cohorts`, or `combine` them."
            )
        return {str(name): np.flatnonzero(self.cohorts == name) for name in self.cohorts.unique()}

    @property
    def patients(self) -> NDArray[np.intp]:
        """Each sample's patient, numbered from 0. Copies count as one patient."""
        return self.outcome.patients

    def with_outcome(self, outcome: Outcome) -> Self:
        """The same samples with another outcome, such as a ``permuted`` one or one of its parts."""
        y = outcome.as_y(self.X.index)
        y = y.rename(self.y.name) if y.ndim == self.y.ndim == 1 else y
        return replace(self, y=y, control=outcome.names[0], case=outcome.names[-1])

    def require_two_classes(self, what: str) -> None:
        """Refuse any other outcome, in the name of ``what``."""
        if (kind := self.outcome.kind) != "binary":
            raise InputError(f"{what} is for two classes only, and this outcome is {kind}.")

    def subset(self, samples: Any = None, genes: Any = None) -> Self:
        """The study of some samples and genes, each given as names, positions or a mask."""
        rows = _positions(samples, self.X.index, "sample")
        columns = _positions(genes, self.X.columns, "gene")
        if isinstance(rows, slice) or isinstance(columns, slice):
            X = self.X.iloc[rows, columns]
        else:  # pandas would copy it twice.
            values = self.X.to_numpy()[np.ix_(rows, columns)]
            X = pd.DataFrame(values, self.X.index[rows], self.X.columns[columns], copy=False)
        parts = {it: getattr(self, it) for it in ("y", "groups", "covariates", "batch", "cohorts")}
        parts = {name: part.iloc[rows] for name, part in parts.items() if part is not None}
        return self.with_expression(X, **parts)

    def with_expression(self, X: pd.DataFrame, **changes: Any) -> Self:
        """With another form, or a part, of these samples' values. They are not screened again."""
        kept = (tuple(name for name in names if name in X.index) for names in self.copies)
        outliers = {name: ratio for name, ratio in self.outliers.items() if name in X.index}
        batch = changes.get("batch", self.batch)
        screening = Screening(X, batch, tuple(it for it in kept if it[1:]), outliers)
        return replace(self, X=X, _screening=screening, **changes)

    @property
    def copies(self) -> Copies:
        """The names in each set of samples that are exact or near copies of each other."""
        assert self._screening is not None
        return self._screening.copies

    @property
    def outliers(self) -> dict[Hashable, float]:
        """Each outlier's distance to its neighbours, as a multiple of the median sample's."""
        assert self._screening is not None
        return self._screening.outliers

    @property
    def factors(self) -> pd.DataFrame | None:
        """What a test of genes adjusts for: the covariates, and the batch as a category."""
        if self.batch is None:
            return self.covariates
        factors = pd.DataFrame(self.covariates, index=self.X.index)
        batch = self.batch.astype(object).where(self.batch.notna(), "unknown").map(str)
        return factors.assign(**{str(self.batch.name or "batch"): batch.astype("category")})

    def plot(self) -> Any:
        """The figure of the samples on their principal components."""
        return gp.plot.overview_figure(gp.Overview(self))

    def _summary(self) -> Summary:
        network, covariates = self.network, () if self.covariates is None else self.covariates
        facts: dict[str, object] = {
            "Outcome": self._sizes,
            "Cohorts": self.cohorts is not None and ", ".join(self.cohort_rows),
            "Patients": self.groups is not None and self.groups.nunique(),
            "Batches": self.batch is not None and self.cohorts is None and self.batch.nunique(),
            "Covariates": ", ".join(map(str, covariates)),
            "Values": self.preprocessing.get("transform"),
            "Network": f"{network.n_edges:,} edges, {(network.degrees > 0).sum():,} genes"
            if network
            else "none",
            "Copies": self.copies and examples(self.copies),
            "Outliers": self.outliers and examples(self.outliers),
            "Notes": " ".join(self.notes),
            "Cautions": " ".join(self.cautions),
        }
        return Summary("Study of {:,} samples and {:,} genes".format(*self.X.shape), facts)

    @property
    def _sizes(self) -> str:
        counts = self.outcome.counts
        if self.outcome.kind == "binary":
            counts = dict(zip((self.case, self.control), counts.values(), strict=True))
        elif self.outcome.kind != "multiclass":
            counts = {"samples": len(self.y)} | counts
        return ", ".join(f"{count} {name}" for name, count in counts.items())

    def __repr__(self) -> str:
        found = {"copies": self.copies, "outliers": self.outliers}
        remarks = "".join(f", {len(it)} in .{name}" for name, it in found.items() if it)
        remarks += "" if self.cohorts is None else f", {self.cohorts.nunique()} cohorts"
        return f"Study({self._sizes}, {self.X.shape[1]:,} genes, network={self.network}{remarks})"


def _positions(wanted: Any, names: pd.Index, kind: str) -> NDArray[np.intp] | slice:
    if wanted is None or isinstance(wanted, slice):
        return wanted or slice(None)
    given = pd.Index([wanted] if isinstance(wanted, str) else list(wanted))
    if given.dtype == bool:
        return np.flatnonzero(by_sample(wanted, f"The mask of {kind}s", names))
    if given.inferred_type == "integer" and names.inferred_type != "integer":
        return given.to_numpy()
    if (positions := names.get_indexer(given)).min(initial=0) < 0:
        raise InputError(f"The study has no {kind} {examples(given[positions < 0])}.")
    return positions


def _column(values: Any, name: str, samples: pd.Index) -> pd.Series:
    column = by_sample(values, name, samples)
    if column.ndim == 2 and column.shape[1] != 1:
        raise InputError(f"{name} must have one value for each sample, not {column.shape[1]}.")
    return column if column.ndim == 1 else column.iloc[:, 0]


def _matched(given: Any, samples: pd.Index, case: str, control: str) -> Any:
    """``y`` in the order of the samples, with named classes as 1 and 0."""
    y = by_sample(given, "y", samples)
    if len(given) > len(y):
        raise InputError(f"X lacks samples of y: {examples(given.index.difference(samples))}.")
    y = y.iloc[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    is_named = y.ndim == 1 and set(y.unique()) == {case, control} and not is_multiclass(y)
    return (y == case).astype(int) if is_named else y


def _network_on(given: Any, genes: pd.Index) -> Network:
    network = as_network(given)
    if network.in_column_order and network.genes.equals(genes):
        return network
    if not genes.isin(network.genes).any():
        if not (isinstance(network.genes, pd.RangeIndex) and len(network.genes) == len(genes)):
            raise InputError(
                f"X and the network share no gene. X has {examples(genes, 3)}; the network has "
                f"{examples(network.genes, 3)}."
            )
        network = replace(network, genes=genes)  # A bare adjacency matrix goes by position.
    return network.restrict(genes)
