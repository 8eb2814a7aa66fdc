"""Find the genes that a text mentions. The rules were tuned on BioRED's training abstracts."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...errors import InputError, examples
from ..genes.identifiers import GeneNames

# Approved symbols of four or more letters that are also English words.
ORDINARY_WORDS = frozenset(
    "ACHE ANKH BOLL CAMP CAPS CASK CAST CHAD CHAT CLOCK COIL COPE ERAS GALE HUNK IMPACT ITCH "  # noqa: SIM905
    "MALL MICA MICE MUSK NAGS NODAL NUMB PALM PIGS POLE POLL POMP PREP REST SACS SELL STAR STRAP "
    "SYNC TANK TIMELESS TRIO UMPS".split()
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa"}
_TO_ASCII = str.maketrans(_GREEK | dict.fromkeys("‐‑–", "-"))
_GREEK_NAME = re.compile("|".join(_GREEK.values()))
_ACCESSION = re.compile(r"\d+|ENS[A-Z]*\d{11}.*|.*_at|ILMN_\d+|Hsa\..*")
_WORD = re.compile(r"[^\W_]+|[.;]")  # No name runs past the end of a clause.
_COMPOUND = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_GENE_CUE_AFTER = re.compile(
    r"\)?[ -](?:genes?|proteins?|mRNA|expression|promoter|locus|alleles?|genotypes?|mutations?"
    r"|mutants?|variants?|polymorphisms?|knockdown|knockout|overexpression|transcripts?)\b"
)
_GENE_CUE_BEFORE = re.compile(r"\b(?:genes?|(?:expression of|mutations? (?:in|of))(?: the)?) \(?$")
# After a gene's name, these make it the name of something else.
_OTHER_THING = re.compile(
    r"\d+[a-z]?|[iv]+|receptors?|like|binding|related|family|kinases?|ligand|inhibitors?"
    r"|alpha|beta|gamma|resistan\w+|sensitiv\w+|dependent"
)
_VAGUE_WORDS = frozenset(
    "protein family member domain containing subunit factor receptor like associated "  # noqa: SIM905
    "related type with cell binding".split()
)
_ANIMALS = frozenset(
    "mouse mice murine rat rats rodent rodents zebrafish drosophila elegans xenopus yeast "  # noqa: SIM905
    "rabbit rabbits dogs canine pigs porcine bovine sheep chick chicken monkeys".split()
)
_PEOPLE = frozenset(["human", "humans", "patient", "patients", "subjects", "women", "men"])


def is_word_like(symbol: str) -> bool:
    """Whether a symbol is too easily a word or an abbreviation to be counted on sight."""
    return len(symbol) < 3 or (symbol.isalpha() and len(symbol) < 4) or symbol in ORDINARY_WORDS


def symbols_for(genes: Iterable[str], hgnc: GeneNames | None = None) -> dict[str, str]:
    """The symbol to seek in text for each gene. Genes known only by an accession are refused."""
    symbols = hgnc.translate(genes)[0] if hgnc else {gene: gene for gene in genes}
    readable = {gene: name for gene, name in symbols.items() if not _ACCESSION.fullmatch(name)}
    if len(readable) < len(symbols) / 2:
        raise InputError(
            f"Articles name genes by symbol, not as {examples(symbols, 3)}. Give `hgnc` to map "
            "human identifiers, or `probes` in the data section."
        )
    return readable


def is_animal_study(text: str) -> bool:
    """Whether a text speaks more of model animals than of people: its genes are orthologues."""
    words = _words(text)
    return sum(map(_ANIMALS.__contains__, words)) > sum(map(_PEOPLE.__contains__, words))


class GeneMatcher:
    """Finds gene symbols as whole words and, with ``hgnc``, their aliases and full names.

    It answers in HGNC's approved symbols, and in ``genes``' own names for those that HGNC lacks.
    """

    def __init__(self, genes: Iterable[str] = (), hgnc: GeneNames | None = None) -> None:
        self._names = hgnc.full_names if hgnc else {}
        symbols = [*genes, *self._names]
        self._approved = {_key(symbol): symbol for symbol in symbols}
        self._spellings = set(symbols)
        meanings: defaultdict[str, set[str]] = defaultdict(set)
        for kind in ("previous symbol", "alias") if hgnc else ():
            for alias, owners in hgnc.symbols[kind].items():  # type: ignore[union-attr]
                meanings[_key(alias)].update(owners)
                self._spellings.add(alias)
        aliases = {key: min(owners) for key, owners in meanings.items() if len(owners) == 1}
        self._by_key = aliases | self._approved
        self._by_name = {tuple(_words(name)): gene for gene, name in self._names.items() if name}
        self._name_starts = {name[:end] for name in self._by_name for end in range(1, len(name))}
        self._first_words = {name[0] for name in self._by_name if name}

    def genes_in(self, text: str) -> set[str]:
        """The genes that the text mentions at least once."""
        if not text.isascii():
            text = text.translate(_TO_ASCII)
        found = self._named_genes(_words(text))
        for compound in set(_COMPOUND.findall(text)):
            if compound.islower() and compound.isalpha():
                continue
            for spelling, key in self._symbols_in(compound):
                gene = self._by_key[key]
                if gene not in found and self._means_gene(spelling, key, text):
                    found.add(gene)
        return found

    def _named_genes(self, words: list[str]) -> set[str]:
        """The genes whose full name occurs; of overlapping names, the longest."""
        found, covered = set(), 0
        for start in [i for i, word in enumerate(words) if word in self._first_words]:
            if start < covered:
                continue
            gene = None
            for end in range(start + 1, len(words) + 1):
                phrase = tuple(words[start:end])
                if phrase in self._by_name:
                    gene, covered = self._by_name[phrase], end
                if phrase not in self._name_starts:
                    break
            if gene and not (covered < len(words) and _OTHER_THING.fullmatch(words[covered])):
                found.add(gene)
        return found

    def _symbols_in(self, compound: str) -> list[tuple[str, str]]:
        """The longest known runs of a hyphenated word: IL-6 in anti-IL-6, but not IL."""
        parts, symbols, start = compound.split("-"), [], 0
        while start < len(parts):
            for end in range(min(len(parts), start + 3), start, -1):
                spelling = "-".join(parts[start:end])
                numbered = end < len(parts) and parts[end].isdigit() and len(parts[end]) < 3
                if (key := _key(spelling)) in self._by_key and not numbered:
                    symbols.append((spelling, key))
                    break
            start = end
        return symbols

    def _means_gene(self, spelling: str, key: str, text: str) -> bool:
        """Judge a spelling by its form, by how the text defines it and by its neighbours."""
        bare = _GREEK_NAME.sub("", spelling)
        if not (bare.isupper() or spelling in self._spellings) or key.isdigit():
            return False
        approved = key in self._approved
        if approved and not key.isalpha() and len(key) > 3:
            return True
        places = [
            m.span() for m in re.finditer(re.escape(spelling), text) if _is_whole(text, *m.span())
        ]
        name = self._names.get(self._by_key[key])
        for start, end in places:  # In "long form (SYMBOL)", the long form tells what is meant.
            if name and text[start - 2 : start] == " (" and text[end : end + 1] in "),;":
                if _stems(name) & _stems(" ".join(text[max(0, start - 100) : start].split()[-7:])):
                    return True
                if key.isalpha():
                    return False
        if len(key) < 3:
            return False
        # Of three characters, only the forms p53 and IL6 are seldom cell lines or other things.
        if not key.isalpha() and (len(key) > 3 or spelling[0] == "p" or key.startswith("IL")):
            return True
        if approved and key.isalpha() and not is_word_like(key):
            return True
        return any(
            _GENE_CUE_AFTER.match(text, end)
            or _GENE_CUE_BEFORE.search(text, max(0, start - 25), start)
            for start, end in places
        )


def _key(symbol: str) -> str:
    """One form for IL-1beta and IL1B."""
    return _GREEK_NAME.sub(lambda letter: letter[0][0], symbol).replace("-", "").upper()


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _stems(text: str) -> set[str]:
    return {word[:6] for word in _words(text) if len(word) > 3 and word not in _VAGUE_WORDS}


def _is_whole(text: str, start: int, end: int) -> bool:
    return not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
