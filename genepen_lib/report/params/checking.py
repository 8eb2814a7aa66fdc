"""Values from a parameter file, checked against annotations and converted."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...data.io.downloads import is_download_name
from ...errors import InputError, suggestion
from ...parameter_types import InputFile, StudySection
from .inputs import Input
from .schema import REQUIRED, Schema, study_schema
from .yaml_text import Unquoted

_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_WORDS = {**_SCALARS, NoneType: "null", list: "a list", dict: "'name: value' lines"}


class _Mismatch(InputError):
    """A value is not of the type asked for, though it may be of another in a union."""


@dataclass(frozen=True)
class Checker:
    """Checks values, and finds the files that they name.

    Attributes
    ----------
    folder : where relative paths start.
    typed : the parameters set on the command line, whose paths may start at the working folder.
    recorded : if given, the only inputs allowed, by the path as it is written, and their places.
    """

    folder: Path
    typed: tuple[str, ...] = ()
    recorded: Mapping[str, Path | str] | None = None

    def section(self, given: Any, schema: Schema, where: str = "") -> dict[str, Any]:
        """Every value of a section, defaults included."""
        given = {} if given is None else given
        if not isinstance(given, dict):
            raise InputError(f"{where} must be {_WORDS[dict]}, or {{}} for the defaults.")
        prefix = f"{where}." if where else ""
        for name in given:
            if name not in schema:
                advice = suggestion(name, schema) if schema else f"{where} takes none."
                raise InputError(f"Unknown parameter '{prefix}{name}'. {advice}")
        bare = {name: it for name, it in given.items() if isinstance(it, Unquoted)}
        if undecided := [prefix + name for name, it in bare.items() if it == "???"]:
            raise InputError(
                f"A choice is still to be made for {', '.join(undecided)}. "
                "Replace each ??? in the parameter file: the comments there list the choices."
            )
        checked = {}
        for name, parameter in schema.items():
            value = given.get(name, parameter.default)
            if value is REQUIRED:
                raise InputError(f"{prefix}{name} must be given.")
            checked[name] = self.value(value, parameter.annotation, prefix + name)
        return checked

    def value(self, value: Any, annotation: Any, where: str) -> Any:
        """One value as its annotation's type, with an ``Input`` for each file."""
        if annotation is Any:
            return _as_json(value)
        options = [option for option in _options(annotation) if _fits(value, _kind(option))]
        # JSON's type comes first and then text, so that "no" and "1.10" stay text where they may.
        natural = type(_as_json(value))
        ranks = [Literal, natural, float if natural is int else str, str, *_WORDS]
        options.sort(key=lambda option: ranks.index(_kind(option)))
        problems = []
        for option in options:
            try:
                return self._convert(value, option, where)
            except _Mismatch as problem:
                problems.append(problem)
        if problems and isinstance(value, dict | list):
            raise problems[0]
        names = [it for option in options if _kind(option) is Literal for it in get_args(option)]
        advice = suggestion(value, names) if names else ""
        found = {dict: _WORDS[dict], list: _WORDS[list], NoneType: "empty"}
        raise _Mismatch(
            f"{where} must be {_describe(annotation)}, not {found.get(type(value), repr(value))}."
            + (f" {advice}" if advice.endswith("?") else "")
        )

    def _convert(self, value: Any, annotation: Any, where: str) -> Any:
        kind, arguments = _kind(annotation), get_args(_bare(annotation))
        if annotation == InputFile:
            return self._input(str(value), where)
        if annotation == StudySection:
            return self.section(value, study_schema(), where)
        if kind is dict:
            key_type, item_type = arguments or (str, Any)
            return {
                self.value(key, key_type, f"A name in {where}"): self.value(
                    item, item_type, f"{where}.{key}"
                )
                for key, item in value.items()
            }
        if kind is list:
            types = [arguments[0] if arguments else Any] * len(value)
            if get_origin(_bare(annotation)) is tuple and arguments[-1] is not ...:
                types = list(arguments)
            if len(types) != len(value):
                raise _Mismatch(f"{where} must have {len(types)} values, not {len(value)}.")
            return [self.value(it, types[at], f"{where}[{at}]") for at, it in enumerate(value)]
        if kind is Literal:
            for choice in arguments:
                if value in (choice, json.dumps(choice)):
                    return choice
            raise _Mismatch
        try:
            adapter = TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))
            # Through JSON, so that a whole number may be written 1e3.
            converted = adapter.validate_python(value if kind is str else _as_json(value))
        except ValidationError as error:
            raise _Mismatch from error
        if isinstance(_as_json(value), bool) and kind in (int, float):
            raise _Mismatch
        return converted

    def _input(self, text: str, where: str) -> Input:
        if self.recorded is not None:
            if text not in self.recorded:
                raise InputError(f"{where} names {text!r}, which is not a recorded input.")
            return Input(where, self.recorded[text])
        if is_download_name(text):
            return Input(where, text)
        typed = any(f"{where}.".replace("[", ".").startswith(f"{name}.") for name in self.typed)
        places = [self.folder, Path.cwd()] if typed else [self.folder]
        # The file's own name is kept even if it is a link, because its ending tells the format.
        joined = [place / Path(text).expanduser() for place in places]
        paths = list(dict.fromkeys(path.parent.resolve() / path.name for path in joined))
        found = [path for path in paths if path.is_file()]
        if len(found) > 1:
            raise InputError(f"{where} could be {found[0]} or {found[1]}: give the full path.")
        if found:
            return Input(where, found[0])
        raise InputError(f"{where}: {_why_not_a_file(paths)}")


