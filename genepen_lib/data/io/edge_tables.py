"""Networks stored as tables: plain edge lists, STRING's links and BioGRID's TAB 3."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError, examples, suggestion
from ...parameter_types import InputFile
from ..genes.identifiers import is_accession, whole_ids
from .blocks import Block, map_blocks
from .delimiters import Layout, find_layout, name_key
from .numbers import looks_numeric
from .tables import clean_cells, get_column, match_column, read_table

STRING_DEFAULT_SCORE = 400  # STRING's own "medium confidence".
MAX_NUMBERED_GENES = 10_000_000

# Usual headings of the two ends, best first.
END_COLUMNS = [
    ("Official Symbol Interactor A", "Official Symbol Interactor B"),
    ("source_genesymbol", "target_genesymbol"),
    *(
        (stem + first, stem + second)
        for stem in ("symbol", "preferredname", "gene", "protein", "node", "interactor")
        for first, second in ("12", "ab")
    ),
    ("source", "target"),
    ("from", "to"),
]
WEIGHT_COLUMNS = (
    *("weight", "combined_score", "score", "confidence", "strength", "probability"),
    "stringdb::score",
    *("w", "value", "V3", "2"),  # The last two are R's and pandas' names for a third column.
)
_ROW_NUMBERS = ("unnamed0", "id", "index", "suid", "edgeid", "interactionid")
_NO_ENDS = re.compile(r"(shared)?(interaction|relation|edge)?(type)?|selected|(node)?degree")
_BOTH_ENDS = r"^(?P<first>.+?) \([^()]*\) (?P<second>.+)$"  # As Cytoscape names an edge
_HEADINGS = [name for pair in END_COLUMNS for name in pair]


@dataclass(frozen=True, eq=False)
class Edges:
    """Edges as they were read: the positions of their ends in ``genes``, and their weights."""

    genes: pd.Index
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    notes: tuple[str, ...] = ()

    def noting(self, note: str) -> Edges:
        return replace(self, notes=(*self.notes, note))

    def take(self, kept: NDArray[np.bool_]) -> Edges:
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, first=self.first[kept], second=self.second[kept], weights=weights)

    def renamed(self, names: Sequence[str | None]) -> Edges:
        """Genes that get one name become one gene, and those that get None go with their edges."""
        codes, genes = pd.factorize(pd.Index(names, dtype=object))
        if len(genes) == len(codes):
            return replace(self, genes=genes)
        codes = codes.astype(np.int32)
        edges = replace(self, genes=genes, first=codes[self.first], second=codes[self.second])
        return edges.take((edges.first >= 0) & (edges.second >= 0))

    def at_least(self, min_score: float | None, name: str) -> Edges:
        if min_score is None:
            return self
        if self.weights is None:
            raise InputError(f"`min_score` is set, but {name} has no weights.")
        return self.take(~(self.weights < min_score)).noting(_cut_note(min_score))


def read_edge_table(
    path: Path,
    min_score: float | None,
    weight: str | bool,
    columns: list[str] | None,
    info: InputFile | None,
    organism: int,
    decimal: str | None,
) -> Edges:
    """An edge list, STRING's links or BioGRID's table. The options are ``read_network``'s."""
    layout = find_layout(path, expect=columns or _HEADINGS)
    if columns is None and any(_like_headings(row) for row in layout.head):
        layout = find_layout(path)
    if layout.separator == " " and layout.head and layout.head[0][1].startswith("("):
        layout = find_layout(path, separator="\t")  # One column, of Cytoscape's names
    joined = [] if columns or _named_ends(layout) else _joined_ends(layout)
    if len(layout.names) < 2 and not joined:
        raise InputError(f"{path.name} has one column, but an edge needs two genes.")
    if match_column(layout.names, "Organism ID Interactor A"):
        return _read_biogrid(layout, organism).at_least(min_score, path.name)
    if match_column(layout.names, "string_protein_id", "protein_external_id"):
        raise InputError(
            f"{path.name} names STRING's proteins, and has no edges. Give the links file as the "
            "network, with this file beside it."
        )
    diagonal = [
        row[0] for row in layout.head[:3] if looks_numeric(row[-1]) and looks_numeric(row[1])
    ]
    if len(diagonal) > 1 and diagonal == layout.names[1:4]:
        raise InputError(
            f"{path.name} looks like an adjacency matrix. Save it as a list of edges, or give "
            "`as_network` a DataFrame of it."
        )
    if columns is None and not joined and not _has_header(layout):
        layout = find_layout(path, header=False)
    if any("{'weight':" in row for row in layout.head):
        raise InputError(
            f"{path.name} has its weights in braces. Save it with NetworkX's "
            "write_weighted_edgelist, or give the graph itself."
        )
    ends = joined or _end_columns(layout, columns)
    scores = _weight_column(layout, weight, ends)
    first_id = layout.head[0][ends[0]] if layout.head else ""
    if match_column(layout.names, "combined_score") and re.match(r"\d+\.(?!0$)\S", first_id):
        return _read_string(layout, ends, scores, min_score, info)
    if min_score is not None and not scores:
        raise InputError(f"`min_score` is set, but {path.name} has no column of weights.")
    edges = _read_edges(layout, ends, scores, _cut(min_score), decimal)
    if not scores and len(layout.names) > 2 and weight is True:
        return edges.noting("No column is headed like a weight, so every edge has a weight of 1.")
    return edges if min_score is None else edges.noting(_cut_note(min_score))


