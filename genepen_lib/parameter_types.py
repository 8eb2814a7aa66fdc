"""Annotations for notebook parameters and for the arguments of ``load_study``.

``genepen run`` checks a parameter file against them before it starts a kernel.
"""

from os import PathLike
from typing import Annotated, Literal

from annotated_types import Ge, Le

from .methods import METHODS

# Resolved against the parameter file's folder, checked for existence and checksummed.
InputFile = Annotated[str | PathLike[str], "input file"]

Count = Annotated[int, Ge(1)]
CountOrZero = Annotated[int, Ge(0)]
Folds = Annotated[int, Ge(2)]
Share = Annotated[float, Ge(0), Le(1)]

# The arguments of ``load_study``, checked as the ``data`` section is.
StudySection = Annotated[dict, "study section"]
# Some of them, for one cohort. What it leaves out is taken from the section around it.
CohortSection = Annotated[dict, "cohort section"]
SEVERAL_COHORTS = "For several, list each under `cohorts`, as in `london: {expression: GSE19439}`."


def __getattr__(name: str) -> object:
    """``MethodName`` is made when it is imported, so that it knows methods of the user's own."""
    if name != "MethodName":
        raise AttributeError(name)
    return Literal[*METHODS, *(key.lower() for key in METHODS if not key.islower())]
