"""A parameter file, checked in full before anything runs."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...errors import InputError, examples, suggestion
from .checking import Checker
from .inputs import Input, checksum, find_inputs, replace_inputs
from .schema import SET_BY_RUNNER, SIGNATURE, TOP_LEVEL, Notebook, read_notebook
from .signature import signature_section, uses_signature
from .yaml_text import parse_yaml


@dataclass(frozen=True)
class Plan:
    """What to run: the values of the top level, and each notebook with those of its section."""

    study: str
    shared: dict[str, Any]
    sections: dict[str, dict[str, Any]]
    notebooks: dict[str, Notebook]

    @property
    def inputs(self) -> list[Input]:
        return find_inputs([self.shared, self.sections])

    def arguments(self, name: str, folder: Path | None = None) -> dict[str, Any]:
        """What to inject into a notebook, whose working folder is its output folder.

        Paths are absolute, or start at ``folder``.
        """
        values = {
            **self.shared,
            "output_dir": ".",
            SIGNATURE: f"../{SIGNATURE}",
            **self.sections[name],
        }
        declared = {key: values[key] for key in self.notebooks[name].parameters}
        return replace_inputs(
            declared, lambda it: it.seen_from(folder) if folder else str(it.source)
        )

    def fingerprint(self, name: str | None = None) -> str:
        """A digest of the seed and the data's content, and of a notebook's code and values."""
        facts = [self.shared["seed"], self.shared["data"]]
        if name:
            facts += [self.sections[name], self.notebooks[name].code_sha256]
            if uses_signature(self.notebooks[name], self.sections[name]):
                facts.append(self.sections[SIGNATURE])
        by_content = replace_inputs(facts, lambda item: checksum(item.file()))
        return sha256(json.dumps(by_content).encode()).hexdigest()


def study_name(parameter_file: Path) -> str:
    """The file's name, or its folder's if the file is just ``params.yaml``."""
    folder = parameter_file.resolve().parent.name
    return folder if parameter_file.stem == "params" and folder else parameter_file.stem


def parse_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    """``cross_validation.folds=10`` and the like, by dotted name."""
    values = {}
    for override in overrides:
        name, equals, text = override.partition("=")
        if not equals:
            raise InputError(f"-p needs NAME=VALUE, as in cross_validation.folds=10: {override!r}")
        values[name.strip()] = parse_yaml(text, f"-p {override}")
    return values


def with_values(document: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """A copy with values set by dotted name. A mapping adds to the one that is there."""
    for dotted_name, value in values.items():
        for name in reversed(dotted_name.split(".")):
            value = {name: value}
        document = _merge(document, value)
    return document


def _merge(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {name: _merge(old.get(name), value) for name, value in new.items()}


def make_plan(
    study: str,
    document: dict[str, Any],
    checker: Checker,
    available: dict[str, Path],
    only: Sequence[str] = (),
) -> Plan:
    """Check a parameter file's ``document`` against the ``available`` notebooks."""
    for name in document:
        if name not in TOP_LEVEL and name not in available:
            raise InputError(f"Unknown section {name!r}. {_where_it_belongs(name, available)}")
    for name in only:
        if name not in available:
            raise InputError(f"Unknown notebook {name!r}. {suggestion(name, available)}")
    names = only or [name for name in document if name not in TOP_LEVEL]
    if not names:
        raise InputError(
            "Nothing to run: add a notebook's section, such as 'cross_validation: {}'."
        )
    notebooks = {str(name): read_notebook(available[name]) for name in names}
    if any(uses_signature(notebook, document.get(name)) for name, notebook in notebooks.items()):
        notebooks.setdefault(SIGNATURE, read_notebook(available[SIGNATURE]))

    shared = checker.section(
        {key: document[key] for key in TOP_LEVEL if key in document}, TOP_LEVEL
    )
    check_workers(shared["workers"])
    needing_data = [name for name, notebook in notebooks.items() if "data" in notebook.parameters]
    if needing_data and shared["data"] is None:
        raise InputError(
            f"A 'data' section is needed for {examples(needing_data)}. "
            "Name your files there, or write 'data: simulated' for the built-in study."
        )
    sections = {}
    for name, notebook in notebooks.items():
        given = document.get(name)
        for key in SET_BY_RUNNER:
            if isinstance(given, dict) and key in given:
                place = "with -o" if key == "output_dir" else "at the top level of the file"
                raise InputError(f"{name}.{key} is the same for all notebooks: set it {place}.")
        sections[name] = checker.section(given, notebook.own_parameters, name)
    if SIGNATURE in notebooks:  # Last, so that a mistake is named in the section where it stands
        notebooks = {SIGNATURE: notebooks[SIGNATURE]} | notebooks
        schema = notebooks[SIGNATURE].own_parameters
        given = {key: it for key, it in signature_section(document).items() if key in schema}
        sections[SIGNATURE] = checker.section(given, schema, SIGNATURE)
    return Plan(study, shared, {name: sections[name] for name in notebooks}, notebooks)


def check_workers(workers: int | None) -> None:
    if workers == 0:
        raise InputError("workers must be at least 1, or -1 for one per core.")


def _where_it_belongs(name: str, available: dict[str, Path]) -> str:
    advice = suggestion(name, [*TOP_LEVEL, "sweep", *available])
    if not advice.endswith("?"):
        for notebook, path in available.items():
            with suppress(InputError):
                if name in read_notebook(path).own_parameters:
                    return f"Did you mean '{notebook}.{name}'? Indent it under its notebook's name."
    return advice