def read_numbered_edges(path: Path, decimal: str | None) -> Edges:
    """The original GenePEN's ``i j weight``, where i and j count the matrix's columns from 1."""
    layout = find_layout(path, header=False)
    if len(layout.names) not in (2, 3):
        raise InputError(f"{path.name} has {len(layout.names)} columns, not `i j weight`.")
    blocks = map_blocks(lambda b: b.numbers, layout, [], range(len(layout.names)), decimal)
    table = np.concatenate(list(blocks), axis=1)
    table = table[:, ~np.isnan(table).all(axis=0)]
    ends = table[:2]
    valid = (ends >= 1) & (ends <= MAX_NUMBERED_GENES) & (ends == np.floor(ends))
    if not valid.all():
        raise InputError(f"{path.name}: {ends[~valid][0]:g} is not a gene's number, from 1 up.")
    genes = pd.Index([str(number) for number in range(1, int(ends.max()) + 1)], dtype=object)
    first, second = ends.astype(np.int32) - 1
    weights = table[2] if len(table) == 3 else None
    return Edges(genes, first, second, weights)


def _read_edges(
    layout: Layout,
    text: Sequence[int],
    numbers: Sequence[int],
    keep: Callable[[Block], NDArray[np.bool_]] | None,
    decimal: str | None = None,
) -> Edges:
    """The ends are in the first two ``text`` columns, or the only one. The weight is a number."""

    def encode(block: Block) -> tuple[pa.Array, NDArray[np.int32], NDArray[np.float64]]:
        ends, weights = block.text[:2], block.numbers[:1]
        if len(ends) == 1:
            ends = [end.fill_null("") for end in pc.extract_regex(ends[0], _BOTH_ENDS).flatten()]
        if keep is not None:
            kept = keep(block)
            ends, weights = [end.filter(kept) for end in ends], weights[:, kept]
        coded = pa.chunked_array(ends[0].chunks + ends[1].chunks, pa.string()).dictionary_encode()
        coded = coded.combine_chunks()
        return coded.dictionary, coded.indices.to_numpy().reshape(2, -1), weights

    parts = list(map_blocks(encode, layout, text, numbers, decimal))
    if not layout.head:
        raise InputError(f"{layout.name} has a header but no edges.")
    names = pa.concat_arrays([names for names, _, _ in parts]).dictionary_encode()
    cells = whole_ids(clean_cells(names.dictionary.to_pylist()))
    spelt = [name if name.strip("-") else None for name in cells]
    # In order of name, so that the result does not depend on where the file was cut into blocks.
    positions, genes = pd.factorize(pd.Index(spelt, dtype=object), sort=True)
    lookups = np.split(
        positions.astype(np.int32)[names.indices.to_numpy()],
        np.cumsum([len(names) for names, _, _ in parts]),
    )
    first, second = np.concatenate(
        [lookup.take(codes) for lookup, (_, codes, _) in zip(lookups, parts, strict=False)], axis=1
    )
    weights = np.concatenate([weights[0] for _, _, weights in parts]) if numbers else None
    edges = Edges(genes, first, second, weights)
    if None not in spelt:
        return edges
    if halves := np.count_nonzero((first < 0) != (second < 0)):
        edges = edges.noting(f"Dropped {halves:,} edge(s) that lack a gene name.")
    return edges.take((first >= 0) & (second >= 0))


def _cut(min_score: float | None) -> Callable[[Block], NDArray[np.bool_]] | None:
    """A missing score passes, to be refused by name later."""
    return (lambda block: ~(block.numbers[0] < min_score)) if min_score else None


