"""The client against a stand-in for esearch on loopback. No test reaches the live service."""

import json
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.literature.pubmed import PubMed
from genepen_lib.data.simulate.studies import demo_study
from genepen_lib.errors import InputError
from genepen_lib.studies.chosen_genes import choose_genes
from genepen_lib.studies.literature import literature_evidence

KEY = "made-up-key-123"
DISEASE = ["tremor", "shaking palsy"]
ARTICLES = [
    "SNCA in tremor",
    "SNCA in shaking palsy",
    "SNCA folding",
    "TP53 in tumours",
    "a cat with tremor",
    "the CAT gene",
    "catalase in tremor",
]


class Esearch(BaseHTTPRequestHandler):
    """Searches the server's articles. Like PubMed, it drops unknown terms and counts the rest."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests.append({**form, "path": self.path, "time": time.monotonic()})
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "hang up":
            return
        status, body, headers = fault or (200, self.search(form["term"]), {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def search(self, query):
        articles, unknown = self.server.articles, []
        found = set(range(len(articles)))
        for clause in query.split(") AND (") if query != "all[sb]" else ():
            hits = set()
            for phrase in re.findall(r'"([^"]+)"\[tiab\]', clause):
                word = f" {phrase.lower()} "
                having = {i for i, text in enumerate(articles) if word in f" {text.lower()} "}
                unknown += [phrase] * (not having)
                hits |= having
            found &= hits or (found if " AND " in query else hits)
        result = {"count": str(len(found)), "errorlist": {"phrasesnotfound": unknown}}
        return {"esearchresult": result}

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Esearch) as server:
        server.articles, server.requests, server.faults = ARTICLES, [], []
        monkeypatch.setenv("GENEPEN_PUBMED_URL", f"http://127.0.0.1:{server.server_port}/esearch")
        monkeypatch.setenv("GENEPEN_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("NCBI_API_KEY", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def client(**settings):
    return PubMed(**{"requests_per_second": 1e6, "backoff": 0, "retries": 2} | settings)


def answer(**result):
    return 200, {"esearchresult": result}, {}


def test_counts_and_what_is_sent(server):
    counts = client(email="me@example.org").document_counts(["SNCA", "TP53"], DISEASE)
    assert counts.to_numpy().tolist() == [[3, 2, 4, 7], [1, 0, 4, 7]]
    assert {
        (r["db"], r["retmode"], r["retmax"], r["tool"], r["email"]) for r in server.requests
    } == {("pubmed", "json", "0", "genepen", "me@example.org")}


def test_an_unknown_gene_does_not_get_the_count_of_the_disease():
    counts = client().document_counts(["NOGENE1"], [*DISEASE, "unheard of"])
    assert counts.loc["NOGENE1"].tolist() == [0, 0, 4, 7]
    assert client().count('("NOGENE1"[tiab]) AND ("tremor"[tiab])') is None


@pytest.mark.parametrize(
    "lists",
    [
        {"errorlist": {"fieldsnotfound": ["tiab"]}},
        {"warninglist": {"quotedphrasesnotfound": ['"a b"']}},
        {"warninglist": {"phrasesignored": ["was"]}},
    ],
)
def test_a_count_with_a_dropped_term_is_no_count(server, lists):
    server.faults = [answer(count="90", **lists)]
    assert client().count("query") is None


def test_an_unknown_disease_is_refused():
    with pytest.raises(InputError, match="no article on 'tremmor'"):
        client().document_counts(["SNCA"], ["tremmor"])


def test_a_symbol_that_is_a_word_needs_its_context_or_name():
    counts = client().document_counts(["CAT"], DISEASE, {"CAT": "catalase"})
    assert counts.loc["CAT", ["n_gene", "n_both"]].tolist() == [2, 1]


def test_a_name_cannot_change_the_query(server):
    client().document_counts(['X1"[tiab] OR "SNCA*'], DISEASE)
    assert server.requests[-2]["term"] == '"X1 tiab OR SNCA"[tiab]'


def test_a_phrase_that_the_index_lacks_is_sought_word_by_word_or_has_no_count(server):
    unindexed = answer(count="0", warninglist={"quotedphrasesnotfound": ['"HLA-B"']})
    known = client()
    known.document_counts([], DISEASE)
    server.faults = [unindexed, answer(count="7"), answer(count="2"), unindexed, unindexed]
    counts = known.document_counts(["HLA-B", "NKX2-1"], DISEASE)
    assert counts["n_gene"].tolist() == [7, pd.NA] and counts["n_both"].tolist() == [2, pd.NA]
    assert server.requests[-3]["term"].startswith('("HLA-B"[tiab:~0]) AND')


FAULTS = [
    (403, "forbidden", {}),
    (429, {"error": "API rate limit exceeded"}, {}),
    (503, "busy", {}),
    answer(ERROR="Search Backend failed", count="0"),
    (200, {"error": "API rate limit exceeded", "count": "4"}, {}),
    (200, "<html>maintenance</html>", {}),
    answer(),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_retried_and_never_cached(server, fault):
    server.faults = [fault] * 5
    with pytest.raises(InputError, match="failed 3 times"):
        client().count('"SNCA"[tiab]')
    assert client().count('"SNCA"[tiab]') == 3
    assert len(server.requests) == 6


def test_a_lost_connection_is_retried(server):
    server.faults = ["hang up", None, "hang up"]
    assert client().document_counts(["SNCA"], DISEASE).loc["SNCA", "n_both"] == 2


def test_requests_keep_their_distance(server, monkeypatch):
    assert PubMed().requests_per_second == 3
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    assert PubMed().requests_per_second == 10
    started = time.monotonic()
    client(requests_per_second=50).document_counts(["SNCA"], DISEASE)
    assert all(r["time"] - started >= i / 50 for i, r in enumerate(server.requests))


def test_the_pause_that_the_service_asks_for_is_kept(server):
    server.faults = [(429, "", {"Retry-After": "1"})]
    assert client().count("all[sb]") == 7
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1


def test_an_unreadable_pause_is_ignored(server):
    server.faults = [(429, "", {"Retry-After": "soon"})]
    assert client().count("all[sb]") == 7


def test_pauses_double_up_to_a_minute(server, monkeypatch):
    server.faults, pauses = [FAULTS[1]] * 4, []
    monkeypatch.setattr(time, "sleep", pauses.append)
    assert client(retries=4, backoff=10).count("all[sb]") == 7
    assert [pause for pause in pauses if pause > 1] == [10, 20, 40, 60]


def test_a_stopped_run_goes_on_where_it_was(server):
    server.faults = [None] * 6 + [FAULTS[0]] * 3
    with pytest.raises(InputError, match="cached"):
        client().document_counts(["SNCA", "TP53"], DISEASE)
    server.requests.clear()
    assert client().document_counts(["SNCA", "TP53"], DISEASE)["n_gene"].tolist() == [3, 1]
    assert ["TP53" in request["term"] for request in server.requests] == [True, True]


def test_without_a_network_the_message_has_choices_and_the_cache_serves(server, monkeypatch):
    online = client().document_counts(["SNCA"], DISEASE)
    server.shutdown()
    server.socket.shutdown(socket.SHUT_RDWR)
    server.server_close()  # The same address is now a closed port.
    with pytest.raises(
        InputError, match=r"reached.*abstracts.*literature_counts.*literature_scores"
    ):
        client().document_counts(["SNCA", "TP53"], DISEASE)
    pd.testing.assert_frame_equal(PubMed().document_counts(["SNCA"], DISEASE), online)


@pytest.mark.parametrize("status", [200, 400])
def test_the_key_is_sent_but_never_shown_or_stored(server, monkeypatch, status):
    monkeypatch.setenv("NCBI_API_KEY", KEY)
    pubmed = client()
    pubmed.count("all[sb]")
    server.faults = [(status, {"error": f"API key invalid: {KEY}"}, {})] * 3
    with pytest.raises(InputError) as caught:
        pubmed.count("other")
    assert server.requests[0]["api_key"] == KEY
    assert KEY not in f"{caught.value} {pubmed!r} {server.requests[0]['path']}"
    assert KEY.encode() not in pubmed.cache.read_bytes()


def test_a_damaged_cache_is_named_and_kept(tmp_path):
    (cache := tmp_path / "notes.txt").write_text("not a database " * 20)
    with pytest.raises(InputError, match=r"notes\.txt"):
        client(cache=cache).count("all[sb]")
    assert cache.read_text() == "not a database " * 20


def test_a_study_asks_only_about_a_sample_of_its_background(server):
    study = demo_study()
    chosen = choose_genes(study, study.true_genes[:6])
    server.articles = [f"{gene} in tremor" for gene in chosen.genes] + ["other"] * 6
    (evidence,) = literature_evidence(study, chosen, "tremor", pubmed=client(), pubmed_sample=20)
    counted = evidence.scores["n_gene"].count()
    assert 6 + 30 <= counted <= 6 + 20 + 30
    np.testing.assert_allclose(evidence.scores.loc[chosen.genes, "pmi"], 1)
    assert evidence.paper_test["n_background"] == 26
    assert evidence.matched.p_value < 0.01
