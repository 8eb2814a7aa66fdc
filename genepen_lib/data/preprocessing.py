"""From an oriented matrix to samples × genes on a log scale: learnt on a study, then repeated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from ..checks import check_choice
from ..errors import InputError, examples
from . import scaling
from .genes.probes import average_probes, highest_probes
from .io.matrix import Matrix
from .io.tables import unique_names
from .scaling import SCALE_WORDS, Scale, Values

Normalization = Literal["none", "library_size", "median_ratio", "quantile"]
_BY_SIZE = ("library_size", "median_ratio")
Collapse = Literal["mean", "highest"]

# From this many rows on, a file is taken to describe whole samples, whatever its platform.
WHOLE_PROFILE = 5000


@dataclass(frozen=True)
class Preparation:
    """The arguments of ``load_study`` that say how values become expression."""

    scale: Scale | Literal["auto"]
    normalize: Normalization | Literal["auto"]
    collapse: Collapse
    min_expression: float | Literal["auto"] | None
    min_samples: int
    max_missing: float
    standardize_samples: bool

    def __post_init__(self) -> None:
        check_choice("scale", self.scale, ("auto", *get_args(Scale)))
        check_choice("normalize", self.normalize, ("auto", *get_args(Normalization)))
        check_choice("collapse", self.collapse, get_args(Collapse))


class Preprocessor(BaseModel):
    """What was done to a study's values. ``Study.preprocessing`` is its ``record``.

    Attributes
    ----------
    scale, detected_scale : what the input's values were taken for, and what they looked like.
    normalize, reference : the normalisation, and the distribution that "quantile" gives.
    ratio_reference : for "median_ratio", the typical value per million of each row that it uses.
    zero_is_missing : whether 0 stood for a value that was not measured.
    log_offset : as in log2(value + offset).
    description : what ``X`` holds, in words. The record calls it ``transform``.
    collapse : how a gene's rows were chosen.
    standardize_samples : whether each sample was standardised over its genes.
    n_rows : the input's number of probes or genes; 0 if nothing was learnt.
    features : the rows that each gene averages.
    """

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    scale: Scale
    normalize: Normalization
    log_offset: Literal[0, 1]
    reference: Annotated[list[float], Field(min_length=1)] | None
    ratio_reference: dict[str, Annotated[float, Field(gt=0)]] = {}
    zero_is_missing: bool = False
    detected_scale: Scale
    description: str = Field(default="", alias="transform")
    collapse: Collapse = "mean"
    standardize_samples: bool
    n_rows: int
    features: dict[str, Annotated[list[str], Field(min_length=1)]]

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The empty record of a simulated study gives one that takes values as they are."""
        return cls.model_validate(dict(record) or _AS_GIVEN)

    @property
    def record(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    @classmethod
    def fit(
        cls,
        matrix: Matrix,
        genes: list[str],
        asked: Preparation,
        choose_genes: Callable[[pd.Index], pd.Index],
        notes: list[str],
    ) -> tuple[Self, pd.DataFrame]:
        """Learn from a study's matrix, which is overwritten, and give its samples × genes too.

        ``genes`` has each feature's gene, or "". ``choose_genes`` picks among the expressed ones.
        """
        if asked.scale == "auto":
            scaling.check_one_scale(matrix.values, matrix.rows.index, matrix.name)
        self = cls.from_record({})
        self.detected_scale = scaling.detect_scale(matrix.values, matrix.columns.index)
        self.collapse, self.n_rows = asked.collapse, len(matrix.columns)
        self.standardize_samples = bool(asked.standardize_samples)
        scale = self.detected_scale if asked.scale == "auto" else asked.scale
        self._choose_formula(matrix, scale, asked.normalize, notes)
        if self.normalize == "median_ratio":
            rows = unique_names(matrix.columns.index.tolist())
            self.ratio_reference = scaling.ratio_reference(matrix.values, rows)
            self._check_reference(matrix, "are above 0 in every sample", notes)
        values = self._log_values(matrix)
        if self.normalize == "quantile":
            reference = scaling.quantile_reference(values)
            values, self.reference = scaling.match_quantiles(values, reference), reference.tolist()
        basis, words = "By their range" if asked.scale == "auto" else "As set", SCALE_WORDS[scale]
        notes.append(f"{basis}, the values are {words} (`scale`). Expression is {self._formula}.")

        genes = self._rows_to_average(values, genes, matrix.name, notes)
        X = self._expressed(_by_gene(values, matrix, genes), asked, notes)
        X = _columns(X, choose_genes(X.columns))
        self.features = {gene: [] for gene in X.columns}
        for feature, gene in zip(unique_names(matrix.columns.index.tolist()), genes, strict=True):
            if gene in self.features:
                self.features[gene].append(feature)
        self.description = self._formula + ", standardised per sample" * self.standardize_samples
        if self.standardize_samples:
            notes.append("Each sample was standardised over its genes (`standardize_samples`).")
        X = self._standardized(X)
        X.attrs = {"from_counts": True} if scale == "counts" else {}
        return self, X

    def transform(
        self, matrix: Matrix, genes: list[str], scale: Scale | Literal["auto"], notes: list[str]
    ) -> pd.DataFrame:
        """New samples × the study's genes that they measure. The matrix is overwritten.

        ``genes`` has each feature's gene, or "". Values on another ``scale`` get the nearest steps.
        """
        genes = self._recorded_genes(matrix, genes, notes) if self.features else genes
        adapted = self._adapted(matrix, scale, notes)
        words = SCALE_WORDS[adapted.scale]
        notes.append(f"The values are {words}. Expression is {adapted._formula}.")
        X = _by_gene(adapted._log_values(matrix), matrix, genes)
        known = pd.Index(list(self.features) or X.columns)
        return self._standardized(_columns(X, known[known.isin(X.columns)]))

    @property
    def needs_version_2(self) -> bool:
        """Whether a model's file must say that the first release cannot repeat these steps."""
        return self.normalize == "median_ratio" or self.zero_is_missing

    def _check_reference(self, matrix: Matrix, have: str, notes: list[str]) -> None:
        """Fall back on the library size, which the median of ratios equals on average."""
        shared = np.count_nonzero(~np.isnan(self._reference_row(matrix)))
        if shared < max(scaling.MIN_REFERENCE_ROWS, len(self.ratio_reference) / 2):
            self.normalize = "library_size"
            notes.append(
                f"Too few rows {have} for the median of ratios, so library sizes were used."
            )

    def _reference_row(self, matrix: Matrix) -> Values:
        rows = unique_names(matrix.columns.index.tolist())
        return np.array([self.ratio_reference.get(row, np.nan) for row in rows])

    @property
    def _per_million(self) -> bool:
        return self.normalize in _BY_SIZE or (
            self.scale == "counts" and self.normalize == "quantile"
        )

    @property
    def _formula(self) -> str:
        value = "counts per million" if self._per_million else "value"
        text = f"log2({value}{' + 1' * self.log_offset})"
        text = "the value as given" if self.scale == "log" else text
        ends = {"quantile": ", quantile-normalised", "median_ratio": ", by the median of ratios"}
        return text + ends.get(self.normalize, "")

    def _choose_formula(
        self,
        matrix: Matrix,
        scale: Scale,
        normalize: Normalization | Literal["auto"],
        notes: list[str],
    ) -> None:
        if normalize == "auto":
            normalize = "median_ratio" if scale == "counts" else "none"
        if normalize in _BY_SIZE and scale == "log":
            raise InputError(
                f"{matrix.name} is on a log scale, and cannot be scaled by library size. "
                "If its values are counts, set `scale`."
            )
        lowest = np.fmin.reduce(matrix.values, axis=None) if scale != "log" else 1
        if lowest < 0:
            if scale == "counts":
                raise InputError(f"{matrix.name} has negative values, so they are not counts.")
            share = np.count_nonzero(matrix.values < 0) / matrix.values.size
            notes.append(
                f"{share:.1%} of the values are negative, and were set to 0: not detected."
            )
        # The offset tames zeros and the noise near them. Intensities that stay above 1 need none.
        offset = scale == "counts" or normalize in _BY_SIZE or lowest < 1
        self.scale, self.normalize, self.log_offset = scale, normalize, 1 if offset else 0

    def _log_values(self, matrix: Matrix) -> Values:
        values = matrix.values
        if self.normalize == "median_ratio":
            values = scaling.by_median_ratio(values, self._reference_row(matrix), matrix.rows.index)
        elif self._per_million:
            values = scaling.per_million(values, matrix.rows.index)
        if self.scale != "log":
            values = scaling.take_log(values, self.log_offset)
        if self.reference is not None:
            values = scaling.match_quantiles(values, np.asarray(self.reference))
        return values

    def _rows_to_average(
        self, values: Values, genes: list[str], name: str, notes: list[str]
    ) -> list[str]:
        n_rows, n_genes = len(genes) - genes.count(""), len(set(genes) - {""})
        if n_genes == 0:
            raise InputError(f"No row of {name} is left with one gene. {' '.join(notes)}")
        if n_rows > n_genes:
            rule = "the mean of its rows on the linear scale"
            if self.collapse == "highest":
                genes, rule = highest_probes(values, genes), "its row of highest mean"
            notes.append(f"{n_rows:,} rows became {n_genes:,} genes, each {rule} (`collapse`).")
        return genes

    def _expressed(self, X: pd.DataFrame, asked: Preparation, notes: list[str]) -> pd.DataFrame:
        """The genes that reach ``min_expression``, on the scale before the log, often enough."""
        least, n_samples = asked.min_expression, min(asked.min_samples, len(X))
        if least == "auto":
            least = 1 if self.scale == "counts" and self._per_million else None
        if least is None:
            return X
        level = float(least)
        if self.scale != "log":
            level = scaling.take_log(np.array([level]), self.log_offset)[0]
        kept = np.count_nonzero(X.to_numpy() >= level, axis=0) >= n_samples
        rule = f"{least:g}{' per million' * self._per_million} in {n_samples} samples"
        if not kept.any():
            raise InputError(f"No gene reaches {rule}. Lower `min_expression`.")
        if low := np.count_nonzero(~kept):
            notes.append(f"Left out {low:,} gene(s) that do not reach {rule} (`min_expression`).")
        return _columns(X, X.columns[kept])

    def _standardized(self, X: pd.DataFrame) -> pd.DataFrame:
        if not self.standardize_samples:
            return X
        values = scaling.standardize_rows(X.to_numpy(), X.index)
        return pd.DataFrame(values, index=X.index, columns=X.columns, copy=False)

    def _recorded_genes(self, matrix: Matrix, genes: list[str], notes: list[str]) -> list[str]:
        """Each feature's gene among the study's, following the study where its rows are present."""
        recorded = self.features
        gene_of = dict(zip(unique_names(matrix.columns.index), genes, strict=True))
        complete = {gene for gene, rows in recorded.items() if all(row in gene_of for row in rows)}
        own = {row: gene for gene in complete for row in recorded[gene]}
        # Another platform may use the same ids, such as numbers, for other genes.
        named = [
            gene_of[row] == gene
            for row, gene in own.items()
            if gene_of[row] not in ("", row) and (gene != row or row.isdecimal())
        ]
        if named and np.mean(named) < 0.5:
            complete, own = set(), {}
        others = recorded.keys() - complete
        genes = [own.get(row, gene if gene in others else "") for row, gene in gene_of.items()]
        if not any(genes):
            raise InputError(
                f"{matrix.name} has none of the study's genes, such as {examples(recorded, 3)}: "
                f"it has {examples(gene_of, 3)}. Give `probes` for another platform, or `hgnc` "
                "for other ids."
            )
        if rebuilt := len(others.intersection(genes)):
            notes.append(f"{rebuilt:,} gene(s) come from other rows or probes than the study's.")
        return genes

    def _adapted(self, matrix: Matrix, scale: Scale | Literal["auto"], notes: list[str]) -> Self:
        """A copy with the study's formula, or the nearest to it for values on another scale."""
        whole = len(matrix.columns) >= min(0.9 * self.n_rows, WHOLE_PROFILE)
        if scale == "auto":
            scale = self._scale_of(matrix, whole) if self.n_rows else self.scale
        adapted, normalize = self.model_copy(), self.normalize
        if scale != self.scale:
            applies = normalize == "quantile" or (normalize in _BY_SIZE and scale != "log")
            own: Normalization = "library_size" if scale == "counts" else "none"
            adapted._choose_formula(matrix, scale, normalize if applies else own, notes)
        if adapted.normalize == "median_ratio":
            adapted._check_reference(matrix, "are named as the study's", notes)
        if not whole and (adapted.normalize != "none" or self.standardize_samples):
            raise InputError(
                f"{matrix.name} has {len(matrix.columns):,} rows, and the study had "
                f"{self.n_rows:,}. Each sample is normalised over all of its genes, "
                "so give the whole profile, not a selection."
            )
        return adapted

    def _scale_of(self, matrix: Matrix, whole: bool) -> Scale:
        """The study's scale, unless the values show another: they are logged once, never twice."""
        values, studied = matrix.values, self.detected_scale
        detected = scaling.detect_scale(values, matrix.columns.index)
        if detected == studied:
            if detected != "log":
                scaling.check_one_scale(values, matrix.rows.index, matrix.name)
            return self.scale
        if whole:
            # Only whole numbers with zeros among them are surely no longer the study's intensities.
            if (detected, studied) == ("counts", "linear"):
                is_whole = np.mean(values[values > 0] % 1 == 0) > 0.5
                return detected if is_whole and (values == 0).any() else self.scale
            return detected
        if studied == "log":
            return "linear" if np.fmax.reduce(values, axis=None) > scaling.LARGEST_LOG else "log"
        if detected != "log":
            return self.scale
        raise InputError(
            f"The study's values were {SCALE_WORDS[studied]}, and those of {matrix.name} are small "
            "enough to be logarithms, but too few to tell. Set `scale`."
        )


_AS_GIVEN = {
    "scale": "log",
    "normalize": "none",
    "log_offset": 0,
    "reference": None,
    "detected_scale": "log",
    "standardize_samples": False,
    "n_rows": 0,
    "features": {},
}


def record_of_cohorts(genes: list[str]) -> dict[str, Any]:
    """The record of combined cohorts. It brings new samples of any platform to a log scale."""
    scale = "each cohort's log values, centred by gene and divided by its median gene's SD"
    features = {gene: [gene] for gene in genes}
    changes = {"transform": scale, "n_rows": len(genes), "features": features}
    return Preprocessor.from_record(_AS_GIVEN | changes).record


def cut_preprocessing(preprocessing: dict[str, Any], genes: list[str]) -> dict[str, Any]:
    """The part of a study's record that is needed to prepare these genes."""
    if "features" not in preprocessing or preprocessing["standardize_samples"]:
        return preprocessing  # Standardising a sample takes all of its genes.
    return preprocessing | {"features": {gene: preprocessing["features"][gene] for gene in genes}}


def _by_gene(values: Values, matrix: Matrix, genes: list[str]) -> pd.DataFrame:
    means, names = average_probes(values, genes)
    if names.empty:
        raise InputError(f"No row of {matrix.name} is left with one gene.")
    return pd.DataFrame(means, index=matrix.rows.index, columns=names, copy=False)


def _columns(X: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """``X[genes]``, without a copy if that is all of it."""
    return X if genes.equals(X.columns) else X[genes]
