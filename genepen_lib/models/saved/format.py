"""The JSON format of a saved model, which docs/validation.md describes.

Every release opens the files of every earlier one. A new field needs a default; a change of
meaning needs a new ``FORMAT_VERSION``, and a conversion from the old one in ``parse_model``.
"""

import json
from collections import Counter
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from ...data.outcome import Kind
from ...data.preprocessing import Preprocessor
from ...data.samples.covariates import CovariateEncoder
from ...errors import InputError, examples

FORMAT_VERSION = 2  # A model that needs no more than version 1 is written as that.


class _Record(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class GeneSummary(_Record):
    """A gene's distribution in training, after preprocessing."""

    name: str
    control_mean: float
    case_mean: float
    sd: float = Field(ge=0)
    min: float
    max: float


class ModelGene(GeneSummary):
    """A gene of the model. ``imputed`` stands in for a missing value."""

    weight: float
    imputed: float


class Covariates(_Record):
    """``levels`` and ``means`` are a ``CovariateEncoder``'s; ``ranges`` those of numeric ones."""

    levels: dict[str, list[str] | None] = {}
    means: dict[str, float] = {}
    weights: dict[str, float] = {}
    ranges: dict[str, tuple[float, float]] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        numeric = {name for name, levels in self.levels.items() if levels is None}
        encoded = numeric | {
            f"{name}={level}"
            for name, levels in self.levels.items()
            for level in (levels or [])[1:]
        }
        if not (encoded == self.means.keys() == self.weights.keys() and numeric >= {*self.ranges}):
            raise ValueError("levels, means, weights and ranges name different covariates")
        return self

    def encoder(self) -> CovariateEncoder:
        return CovariateEncoder(self.levels, self.means)


class Training(_Record):
    """The training set's size, and how far its own held-out samples lay from the rest."""

    n_cases: int = Field(ge=1)
    n_controls: int = Field(ge=1)
    score_sd: float = Field(ge=0)
    distance_low: float = Field(ge=0)
    distance_high: float = Field(ge=0)
    level_sd: float = Field(ge=0)


class ClassRule(_Record):
    """One of several classes: its log odds against the rest, and its mean of each stored gene."""

    name: str
    n_samples: int = Field(ge=0)
    intercept: float
    weights: list[float]
    covariate_weights: list[float]
    means: list[float]


class ModelFile(_Record):
    """Score = intercept + Σ weight × value, over genes and encoded covariates.

    With survival or a number, "cases" are the half of the training samples with the higher outcome.
    With ``classes``, a gene's own weight and means are those of the class that it marks.
    """

    format: Literal["genepen-model"] = "genepen-model"
    format_version: Literal[1, 2]
    outcome: Kind = "binary"
    written_by: str
    method: str
    settings: dict[str, Any] = {}
    case: str
    control: str
    intercept: float
    genes: list[ModelGene]
    covariates: Covariates = Covariates()
    modules: dict[str, list[str]] = {}
    preprocessing: dict[str, Any] = {}
    training: Training
    reference_genes: list[GeneSummary]
    patterns: list[list[float]] = []  # Of co-expression, each with a value per reference gene
    risk_cut: float = 0.0  # The training median of the genes' part of the score
    classes: list[ClassRule] = []

    @field_validator("preprocessing")
    @classmethod
    def _usable(cls, record: dict[str, Any]) -> dict[str, Any]:
        Preprocessor.from_record(record)
        return record

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        counts = Counter(gene.name for gene in [*self.genes, *self.reference_genes])
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise ValueError(f"genes are repeated: {examples(repeated)}")
        if any(len(pattern) != len(self.reference_genes) for pattern in self.patterns):
            raise ValueError("each pattern must have a value for every reference gene")
        shape = len(self.genes), len(self.covariates.weights), len(counts)
        shapes = {
            (len(it.weights), len(it.covariate_weights), len(it.means)) for it in self.classes
        }
        if shapes != ({shape} if self.outcome == "multiclass" else set()):
            raise ValueError("the classes do not fit the outcome, the genes and the covariates")
        return self


def parse_model(text: str, name: str) -> ModelFile:
    """Check the text of the file called ``name``."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a saved model: it is not whole JSON ({error}).") from None
    if not isinstance(content, dict) or content.get("format") != "genepen-model":
        raise InputError(f'{name} is not a saved model: its "format" is not "genepen-model".')
    if content.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{name} has format version {content.get('format_version')!r}, and this release reads "
            f"up to version {FORMAT_VERSION}. If a later release wrote it, upgrade genepen."
        )
    try:
        return ModelFile.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "its top level"
        raise InputError(f"{name} is damaged at {place}: {fault['msg']}.") from None
