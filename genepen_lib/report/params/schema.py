"""The notebooks that can be run, and the parameters that they and ``load_study`` declare."""

import ast
import inspect
import json
import re
import typing
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le

from ... import parameter_types
from ...errors import InputError
from ...parameter_types import StudySection

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    annotation: Any
    default: Any


Schema = dict[str, Parameter]

TOP_LEVEL: Schema = {
    "seed": Parameter(Annotated[int, Ge(0), Le(2**32 - 1)], 0),
    "workers": Parameter(int, -1),
    "scheduler": Parameter(str | None, None),
    "data": Parameter(StudySection | Literal["simulated"] | None, None),
}
SIGNATURE = (
    "signature"  # A notebook that runs first, and the parameter that gives others its folder
)
SET_BY_RUNNER = (*TOP_LEVEL, "output_dir", SIGNATURE)


@dataclass(frozen=True)
class Notebook:
    """A notebook as it was when the run was planned."""

    path: Path
    text: str
    title: str
    parameters: Schema
    code_sha256: str

    @property
    def own_parameters(self) -> Schema:
        """The parameters of the notebook's section in a parameter file."""
        return {name: it for name, it in self.parameters.items() if name not in SET_BY_RUNNER}


def packaged(folder: str) -> Path:
    """``notebooks`` or ``params``: inside an installed package, beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / folder if (package / folder).is_dir() else package.parent / folder


def find_notebooks(beside: Path | None = None) -> dict[str, Path]:
    """Notebooks by name. Those in ``beside`` or its ``notebooks`` folder hide the packaged."""
    folders = [packaged("notebooks"), *([beside / "notebooks", beside] if beside else [])]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.ipynb"))}


def read_notebook(path: Path) -> Notebook:
    """Read a notebook's title and parameters without running it."""
    try:
        text = path.read_text(encoding="utf-8")
        cells = [
            (cell["cell_type"], cell["metadata"].get("tags", []), "".join(cell["source"]))
            for cell in json.loads(text)["cells"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Jupyter notebook.") from error
    declarations = next((source for _, tags, source in cells if "parameters" in tags), "")
    code = [
        src for kind, tags, src in cells if kind == "code" and "injected-parameters" not in tags
    ]
    return Notebook(
        path=path,
        text=text,
        title=title_of([source for kind, _, source in cells if kind == "markdown"], path.stem),
        parameters=_declared_parameters(declarations, path),
        code_sha256=sha256(json.dumps([source for source in code if source]).encode()).hexdigest(),
    )


def title_of(prose: list[str], name: str) -> str:
    """The first main heading, or else the notebook's name."""
    title = re.search(r"^# (.+)", "\n".join(prose), re.MULTILINE)
    return title[1] if title else name


def _declared_parameters(source: str, path: Path) -> Schema:
    names = {**vars(parameter_types), "Literal": Literal, "Any": Any}
    names["MethodName"] = parameter_types.MethodName
    schema = {}
    try:
        for statement in ast.parse(source).body:
            match statement:
                case ast.AnnAssign(ast.Name(name), declared, ast.expr() as value):
                    annotation = eval(ast.unparse(declared), names)
                case ast.Assign([ast.Name(name)], value):
                    annotation = Any
                case _:
                    raise ValueError(f"line {statement.lineno} is no assignment")
            schema[name] = Parameter(annotation, ast.literal_eval(value))
    except (SyntaxError, ValueError, NameError, TypeError, AttributeError) as error:
        raise InputError(
            f"The parameters cell of {path} may hold only lines such as "
            f"'folds: int = 5  # Comment', with literal defaults ({error})."
        ) from error
    return schema


@cache
def study_schema() -> Schema:
    """The arguments of ``load_study``."""
    from ...data.loading import load_study

    hints = typing.get_type_hints(load_study, include_extras=True)
    return {
        name: Parameter(hints[name], parameter.default)
        for name, parameter in inspect.signature(load_study).parameters.items()
    }
