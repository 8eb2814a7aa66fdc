"""GEO's files: series matrices, data sets (GDS) and platform annotations (GPL)."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...errors import InputError, examples
from .delimiters import Layout, find_layout
from .downloads import NCBI_GENES
from .files import find_file, first_chunk, read_chunks
from .matrix import Matrix, read_matrix
from .tables import table_at, unique_names

MAX_HEADER_BYTES = 2**28
_GEO_START = re.compile(
    rb'(\xef\xbb\xbf)?\s*"?(!Series_|!Sample_|\^(DATA|Annot|PLATFORM|SERIES))', re.I
)
_TRAIT = re.compile(r"([^:]+?)\s*:\s*(.*)", re.DOTALL)


def is_geo_file(path: Path) -> bool:
    return _GEO_START.match(first_chunk(path)) is not None


def read_geo_matrix(path: Path, decimal: str | None = None, accession: str | None = None) -> Matrix:
    """A series matrix or a GDS file, with its samples' traits.

    A sequencing series has no values of its own. Given its ``accession``, it gets NCBI's counts.
    """
    kind, header, start = _read_header(path)
    if kind == "platform":
        raise InputError(
            f"{path.name} describes a platform: give it as `probes`. "
            "For the expression, use the series matrix file."
        )
    layout = _table_layout(path, kind, start)
    if kind != "series_matrix":
        traits, platforms = _dataset_traits(header), re.findall(r"_platform = (GPL\d+)", header)
        text = [i for i, name in enumerate(layout.names) if not name.startswith("GSM")]
    else:
        fields = _series_fields(header)
        traits, text = _series_traits(fields, path.name), [0]
        platforms = fields["Sample_platform_id"][0] if fields["Sample_platform_id"] else []
        if not layout.head:
            return _with_ncbi_counts(accession, traits, _empty_series(path.name, fields))
    matrix = read_matrix(layout, decimal, text_columns=text, n_traits=0)
    return replace(
        matrix,
        rows=traits.reindex(matrix.rows.index, fill_value=""),
        oriented=True,
        platform=platforms[0] if platforms else None,
    )


def _with_ncbi_counts(accession: str | None, traits: pd.DataFrame, advice: str) -> Matrix:
    if accession is None:
        raise InputError(f"{advice} For a human series, its accession may bring NCBI's counts.")
    try:
        counts = find_file(f"{accession.partition('-')[0]}-counts")
    except InputError as error:
        raise InputError(f"{advice} NCBI's own counts could not be had either. {error}") from None
    matrix = read_matrix(find_layout(counts), text_columns=[0])
    # The file holds all platforms of the series, and lacks the samples that failed NCBI's checks.
    matrix = matrix.take_rows(matrix.rows.index.isin(traits.index))
    if matrix.rows.index.empty:
        raise InputError(f"{advice} NCBI's own counts have none of its samples.")
    note = f"The values are NCBI's counts for {accession.upper()}."
    if len(lacking := traits.index.difference(matrix.rows.index)):
        note += f" It has none for {examples(lacking, 20)}."
    rows = traits.loc[matrix.rows.index]
    return replace(matrix, rows=rows, oriented=True, platform=NCBI_GENES, notes=(note,))


def read_geo_samples(path: Path) -> pd.DataFrame:
    """The samples of a series matrix, even if its table is empty."""
    return _series_traits(_series_fields(_read_header(path)[1]), path.name).reset_index()


def read_geo_platform(path: Path) -> pd.DataFrame:
    """The table of a GPL annotation or SOFT file."""
    kind, _, start = _read_header(path)
    if kind != "platform":
        raise InputError(f"{path.name} holds expression values, not a platform's annotation.")
    return table_at(_table_layout(path, kind, start))


def _read_header(path: Path) -> tuple[str, str, int]:
    """The kind of table, the text above it, and its first byte. An early GDS has no marked kind."""
    marker = re.compile(
        rb"!(series_matrix|dataset|platform)_table_begin[^\r\n]*\r?\n?|(?<=\n)(?=ID_REF\tIDENTIFIER)"
    )
    header = bytearray()
    for chunk in read_chunks(path):
        if found := marker.search(chunk):
            # Submitters' free text is not always UTF-8, and one such letter is no reason to stop.
            text = (header + chunk[: found.start()]).decode("utf-8-sig", errors="replace")
            return (found[1] or b"").decode(), text, len(header) + found.end()
        header += chunk
        if len(header) > MAX_HEADER_BYTES:
            break
    raise InputError(f"{path.name} has GEO's header but no table. Was it cut short?")


def _table_layout(path: Path, kind: str, start: int) -> Layout:
    return find_layout(
        path,
        expect=("ID_REF", "ID"),
        separator="\t",
        quoted=kind == "series_matrix",
        start=start,
        end=f"!{kind}_table_end".encode() if kind else None,
    )


def _series_fields(header: str) -> defaultdict[str, list[list[str]]]:
    """Each ``!name``'s lines of values."""
    fields = defaultdict(list)
    for line in re.split(r'[\r\n]\s*(?="?!)', header.strip()):  # A value may hold a line end.
        if line.startswith(("!", '"!')):
            # Quotation marks within a value are not escaped, so only the tabs can be trusted.
            name, *cells = re.sub("[\r\n]+", " ", line).split("\t")
            values = [cell.strip().removeprefix('"').removesuffix('"').strip() for cell in cells]
            fields[name.strip('"! ')].append(values)
    return fields