def _cut_note(min_score: float) -> str:
    return f"Kept the edges with a score of at least {min_score:g}."


def _like_headings(row: list[str]) -> set[str]:
    """The stems of genes that could pass for headings, as made-up names such as GENE1 do."""
    found = (re.fullmatch(r"((?:gene|protein|node)\W?_?)\d+", cell, re.I) for cell in row[:2])
    return {match[1] for match in found if match}


def _has_header(layout: Layout) -> bool:
    """Whether the first row differs in kind from the others, or has the usual headings."""
    names, head = layout.names, layout.head
    if not head:
        return _named_ends(layout) is not None
    if names == ["0", "1", "2"][: len(names)] and not looks_numeric(head[0][0]):
        return True  # pandas numbers its columns.
    if any(map(looks_numeric, names)):
        return False
    if _named_ends(layout) is not None:
        alike = _like_headings(names) & _like_headings(head[0])
        return not alike or len(names) > 2 or names == ["gene1", "gene2"]
    if any(name in row[:2] for name in names[:2] if name for row in head):
        return False
    if any(all(map(looks_numeric, column)) for column in zip(*head[:5], strict=True)):
        return True
    if any(name and _NO_ENDS.fullmatch(name_key(name)) for name in names):
        return True
    genes = {_case_of(cell) for row in head for cell in row[:2]}
    if not any(
        _case_of(name) in genes or re.search(r"\d\w|^[A-Z\d-]*$", name) for name in names[:2]
    ):
        return True
    words = re.compile(
        "gene|protein|symbol|node|bait|prey|source|target|interactor|partner|regulat|ligand|receptor|^tf$",
        re.I,
    )
    return all(map(words.search, names[:2])) and not words.search(head[0][0])


def _case_of(name: str) -> tuple[bool, bool, bool]:
    """How a name is written. Headings seldom look like the genes under them."""
    return name[:1].isupper(), any(map(str.islower, name.replace("orf", ""))), " " in name


def _joined_ends(layout: Layout) -> list[int]:
    """The column that holds both ends, if there is one."""
    columns = enumerate(zip(*layout.head, strict=True))
    named = (i for i, cells in columns if all(re.match(_BOTH_ENDS, cell) for cell in cells))
    return [i for i in named if name_key(layout.names[i]) in ("name", "sharedname", "edge")][:1]


def _named_ends(layout: Layout) -> list[int] | None:
    keys = [name_key(name) for name in layout.names]
    for pair in END_COLUMNS:
        if all(name_key(name) in keys for name in pair):
            return [keys.index(name_key(name)) for name in pair]
    return None


def _position(layout: Layout, name: str) -> int:
    if (found := match_column(layout.names, name)) is None:
        raise InputError(f"{layout.name} has no column {name!r}. {suggestion(name, layout.names)}")
    return layout.names.index(found)


def _end_columns(layout: Layout, columns: list[str] | None) -> list[int]:
    if columns is not None:
        if len(columns) != 2:
            raise InputError(f"Name two columns of genes, not {examples(columns)}.")
        return [_position(layout, name) for name in columns]
    if named := _named_ends(layout):
        return named
    ends = [
        i
        for i, name in enumerate(layout.names)
        if not (any(layout.names) and _NO_ENDS.fullmatch(name_key(name)))
    ]
    numbered = len(ends) > 2 and layout.names[0] and name_key(layout.names[0]) in _ROW_NUMBERS
    weighted = len(ends) > 2 and match_column(layout.names[2:3], *WEIGHT_COLUMNS)
    ends = ends[1:3] if numbered and not weighted else ends[:2]
    cells = list(zip(*layout.head, strict=True))
    if len(ends) < 2 or not cells:
        raise InputError(f"{layout.name} has no two columns of genes.")
    starts, stops = (set(cells[end]) for end in ends)
    three_words = len(cells) == 3 and not any(layout.names) and not looks_numeric(cells[2][0])
    if three_words and len(stops) <= min(5, len(set(cells[2])) - 1) and not starts & stops:
        raise InputError(f"{layout.name} looks like SIF: give it the extension .sif.")
    if all(map(looks_numeric, stops)) and not all(map(str.isdecimal, starts | stops)):
        raise InputError(
            f"{layout.name} is not a list of edges: its second column holds numbers "
            f"({examples(cells[ends[1]], 3)}). If the genes are elsewhere, name their two columns."
        )
    is_one_to_one = len(starts) == len(stops) == len(layout.head) > 2
    if (
        is_one_to_one
        and all(map(_is_id, starts)) != all(map(_is_id, stops))
        and not (any(map(_is_id, starts)) and any(map(_is_id, stops)))
    ):
        raise InputError(
            f"{layout.name} pairs each name with its id "
            f"({examples(cells[end][0] for end in ends)}): it is a table of nodes, not of edges. "
            "Give the table of edges, or name its two columns."
        )
    return ends


