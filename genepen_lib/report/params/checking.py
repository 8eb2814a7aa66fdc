"""Values from a parameter file, checked by pydantic against annotations and converted."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pydantic
from pydantic import AfterValidator, Field, PlainValidator, Tag, TypeAdapter, ValidationError

from ...errors import InputError, suggestion
from ...parameter_types import SEVERAL_COHORTS, CohortSection, InputFile, StudySection
from .inputs import Input, find_input, replace_inputs
from .schema import REQUIRED, Parameter, Schema, study_schema
from .yaml_text import Unquoted, as_json

_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_WORDS = {**_SCALARS, NoneType: "null", list: "a list", dict: "'name: value' lines"}
_SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
# A validator does not know its place, so its message has _HERE. _MEMBER is a union's step in one.
_HERE, _MEMBER = "<here>", "<member>"


@dataclass(frozen=True)
class Checker:
    """Checks values, and finds the files that they name.

    Attributes
    ----------
    folder : where relative paths start; None leaves each path as it is written, and unopened.
    typed : the parameters set on the command line, whose paths may start at the working folder.
    """

    folder: Path | None
    typed: tuple[str, ...] = ()

    def section(self, given: Any, schema: Schema, where: str = "") -> dict[str, Any]:
        """Every value of a section, defaults included, with an ``Input`` for each file."""
        try:
            values = _read_section({} if given is None else given, schema)
        except (InputError, ValidationError) as error:
            raise InputError(_message(error, where)) from error
        return replace_inputs(values, self._found, where)

    def value(self, value: Any, annotation: Any, where: str) -> Any:
        return self.section({where: value}, {where: Parameter(annotation, REQUIRED)})[where]

    def _found(self, item: Input) -> Input:
        if self.folder is None:
            return item
        place = f"{item.parameter}.".replace("[", ".")
        typed = any(place.startswith(f"{name}.") for name in self.typed)
        return find_input(item, [self.folder, Path.cwd()] if typed else [self.folder])


def _read_section(given: Any, schema: Schema) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"{_HERE} must be {_WORDS[dict]}, or {{}} for the defaults.")
    if unknown := [name for name in given if name not in schema]:
        advice = suggestion(unknown[0], schema) if schema else f"{_HERE} takes none."
        raise InputError(f"Unknown parameter '{_HERE}.{unknown[0]}'. {advice}")
    bare = {f"{_HERE}.{name}": it for name, it in given.items() if isinstance(it, Unquoted)}
    if undecided := [name for name, it in bare.items() if it == "???"]:
        raise InputError(
            f"A choice is still to be made for {', '.join(undecided)}. "
            "Replace each ??? in the parameter file: the comments there list the choices."
        )
    model = _model(tuple((name, it.annotation) for name, it in schema.items()))
    checked = model.model_validate({name: it.default for name, it in schema.items()} | given)
    return dict(zip(schema, vars(checked).values(), strict=True))


def _read_study(given: dict[str, Any]) -> dict[str, Any]:
    """Sections under names that are no settings are short for ``cohorts``."""
    schema = study_schema()
    if given and all(isinstance(it, dict) and name not in schema for name, it in given.items()):
        given = {"cohorts": given}
    if isinstance(given.get("expression"), list):
        raise InputError(f"{_HERE}.expression must be one file. {SEVERAL_COHORTS}")
    values = _read_section(given, schema)
    cohorts = {f"cohorts.{name}.": own for name, own in (values["cohorts"] or {}).items()}
    for place, own in (cohorts or {"": {}}).items():
        if (values | own)["expression"] is None:
            raise InputError(f"{_HERE}.{place}expression must be given.")
    return values


def _read_cohort(given: dict[str, Any]) -> dict[str, Any]:
    """Without defaults, which would hide the settings that hold for all cohorts."""
    return {name: it for name, it in _read_section(given, study_schema()).items() if name in given}


@cache
def _model(annotations: tuple[tuple[str, Any], ...]) -> type[pydantic.BaseModel]:
    """Parameters go by aliases, because a model keeps names such as ``copy`` for itself."""
    fields: Any = {f"field_{name}": (_reader(it), Field(alias=name)) for name, it in annotations}
    return pydantic.create_model("Section", **fields)


def _reader(annotation: Any) -> Any:
    """The annotation as pydantic is to apply it to text, with a refusal in our words."""
    # A listed name comes first, so that it is not taken for a file.
    members = list(_members(annotation)) or list(_members(NoneType))
    types = sorted((it for it, _ in members), key=lambda it: get_origin(it) is not Literal)
    union: Any = Union[*(Annotated[it, Tag(_MEMBER)] for it in types)]
    adapter = TypeAdapter(union, config=pydantic.ConfigDict(allow_inf_nan=False))
    expected = " or ".join(dict.fromkeys(words for _, words in members))

    def read(value: Any) -> Any:
        if value is REQUIRED:
            raise InputError(f"{_HERE} must be given.")
        if annotation is Any:
            return as_json(value)
        for reading, strict in _readings(value):
            try:
                return adapter.validate_python(reading, strict=strict)
            except ValidationError as error:
                if any(it["type"] == "value_error" for it in error.errors()):
                    raise  # An item of a list or mapping was refused, and has said why.
        advice = suggestion(value, re.findall(r"'(\S+)'", expected))
        found = {dict: _WORDS[dict], NoneType: "empty"}.get(type(value), repr(value))
        if isinstance(value, list):
            found, advice = f"a list of {len(value)}", ""
        raise InputError(
            f"{_HERE} must be {expected}, not {found}."
            + (f" {advice}" if advice.endswith("?") else "")
        )

    return Annotated[Any, PlainValidator(read)]


def _readings(value: Any) -> Iterator[tuple[Any, bool]]:
    """What a value may mean, the likeliest first, and whether it must then be of just that type."""
    if isinstance(value, Unquoted):
        yield as_json(value), True
    yield str(value) if isinstance(value, str) else value, False  # So "no" and "1.10" stay text.
    if isinstance(number := as_json(value), float):
        yield number, False  # A whole number may be written 1e3.


def _members(annotation: Any) -> Iterator[tuple[Any, str]]:
    """The types in an annotation that a parameter file can hold, each with its words."""
    bare, *limits = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    kind, parts = get_origin(bare) or bare, get_args(bare)
    if annotation == InputFile:
        yield Annotated[str, AfterValidator(partial(Input, ""))], "a file"
    elif annotation == StudySection:  # Its schema is read late, because that imports pandas.
        yield Annotated[dict, AfterValidator(_read_study)], _WORDS[dict]
    elif annotation == CohortSection:
        yield Annotated[dict, AfterValidator(_read_cohort)], _WORDS[dict]
    elif kind in (Union, UnionType):
        yield from (member for part in parts for member in _members(part))
    elif kind is Literal:
        yield annotation, " or ".join(json.dumps(it, default=str) for it in parts).replace('"', "'")
    elif kind in (dict, Mapping):
        yield GenericAlias(dict, tuple(map(_reader, parts or (str, Any)))), _WORDS[dict]
    elif kind is tuple and parts and ... not in parts:
        yield GenericAlias(tuple, tuple(map(_reader, parts))), f"a list of {len(parts)} values"
    elif kind in (list, tuple, Sequence, Collection, Iterable):
        yield GenericAlias(list, _reader(parts[0] if parts else Any)), _WORDS[list]
    elif kind in _WORDS:
        bounds = [
            f" {sign} {getattr(it, name)}"
            for it in limits
            for name, sign in _SIGNS.items()
            if hasattr(it, name)
        ]
        yield annotation, _WORDS[kind] + " and".join(bounds)


def _message(error: Exception, where: str) -> str:
    """The first refusal, with its place."""
    if isinstance(error, ValidationError):
        first = next(it for it in error.errors() if it["type"] == "value_error")
        error = first["ctx"]["error"]
        steps = (f"[{it}]" if isinstance(it, int) else f".{it}" for it in first["loc"])
        where = (where + "".join(steps)).replace(f".{_MEMBER}", "").lstrip(".")
        if first["loc"][-1] == "[key]":
            where = "A name in " + where.removesuffix(f".{first['loc'][-2]}.[key]")
    return str(error).replace(_HERE if where else f"{_HERE}.", where)