def _series_traits(fields: defaultdict[str, list[list[str]]], name: str) -> pd.DataFrame:
    """One row per sample. ``key: value`` traits are filed by key, the others by their line."""
    if not fields["Sample_geo_accession"]:
        raise InputError(f"{name} has no !Sample_geo_accession line: it is not a series matrix.")
    samples = [sample for sample in fields["Sample_geo_accession"][0] if sample]
    traits: list[list[tuple[str, str]]] = [[] for _ in samples]
    spellings: dict[str, str] = {}
    for field, lines in fields.items():
        found = re.fullmatch(
            r"Sample_(title|source_name|characteristics|description)(_ch\d)?", field
        )
        if found is None:
            continue
        channel = "" if found[2] in (None, "_ch1") else found[2]
        for number, values in enumerate(lines, start=1):
            numbered = found[1] == "characteristics" or number > 1
            for pairs, value in zip(traits, values, strict=False):
                key = f"{found[1]}_{number}" if numbered else found[1]
                if found[1] == "characteristics" and (trait := _TRAIT.fullmatch(value)):
                    key, value = spellings.setdefault(trait[1].casefold(), trait[1]), trait[2]
                if value:
                    pairs.append((key + channel, value))
    records = [
        dict(zip(unique_names(key for key, _ in pairs), (v for _, v in pairs), strict=True))
        for pairs in traits
    ]
    return pd.DataFrame(records, index=pd.Index(samples, name="geo_accession")).fillna("")


def _empty_series(name: str, fields: defaultdict[str, list[list[str]]]) -> str:
    files = [line[0] for line in fields["Series_supplementary_file"] if line]
    listed = f": {examples(files, 10)}" if files else ", on its GEO page"
    return (
        f"{name} has an empty expression table, as is usual for sequencing. The values are in the "
        f"series' supplementary files{listed}. Give one as `expression` and this file as `samples`."
    )


def _dataset_traits(header: str) -> pd.DataFrame:
    traits: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for sample, title in re.findall(r"^#(GSM\d+) = Value for \w+: (.*?)(?:; src:|$)", header, re.M):
        traits["title"][sample] = title.strip()
    for section in re.split(r"(?i)\^SUBSET", header)[1:]:
        subset = defaultdict(str, re.findall(r"!subset_(\w+) = (.*\S)", section))
        for sample in subset["sample_id"].split(","):
            traits[subset["type"]][sample.strip()] = subset["description"]
    return pd.DataFrame(traits).fillna("")
