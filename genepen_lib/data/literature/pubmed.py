"""Count PubMed's articles through esearch: rate-limited, retried, cached and resumable."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd
import requests
from tqdm import tqdm

from ...errors import InputError, examples
from ...running import progress_stream
from ..io.downloads import cache_folder
from ..io.retrying import RETRIES, PassingFault, check_passing, patiently
from .mentions import is_word_like
from .tables import count_table, disease_terms

ESEARCH_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
CONNECT_SECONDS, READ_SECONDS = 5, 30
_OFFLINE_CHOICES = (
    "The counts so far are cached, and a new run goes on from them. To work offline, give your "
    "own `abstracts`, a table of `literature_counts`, or a table of `literature_scores`."
)


class PubMed:
    """A client for document counts.

    The environment gives the key (``NCBI_API_KEY``) and the address (``GENEPEN_PUBMED_URL``), so a
    shared parameter file can neither hold the key nor send it elsewhere.

    Parameters
    ----------
    email : the contact that NCBI asks for; by default ``NCBI_EMAIL``.
    cache : an SQLite file; by default ``pubmed.sqlite`` among the downloads.
    requests_per_second : by default NCBI's limit: 3, or 10 with a key.
    retries, backoff : how often a passing fault is tried again, and the first pause in seconds.
    """

    def __init__(
        self,
        email: str | None = None,
        cache: str | os.PathLike[str] | None = None,
        requests_per_second: float | None = None,
        retries: int = RETRIES,
        backoff: float | None = None,
    ) -> None:
        self.url = os.environ.get("GENEPEN_PUBMED_URL") or ESEARCH_URL
        self.email = email or os.environ.get("NCBI_EMAIL")
        self.cache = Path(cache or cache_folder() / "pubmed.sqlite")
        self.retries, self.backoff = retries, backoff
        self._key = os.environ.get("NCBI_API_KEY") or None
        self.requests_per_second = requests_per_second or (10 if self._key else 3)
        self._next_request = 0.0

    def document_counts(
        self,
        genes: Iterable[str],
        disease: str | Sequence[str],
        names: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """Count the titles and abstracts with each gene, with any ``disease`` term, and with both.

        PubMed ignores letter case, so a symbol such as CAT is sought as "CAT gene", "CAT protein",
        "CAT expression" or its full name in ``names``.

        Parameters
        ----------
        genes : their symbols.
        disease : a term, or a term and its synonyms.
        names : full names by symbol.
        """
        disease = disease_terms(disease)
        if not disease:
            raise InputError("Name the `disease`, with any synonyms, to count it at PubMed.")
        any_disease = self._any_of(disease)
        n_disease = self.count(any_disease) if any_disease else None
        if not n_disease:
            raise InputError(f"PubMed has no article on {examples(disease)}. Check the spelling.")
        n_documents = self.count("all[sb]")
        if not n_documents:
            raise InputError(f"PubMed did not give its number of articles. {_OFFLINE_CHOICES}")
        n_gene, n_both = {}, {}
        for gene in tqdm([*genes], "PubMed counts", unit="gene", delay=2, file=progress_stream()):
            phrases = _gene_phrases(gene, (names or {}).get(gene))
            query = self._any_of(phrases)
            n_gene[gene] = self.count(query) if query else self._count_of_unfound(phrases)
            n_both[gene] = n_gene[gene] and self.count(f"({query}) AND ({any_disease})")
        return count_table(n_gene, n_both, n_disease, n_documents)

    def count(self, query: str) -> int | None:
        """The number of articles, or None if PubMed did not find a term, and so dropped it."""
        try:
            self.cache.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.cache, timeout=60, isolation_level=None)) as cache:
                cache.execute(
                    "CREATE TABLE IF NOT EXISTS counts (url, query, count, "
                    "asked DEFAULT CURRENT_DATE, PRIMARY KEY (url, query))"
                )
                key = (self.url, query)
                found = cache.execute("SELECT count FROM counts WHERE url = ? AND query = ?", key)
                if rows := found.fetchall():
                    return rows[0][0]
                count = self._ask_patiently(query)
                cache.execute(
                    "REPLACE INTO counts (url, query, count) VALUES (?, ?, ?)", (*key, count)
                )
                return count
        except sqlite3.Error as error:
            raise InputError(f"The PubMed cache {self.cache} cannot be used: {error}.") from None

    def _any_of(self, phrases: Iterable[str]) -> str:
        """A query for those phrases that PubMed finds, each tried alone first."""
        found = (next(filter(self.count, _searches(phrase)), "") for phrase in phrases)
        return " OR ".join(dict.fromkeys(filter(None, found)))

    def _count_of_unfound(self, phrases: Iterable[str]) -> int | None:
        """An unknown word is in no article. A phrase that cannot be sought has no count."""
        further = (search for phrase in phrases for search in _searches(phrase)[1:])
        return None if any(self.count(search) is None for search in further) else 0

    def _ask_patiently(self, query: str) -> int | None:
        try:
            return patiently(lambda: _read_count(self._ask(query)), self.retries, self.backoff)
        except requests.ConnectionError:
            raise InputError(
                f"PubMed cannot be reached at {self.url}. {_OFFLINE_CHOICES}"
            ) from None
        except (PassingFault, requests.RequestException) as fault:
            cause = str(fault).replace(self._key, "…") if self._key else str(fault)
        raise InputError(
            f"PubMed failed {self.retries + 1} times on {query} ({cause[:200]}). {_OFFLINE_CHOICES}"
        )

    def _ask(self, query: str) -> requests.Response:
        form = {"db": "pubmed", "retmode": "json", "retmax": "0", "term": query, "tool": "genepen"}
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + 1 / self.requests_per_second
        # POST keeps the key out of addresses, and so out of logs and error messages.
        response = requests.post(
            self.url,
            data={**form, "email": self.email, "api_key": self._key},
            timeout=(CONNECT_SECONDS, READ_SECONDS),
            allow_redirects=False,
        )
        check_passing(response)
        if response.status_code != 200:
            advice = " Check NCBI_API_KEY." if self._key else ""
            raise InputError(
                f"PubMed refused the request with status {response.status_code}.{advice} "
                + _OFFLINE_CHOICES
            )
        return response


def _read_count(response: requests.Response) -> int | None:
    try:
        answer = response.json()
        result = answer.get("esearchresult", {})
        if message := answer.get("error") or answer.get("ERROR") or result.get("ERROR"):
            raise PassingFault(str(message))
        count, warnings = int(result["count"]), result.get("warninglist", {})
        dropped = [
            *result.get("errorlist", {}).values(),
            warnings.get("quotedphrasesnotfound"),
            warnings.get("phrasesignored"),
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise PassingFault("an answer without a count") from None
    return None if any(dropped) else count


def _searches(phrase: str) -> list[str]:
    """The phrase; then its words side by side, which needs no entry in PubMed's index."""
    text = re.sub(r'["“”„\[\]*\s]+', " ", phrase.replace("’", "'")).strip()
    is_phrase = len(re.findall(r"[^\W_]+", text)) > 1
    return [f'"{text}"[tiab]', f'"{text}"[tiab:~0]'][: bool(text) + is_phrase]


def _gene_phrases(symbol: str, name: str | None) -> list[str]:
    if not is_word_like(symbol.upper()):
        return [symbol]
    return [f"{symbol} gene", f"{symbol} protein", f"{symbol} expression", name or ""]
