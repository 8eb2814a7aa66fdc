"""Stream the titles and abstracts of PubMed XML, MEDLINE and PubTator files."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ...errors import InputError
from ...parameter_types import InputFile
from ..io.files import decode, find_file, read_chunks

_XML_START = re.compile(r"\s*<")
_MEDLINE_START = re.compile(r"(?:^|[\r\n])PMID- ")
_PUBTATOR_TEXT = re.compile(r"([^|\s]+)\|[ta]\|(.*)")
_PMID = re.compile(r"[0-9]{1,8}")


class Abstract(NamedTuple):
    """An article: its ``pmid``, and its title and then abstract as ``text``."""

    pmid: str
    text: str


def read_abstracts(*sources: InputFile) -> Iterator[Abstract]:
    """Each article of the files ``sources``, once, in memory that does not grow with them."""
    # Exports of related searches overlap. One flag for each possible PMID; unused pages are free.
    seen = np.zeros(10**8, dtype=bool)
    for source in sources:
        is_empty = True
        for abstract in _read_file(source):
            is_empty = False
            if _PMID.fullmatch(abstract.pmid):
                if seen[int(abstract.pmid)]:
                    continue
                seen[int(abstract.pmid)] = True
            yield abstract
        if is_empty:
            raise InputError(
                f"{source} holds no articles in PubMed XML, MEDLINE or PubTator format. "
                "On PubMed's site, choose Save, then the format 'PubMed'."
            )


def _read_file(source: InputFile) -> Iterator[Abstract]:
    path = find_file(source)
    pieces = (decode(chunk, path.name) for chunk in read_chunks(path))
    head = next(pieces, "")
    lines = (line for piece in chain([head], pieces) for line in io.StringIO(piece, newline=None))
    if _XML_START.match(head):
        return _from_xml(lines, path.name)
    if _MEDLINE_START.search(head):
        return _from_medline(lines)
    return _from_pubtator(lines)


def _from_xml(lines: Iterable[str], name: str) -> Iterator[Abstract]:
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["start", "end"])
    root = None
    try:
        for line in lines:
            parser.feed(line.lstrip() if root is None else line)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, ElementTree.Element)
                root = element if root is None else root
                if event == "end" and element.tag in ("PubmedArticle", "PubmedBookArticle"):
                    parts = chain(
                        element.iter("ArticleTitle"), element.iterfind(".//Abstract/AbstractText")
                    )
                    text = " ".join("".join(part.itertext()) for part in parts)
                    yield Abstract(element.findtext("*/PMID", "").strip(), " ".join(text.split()))
                    root.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{name} is damaged or cut short: {error}.") from None


def _from_medline(lines: Iterable[str]) -> Iterator[Abstract]:
    """A field is a tag of four columns and a dash, and goes on in indented lines."""
    pmid, tag, words = None, "", list[str]()
    for line in chain(lines, ["PMID-"]):
        if line[4:5] == "-" and line[0] != " ":
            tag, line = line[:4].rstrip(), line[5:]
            if tag == "PMID":
                if pmid is not None:
                    yield Abstract(pmid, " ".join(words))
                pmid, words = line.strip(), []
        if tag in ("TI", "AB"):
            words += line.split()


def _from_pubtator(lines: Iterable[str]) -> Iterator[Abstract]:
    """The text lines only. The file's own annotations are not used."""
    matches = filter(None, map(_PUBTATOR_TEXT.match, lines))
    for pmid, parts in groupby(matches, key=lambda match: match[1]):
        yield Abstract(pmid, " ".join(part[2].strip() for part in parts))