def _is_id(name: str) -> bool:
    return is_accession(re.sub(r"^\d+\.(?=\D)", "", name))  # STRING's start with the organism.


def _weight_column(layout: Layout, weight: str | bool, ends: list[int]) -> list[int]:
    if isinstance(weight, str):
        return [_position(layout, weight)]
    if not any(layout.names):
        third = [row[2] for row in layout.head] if len(layout.names) > 2 else []
        return [2] if any(map(looks_numeric, third)) else []
    others = [name for i, name in enumerate(layout.names) if i not in ends]
    named = match_column(others, *WEIGHT_COLUMNS)
    alike = [name for name in others if re.search("weight|score|confidence", name, re.I)]
    if named is None and len(alike) > 1 and weight is True:
        raise InputError(f"{layout.name} has the scores {examples(alike)}. Name one as the weight.")
    return [layout.names.index(name) for name in ([named] if named else alike[:1])]


def _read_string(
    layout: Layout,
    ends: list[int],
    scores: list[int],
    min_score: float | None,
    info: InputFile | None,
) -> Edges:
    if min_score is None:
        min_score = STRING_DEFAULT_SCORE
    elif min_score <= 1:  # STRING's web site shows 700 as 0.7.
        min_score = round(1000 * min_score)
    # The web site's exports have scores from 0 to 1.
    is_share = any(re.fullmatch(r"0?[.,]\d+", row[at]) for row in layout.head for at in scores)
    top = 1 if is_share else 1000
    edges = _read_edges(layout, ends, scores, _cut(min_score / (1000 / top)))
    assert edges.weights is not None
    edges = replace(edges, weights=edges.weights / top).noting(
        f"Kept STRING's links with a score of at least {min_score:g} (`min_score`), "
        "with the score ÷ 1000 as their weight."
    )
    if info is None:
        organism = layout.head[0][ends[0]].partition(".")[0]
        version = re.search(r"v\d+\.\d+", layout.name)
        pattern = f"{organism}.protein.info.{version[0] if version else 'v*'}.txt"
        beside = (file for end in ("", ".gz") for file in layout.path.parent.glob(pattern + end))
        info = max(beside, default=None)
    if info is None:
        return edges.noting("STRING's protein.info file was not found, so proteins keep their ids.")
    table, where = read_table(info, expect=["preferred_name"]), Path(info).name
    names = dict(zip(table.iloc[:, 0], get_column(table, "preferred_name", where), strict=True))
    unnamed = [protein for protein in edges.genes if protein not in names]
    if len(unnamed) > len(edges.genes) / 2:
        raise InputError(
            f"{where} does not name the proteins of {layout.name}, such as {examples(unnamed, 3)}. "
            "Use the whole info file of the same organism and version."
        )
    if unnamed:
        edges = edges.noting(f"{where} has no name for {examples(unnamed, 3)}.")
    return edges.renamed([names.get(protein, protein) for protein in edges.genes])


def _read_biogrid(layout: Layout, organism: int) -> Edges:
    """Physical interactions with both partners in one organism."""
    layout = replace(layout, quoted=layout.separator != "\t")
    organisms = [_position(layout, f"Organism ID Interactor {side}") for side in "AB"]
    kind = _position(layout, "Experimental System Type")
    seen: set[str] = set()

    def keep(block: Block) -> NDArray[np.bool_]:
        kinds, first, second = map(pc.utf8_trim_whitespace, block.text[2:])
        seen.update(first.unique().to_pylist())
        both = pc.and_(pc.equal(first, str(organism)), pc.equal(second, str(organism)))
        return pc.and_(both, pc.equal(pc.utf8_lower(kinds), "physical")).to_numpy()

    edges = _read_edges(layout, [*_end_columns(layout, None), kind, *organisms], [], keep)
    if len(edges.first) == 0:
        raise InputError(
            f"{layout.name} has no physical interaction within organism {organism}. "
            f"Set `organism` to one of {examples(sorted(seen), 20)}."
        )
    return edges.noting(f"Kept BioGRID's physical interactions within organism {organism}.")
