"""Count PubMed's articles through esearch: rate-limited, retried, cached and resumable."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import requests
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from ...errors import InputError, examples
from ...running import progress_stream
from ..io.downloads import cache_folder
from .mentions import is_word_like
from .tables import count_table, disease_terms

ESEARCH_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"
CONNECT_SECONDS, READ_SECONDS, LONGEST_PAUSE_SECONDS = 5, 30, 60
_OFFLINE_CHOICES = (
    "The counts so far are cached, and a new run goes on from them. To work offline, give your "
    "own `abstracts`, a table of `literature_counts`, or a table of `literature_scores`."
)


class _TryAgain(Exception):
    """A passing fault."""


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
        retries: int = 5,
        backoff: float = 1.0,
    ) -> None:
        self.url = os.environ.get("GENEPEN_PUBMED_URL") or ESEARCH_URL
        self.email = email or os.environ.get("NCBI_EMAIL")
        self.cache = Path(cache or cache_folder() / "pubmed.sqlite")
        self.retries, self.backoff = retries, backoff
        self._key = os.environ.get("NCBI_API_KEY") or None
        self.requests_per_second = requests_per_second or (10 if self._key else 3)
        self._next_request = 0.0
        self._has_connected = False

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
            query = self._any_of(_gene_phrases(gene, (names or {}).get(gene)))
            n_gene[gene] = self.count(query) if query else 0
            n_both[gene] = n_gene[gene] and self.count(f"({query}) AND ({any_disease})")
        return count_table(n_gene, n_both, n_disease, n_documents)

    def count(self, query: str) -> int | None:
        """The number of articles, or None if PubMed dropped a term and counted the rest."""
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
        """A query for those phrases that PubMed knows, each tried alone first."""
        words = (
            re.sub(r'["“”„\[\]*\s]+', " ", phrase.replace("’", "'")).strip() for phrase in phrases
        )
        terms = dict.fromkeys(f'"{phrase}"[tiab]' for phrase in words if phrase)
        return " OR ".join(term for term in terms if self.count(term))

    def _ask_patiently(self, query: str) -> int | None:
        # A session's own retries would skip the rate limit, and the errors that have status 200.
        retry = Retry(self.retries + 1, backoff_factor=self.backoff)
        while retry.total:
            time.sleep(max(0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + 1 / self.requests_per_second
            asked_pause = 0.0
            try:
                response = self._ask(query)
                with suppress(InvalidHeader):
                    asked_pause = retry.get_retry_after(response.raw) or 0
                return _read_count(response)
            except _TryAgain as fault:
                cause = str(fault).replace(self._key, "…") if self._key else str(fault)
            retry = retry.increment()
            pause = max(asked_pause, self.backoff, retry.get_backoff_time())
            resume = time.monotonic() + min(pause, LONGEST_PAUSE_SECONDS)
            self._next_request = max(self._next_request, resume)
        raise InputError(
            f"PubMed failed {self.retries + 1} times on {query} ({cause[:200]}). {_OFFLINE_CHOICES}"
        )

    def _ask(self, query: str) -> requests.Response:
        form = {"db": "pubmed", "retmode": "json", "retmax": "0", "term": query, "tool": "genepen"}
        try:
            # POST keeps the key out of addresses, and so out of logs and error messages.
            response = requests.post(
                self.url,
                data={**form, "email": self.email, "api_key": self._key},
                timeout=(CONNECT_SECONDS, READ_SECONDS),
                allow_redirects=False,
            )
        except requests.RequestException as error:
            if self._has_connected or isinstance(error, requests.ReadTimeout):
                raise _TryAgain(type(error).__name__) from None
            raise InputError(
                f"PubMed cannot be reached at {self.url}. {_OFFLINE_CHOICES}"
            ) from None
        self._has_connected = True
        if response.status_code not in (200, 429) and response.status_code < 500:
            advice = " Check NCBI_API_KEY." if self._key else ""
            raise InputError(
                f"PubMed refused the request with status {response.status_code}.{advice} "
                + _OFFLINE_CHOICES
            )
        return response


def _read_count(response: requests.Response) -> int | None:
    if response.status_code != 200:
        raise _TryAgain(f"status {response.status_code}")
    try:
        answer = response.json()
        result = answer.get("esearchresult", {})
        if message := answer.get("error") or answer.get("ERROR") or result.get("ERROR"):
            raise _TryAgain(str(message))
        count, warnings = int(result["count"]), result.get("warninglist", {})
        dropped = [
            *result.get("errorlist", {}).values(),
            warnings.get("quotedphrasesnotfound"),
            warnings.get("phrasesignored"),
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _TryAgain("an answer without a count") from None
    return None if count and any(dropped) else count


def _gene_phrases(symbol: str, name: str | None) -> list[str]:
    if not is_word_like(symbol.upper()):
        return [symbol]
    return [f"{symbol} gene", f"{symbol} protein", f"{symbol} expression", name or ""]
