"""A plain list of genes or samples, as an editor, a spreadsheet, R or pandas saves it."""

import re
from collections.abc import Collection

from ...errors import InputError
from ...parameter_types import InputFile
from .delimiters import name_key
from .sample_names import any_resembles
from .tables import read_table

_HEADING = re.compile(
    r"x|v1|0|value|ids?|names?|(my|top|selected|hgnc|hugo|entrez|ensembl|external)?"
    r"(gene|symbol|sample|control|probe|feature|marker|signature|protein)s?(id|name|symbol|list)?s?"
)


def listed_names(source: InputFile) -> list[str] | None:
    """Those of its one column or line, without row numbers or a heading. None for a wider table."""
    cells = read_table(source, header=False)
    numbers = cells[0].iloc[1:]
    if cells.shape[1] == 2 and len(numbers) and numbers.str.isdecimal().all() and numbers.is_unique:
        if cells[1].iloc[1:].str.fullmatch(r"-?\d*[.,]\d+").any():  # Entrez ids with their scores
            return None
        names = cells[1].tolist()[not cells.iloc[0, 0].isdecimal() :]
    elif min(cells.shape) == 1:
        names = cells.to_numpy().ravel().tolist()
    else:
        return None
    names = [name for name in names if name]
    return names[bool(names and _is_heading(names[0])) :]


def _is_heading(name: str) -> bool:
    return _HEADING.fullmatch(name_key(name)) is not None


def read_names(source: InputFile, known: Collection[str]) -> list[str]:
    """A list of some of the ``known`` names, which may hold spaces and be headed in any way."""
    lines = read_table(source, header=False, separator="\t")
    names = lines[0].tolist()
    if lines.shape[1] > 1 or names[-1] not in known:
        names = listed_names(source) or []
    if not names:
        raise InputError(f"{source} must list one name on each line, and nothing else.")
    # One that looks like the others may be a misspelt name, which is refused later.
    is_heading = names[0] not in known and (
        _is_heading(names[0]) or not any_resembles(names[:1], names[1:])
    )
    return names[is_heading and len(names) > 1 :]
