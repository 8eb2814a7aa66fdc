"""Look into a file or accession, and draft the ``data`` section of a parameter file for it."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from ..parameter_types import InputFile
from .downloads import is_download_name
from .expression_files import read_expression
from .files import file_type, find_file
from .matrix import Matrix
from .samples import read_samples
from .scaling import SCALE_WORDS, detect_scale
from .traits import class_sizes, describe_classes, extract, label_candidates

_CONTROL = re.compile(r"control|ctrl|normal|healthy|vehicle|untreated|benign|^(no|false)$", re.I)
_PATIENT = re.compile(r"patient|individual|subject|donor", re.I)


def draft_data_section(source: InputFile, folder: Path = Path()) -> str:
    """Commented YAML that lists the candidate labels, with paths relative to ``folder``.

    The user names the cases, unless there are two classes and one is plainly the control.
    """
    matrix = read_expression(source)
    if not matrix.oriented and len(matrix.rows) > len(matrix.columns):
        matrix = matrix.transposed()
    downloaded = is_download_name(source)
    path = find_file(source)

    def written(file: Path) -> str:
        return _quoted(os.path.relpath(file.resolve(), folder.resolve()))

    lines = [
        f"# {len(matrix.rows):,} samples × {len(matrix.columns):,} rows; by their range, "
        f"the values are {SCALE_WORDS[detect_scale(matrix.values, matrix.columns.index)]}.",
        f"expression: {_quoted(str(source)) if downloaded else written(path)}",
    ]
    traits = matrix.rows
    if traits.columns.empty:
        table = None if downloaded else _beside(path, r"sample|pheno|metadata|\.cls$")
        if table is None:
            lines.append("# samples: samples.tsv  # Needed: a row per sample, with its class")
        else:
            lines.append(f"samples: {written(table)}")
            traits = read_samples(table, "label", []).table
    lines += _label_lines(traits)

    table = None if downloaded else _beside(path, rf"probe|\.chip$|^{matrix.platform}\b")
    lines += [f"probes: {written(table)}"] if table else _probe_lines(matrix, downloaded)
    lines += [
        '# network: "string:9606"  # Needed by network methods: a download, or a file of edges',
        "# hgnc: hgnc  # Reconciles human symbols, Entrez ids and Ensembl ids",
    ]
    return "data:\n" + "".join(f"  {_printable(line)}\n" for line in lines)


def _label_lines(traits: pd.DataFrame) -> list[str]:
    candidates = label_candidates(traits)
    lines = ["# Columns that could be the label, with their values:"] if candidates else []
    lines += [f"#   {name}: {describe_classes(sizes)}" for name, sizes in candidates.items()]
    ranked = sorted(
        candidates,
        key=lambda name: (
            name != "label",
            not _is_plain(candidates[name]),
            not any(map(_CONTROL.search, candidates[name])),
            len(candidates[name]),
            max(map(len, candidates[name])),
        ),
    )
    label, sizes = (ranked[0], candidates[ranked[0]]) if ranked else ("", {})
    if "title" in traits and not _is_plain(sizes) and (pattern := _title_pattern(traits["title"])):
        words = class_sizes(extract(traits["title"], pattern, "label_pattern"))
        lines.append(f"#   title, with the pattern below: {describe_classes(words)}")
        chosen = _is_plain(words) or not sizes
        lines.append(f"{'' if chosen else '# '}label_pattern: {_quoted(pattern)}")
        if chosen:
            label, sizes = "title", words
    if not sizes:
        return [*lines, "# label: label  # The column of classes", "# case: tumor"]
    lines.append(f"label: {_quoted(label)}")
    controls = [name for name in sizes if _CONTROL.search(name)]
    cases = [name for name in sizes if name not in controls] or controls
    mark = "" if _is_plain(sizes) else "# "
    lines.append(f"{mark}case: {_quoted(cases[0])}  # {'Choose' if mark else 'Check'} the cases")
    lines.append(f"{mark}control: {_quoted((controls or cases)[-1])}")
    for name in traits:
        if _PATIENT.search(name) and name != label and traits[name].duplicated().any():
            lines.append(f"groups: {_quoted(name)}  # A patient's samples share a fold")
            break
    return lines


def _is_plain(classes: dict[str, int]) -> bool:
    """Whether these are two classes, of which one is named like a control."""
    return len(classes) == 2 and sum(bool(_CONTROL.search(name)) for name in classes) == 1


def _title_pattern(titles: pd.Series) -> str | None:
    """Two words of which each title has exactly one, preferring a word for controls."""
    words = [set(re.findall(r"[^\W\d_]{2,}", title.casefold())) for title in titles]
    counts = Counter(word for title in words for word in title)
    ranked = sorted(counts, key=lambda word: (not _CONTROL.search(word), -len(word), word))
    for first in (word for word in ranked if 1 < counts[word] < len(words) - 1):
        for second in ranked:
            if all((first in title) != (second in title) for title in words):
                return f"(?<![a-z])({second}|{first})(?![a-z])"
    return None


def _probe_lines(matrix: Matrix, downloaded: bool) -> list[str]:
    if matrix.platform and matrix.columns.columns.empty:
        if downloaded:
            return [f"# The annotation of {matrix.platform} is downloaded with the series."]
        return [f"# probes: {matrix.platform}  # Downloads the platform's annotation; or a file"]
    rows = ", ".join(matrix.columns.index[:3])
    return [f"# probes: probes.tsv  # Needed if the rows ({rows}) are probes, not genes"]


def _beside(path: Path, pattern: str) -> Path | None:
    """The only table in the same folder whose name fits."""
    found = [
        file
        for file in path.parent.iterdir()
        if file != path
        and re.search(pattern, file.name, re.IGNORECASE)
        and file_type(file) in (".tsv", ".csv", ".txt", ".xlsx", ".cls", ".chip", ".annot")
    ]
    return found[0] if len(found) == 1 else None


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _printable(line: str) -> str:
    """A user's text must not end a comment's line."""
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in line)