def _why_not_a_file(paths: list[Path]) -> str:
    for path in paths:
        if path.is_dir():
            return f"{path} is a folder, not a file."
        neighbours = sorted(file.name for file in path.parent.glob("*") if file.is_file())
        if (advice := suggestion(path.name, neighbours)).endswith("?"):
            return f"there is no file {path}. {advice}"
    return f"there is no file {paths[0]}."


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _options(annotation: Any) -> list[Any]:
    """The members of a union, or the annotation alone."""
    is_union = get_origin(annotation) in (Union, UnionType)
    return list(get_args(annotation)) if is_union else [annotation]


def _kind(annotation: Any) -> Any:
    """``Literal``, a key of ``_WORDS``, or None for what a parameter file cannot hold."""
    if annotation == InputFile:
        return str
    bare = _bare(annotation)
    kind = get_origin(bare) or bare
    if kind is Literal or kind in _WORDS:
        return kind
    if kind in (tuple, Iterable) or getattr(kind, "__name__", "") in ("Sequence", "Collection"):
        return list
    return dict if kind is Mapping else None


def _fits(value: Any, kind: Any) -> bool:
    if value is None:
        return kind in (NoneType, Literal)
    if isinstance(value, dict | list | tuple):
        return kind is (dict if isinstance(value, dict) else list)
    return kind is Literal or kind in _SCALARS


def _as_json(value: Any) -> Any:
    """A value by JSON's rules: ``1e-3`` and ``true`` convert, ``no`` and ``007`` do not."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    try:
        return json.loads(value, parse_constant=str)
    except ValueError:
        return str(value)


def _describe(annotation: Any) -> str:
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    words = []
    for option in _options(annotation):
        if option == InputFile:
            words.append("a file")
        elif _kind(option) is Literal:
            words.extend(json.dumps(choice).replace('"', "'") for choice in get_args(option))
        elif _kind(option):
            bounds = [
                f" {sign} {getattr(limit, name)}"
                for limit in getattr(option, "__metadata__", ())
                for name, sign in signs.items()
                if hasattr(limit, name)
            ]
            words.append(_WORDS[_kind(option)] + " and".join(bounds))
    return " or ".join(dict.fromkeys(words))
