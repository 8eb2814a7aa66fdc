"""Which sample a name means, whatever a tool has done to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from ...arrays import Indices

MOST_WORDS = 30
# What tools write beside each sample's values, and what people add
_SIDE_COLUMN = re.compile(
    r"\b(detection|(adj )?p ?val(ue)?s?|q ?val(ue)?|padj|fdr|log ?2? ?fc|(log ?2? ?)?fold ?change"
    r"|base ?mean|ave ?expr|st ?d ?(ev|err)|n ?beads|n ?arrays|abs call|(min|max) signal"
    r"|peptides?|psms?|(spectral|ms ms) counts?|coverage|mol weight)\b"
    r"|^(mean|average|median|sum|total|sd|variance|score)$"
)


def is_side_column(name: str) -> bool:
    """Whether it is named like a p-value, a count of peptides or a summary of the samples."""
    return _SIDE_COLUMN.search(re.sub(r"[\W_]+", " ", name.casefold()).strip()) is not None


def loose(names: Iterable[str]) -> list[str]:
    """The names without letter case, or what R changes in a header: ``X1.a`` for ``1-a``."""
    dotted = re.sub(r"[^\w\0]|_", ".", "\0".join(["", *names]).casefold())
    return re.sub(r"\0x(?=\d)", "\0", dotted).split("\0")[1:]


def plain_positions(names: Sequence[str], listed: Sequence[str]) -> Indices:
    """Where each name is listed, or -1: exactly, or else loosely if that leaves no doubt."""
    exact = {name: position for position, name in enumerate(listed) if name}
    places = pd.Series(range(len(listed)), index=loose(listed))
    places = places[~places.index.duplicated(keep=False) & (places.index != "")]
    keys = pd.Index(loose(names))
    return np.array(
        [
            exact.get(name, -1 if doubtful else places.get(key, -1))
            for name, key, doubtful in zip(names, keys, keys.duplicated(keep=False), strict=True)
        ]
    )


def dressed_pairs(names: Sequence[str], listed: Sequence[str]) -> list[tuple[int, int]]:
    """Positions of a name and a listed one of which either holds the other as whole words.

    So ``aligned/t1.bam`` holds ``t1``, and the barcode of an aliquot holds that of its patient.
    """
    words, listed_words = ([*map(_words, loose(side))] for side in (names, listed))
    inward = _held(words, listed_words)
    outward = [(name, entry) for entry, name in _held(listed_words, words)]
    return max(inward, outward, key=lambda pairs: n_matched(pairs))


def n_matched(pairs: list[tuple[int, int]]) -> int:
    return min(len({name for name, _ in pairs}), len({entry for _, entry in pairs}))


def rival_pairs(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Those of the first name, or listed name, that has more than one reading."""
    for side in 0, 1:
        for position, count in Counter(pair[side] for pair in pairs).items():
            if count > 1:
                return [pair for pair in pairs if pair[side] == position]
    return []


def any_resembles(names: Iterable[str], others: Iterable[str]) -> bool:
    """Whether any is spelt much like one of the ``others``, and so may be a sample too."""
    shapes, known = ({re.sub(r"\d", "0", it) for it in loose(side)} for side in (names, others))
    return any(get_close_matches(it, sorted(known)[:200], 1, 0.5) for it in sorted(shapes)[:200])


def _words(name: str) -> tuple[str, ...]:
    """A letter after a digit starts a word, as in TCGA's 01A. A digit after a letter does not."""
    return tuple(re.findall(r"[^\W\d]+\d*|\d+", name))[-MOST_WORDS:]


def _held(outer: list[tuple[str, ...]], inner: list[tuple[str, ...]]) -> list[tuple[int, int]]:
    """For each outer name, the inner ones that it holds and that lie in no longer such one."""
    places = defaultdict(list)
    for position, words in enumerate(inner):
        places[words].append(position)
    sizes, pairs = sorted({len(words) for words in inner} - {0}, reverse=True), []
    for position, words in enumerate(outer):
        spans: list[range] = []
        for span in (range(at, at + n) for n in sizes for at in range(len(words) - n + 1)):
            is_within = any(span[0] in it and span[-1] in it for it in spans)
            if words[span.start : span.stop] in places and not is_within:
                spans.append(span)
        held = {found for it in spans for found in places[words[it.start : it.stop]]}
        pairs += [(position, found) for found in sorted(held)]
    return pairs
