import gzip
import hashlib
import io
import json
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

from genepen_lib import InputError, load_study, read_network
from genepen_lib.data.io.downloads import SERVICES, is_download_name, resolve
from genepen_lib.data.io.files import RUN_VARIABLE
from genepen_lib.data.io.tables import open_text

HGNC = "/hgnc_complete_set.txt"
SERIES = "/series/GSE4nnn/GSE4107/matrix/GSE4107_series_matrix.txt.gz"
ANNOTATION = "/platforms/GPLnnn/GPL5/annot/GPL5.annot.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answers.get(self.path)
        if callable(answer):
            return answer(self)
        body, headers = answer if isinstance(answer, tuple) else (answer or b"", None)
        self.send_response(404 if answer is None else 200)
        for header in ({"Content-Length": len(body)} if headers is None else headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def answers(monkeypatch, tmp_path):
    """What a local server, standing in for every service, answers at each path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers = {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for service in SERVICES:
            monkeypatch.setenv(f"GENEPEN_{service}_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENEPEN_CACHE", str(tmp_path / "cache"))
        yield server.answers
        server.shutdown()


def test_names():
    assert all(map(is_download_name, ["GSE1", "gse4107-GPL570", "string:9606", "reactome"]))
    assert not any(map(is_download_name, ["./hgnc", Path("hgnc"), "GSE1.txt", "string:../x"]))


def test_a_download_is_cached_with_its_checksum(answers):
    answers[HGNC] = b"symbol\nA\n"
    path = resolve("hgnc")
    assert (
        Path(f"{path}.sha256").read_text().split()[0] == hashlib.sha256(answers[HGNC]).hexdigest()
    )
    answers[HGNC] = b"symbol\nB\n"
    assert resolve("hgnc").read_bytes() == b"symbol\nA\n"
    path.write_bytes(b"symbol\n")
    assert resolve("hgnc").read_bytes() == b"symbol\nB\n"


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("hgnc", (b"symbol\nA\n", {"Content-Length": 50}), "cut short"),
        ("hgnc", (b"symbol\nA\n", {}), "may have been cut short"),
        ("hgnc", (b"<p>", {"Content-Length": 3, "Content-Type": "text/html"}), "web page"),
        ("hgnc", (b"", {"Content-Length": 2**40}), "past the limit"),
        ("hgnc", lambda handler: handler.send_error(503), "answered 503"),
        ("hgnc", lambda handler: handler.rfile.read(1), "timed out"),
        ("GSE4107", gzip.compress(b"!Series_title\n" * 99, mtime=0)[:-12], "cut short"),
        ("GSE4107", gzip.compress(b"!series_matrix_table_begin\nID\tA\n", mtime=0), "cut short"),
        ("GSE4107", None, "Is the series public"),
    ],
)
def test_a_failed_download_caches_nothing(answers, monkeypatch, tmp_path, name, answer, cause):
    monkeypatch.setenv("GENEPEN_TIMEOUT", "0.1" if cause == "timed out" else "60")
    answers[HGNC] = answers[SERIES] = answer
    with pytest.raises(InputError, match=cause):
        resolve(name)
    assert not list((tmp_path / "cache").iterdir())


def test_a_study_from_names_alone(answers, series_matrix):
    answers[SERIES] = gzip.compress(series_matrix(["label: yes", "label: no"] * 4).encode())
    assert load_study("GSE4107").X.shape == (8, 60)
    files = {
        ANNOTATION: "^Annotation\n!platform_table_begin\nID\tGene title\tGene symbol\n"
        'G0\t"x\tA\nG1\ty\tB\n!platform_table_end\n',
        "/protein.links.v12.0/9606.protein.links.v12.0.txt.gz": "protein1 protein2 combined_score\n"
        "9606.P1 9606.P2 700\n",
        "/protein.info.v12.0/9606.protein.info.v12.0.txt.gz": "#string_protein_id\tpreferred_name\n"
        "9606.P1\tA\n9606.P2\tB\n",
    }
    answers |= {path: gzip.compress(text.encode()) for path, text in files.items()}
    study = load_study("GSE4107", network="string:9606")
    assert study.network.degrees.to_dict() == {"A": 1, "B": 1}
    assert read_network("string:9606").adjacency[0, 1] == 0.7


def test_reactome_comes_zipped(answers):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("ReactomePathways.gmt", "set\tid\tA\n")
    answers["/ReactomePathways.gmt.zip"] = packed.getvalue()
    assert open_text("reactome").read() == "set\tid\tA\n"


def test_native_files_from_the_server(answers, public_data):
    geo = public_data / "native" / "geo"
    answers["/datasets/GDSnnn/GDS507/soft/GDS507.soft.gz"] = (geo / "GDS507.soft.gz").read_bytes()
    answers["/platforms/GPLnnn/GPL97/annot/GPL97.annot.gz"] = (geo / "GPL97.annot.gz").read_bytes()
    study = load_study(
        "GDS507", probes="GPL97", label="disease state", case="RCC", groups="individual"
    )
    assert (study.y.sum(), len(study.y), study.groups.nunique()) == (9, 17, 10)
    assert "200000_s_at" in study.preprocessing["features"]["PRPF8"]


def test_a_mirrors_password_stays_out_of_messages(answers, monkeypatch):
    address = os.environ["GENEPEN_HGNC_URL"].replace("://", "://user:sesame@")
    monkeypatch.setenv("GENEPEN_HGNC_URL", address)
    with pytest.raises(InputError, match=r"no file at http://127\.0\.0\.1"):
        resolve("hgnc")


@pytest.mark.parametrize("recorded", [False, True])
def test_a_verification_downloads_only_what_is_recorded(
    answers, monkeypatch, tmp_path, series_matrix, recorded
):
    answers[SERIES] = gzip.compress(series_matrix(["label: yes", "label: no"] * 4).encode())
    without_annotation = load_study("GSE4107")
    table = b"^Annotation\n!platform_table_begin\nID\tGene symbol\nG0\tA\n!platform_table_end\n"
    answers[ANNOTATION], answers[HGNC] = gzip.compress(table), b"symbol\nA\n"
    others = [("GPL5.annot.gz", hashlib.sha256(answers[ANNOTATION]).hexdigest())] * recorded
    inputs, output = [str(resolve("GSE4107").resolve())], str(tmp_path / "rerun")
    monkeypatch.setenv(
        RUN_VARIABLE, json.dumps({"inputs": inputs, "others": others, "output": output})
    )
    study = load_study("GSE4107")
    assert ("A" in study.X) == recorded
    assert (study.notes == without_annotation.notes) != recorded
    with pytest.raises(InputError, match="not among the run's recorded inputs"):
        open_text("hgnc")
    cached = {path.name.partition(".")[0] for path in (tmp_path / "cache").iterdir()}
    assert cached == {"GSE4107_series_matrix", *["GPL5"] * recorded}


def in_turn(*steps):
    """An answer that is each of these once, and then the last for good."""
    left = list(steps)

    def answer(handler):
        step = left.pop(0) if len(left) > 1 else left[0]
        if step == "hang up":
            return
        status, body, headers = step if isinstance(step, tuple) else (200, step, {})
        handler.send_response(status)
        for header in ({"Content-Length": len(body)} | headers).items():
            handler.send_header(*header)
        handler.end_headers()
        handler.wfile.write(body)

    return answer


def test_passing_faults_are_retried_after_the_pause_that_was_asked_for(answers, monkeypatch):
    pauses = []
    monkeypatch.setattr("tenacity.nap.time.sleep", pauses.append)
    monkeypatch.setenv("GENEPEN_BACKOFF", "1")
    faults = "hang up", (403, b"", {}), (429, b"", {"Retry-After": "30"}), (502, b"", {})
    answers[HGNC] = in_turn(*faults, (200, b"sym", {"Content-Length": 9}), b"symbol\nA\n")
    assert resolve("hgnc").read_bytes() == b"symbol\nA\n" and pauses == [1, 2, 30, 8, 16]


def test_a_series_on_several_platforms_names_them(answers):
    links = (f'<a href="GSE4107-GPL{n}_series_matrix.txt.gz">' for n in (96, 97))
    answers[SERIES.rpartition("/")[0] + "/"] = "".join(links).encode()
    with pytest.raises(InputError, match="comes as 'GSE4107-GPL96', 'GSE4107-GPL97'"):
        resolve("GSE4107")


def test_a_platform_without_an_annotation_file_gives_its_own_table(answers, series_matrix, write):
    answers[SERIES] = gzip.compress(series_matrix(["label: yes", "label: no"] * 4).encode())
    table = b"^PLATFORM = GPL5\n!platform_table_begin\nID\tGB_ACC\nG0\tNM_000011.2\nG1\tNR_000022\n"
    query = "/query/acc.cgi?targ=self&acc=GPL5&form=text&view=data"
    answers[query] = in_turn(table, table + b"!platform_table_end\n")  # Cut short at first
    hgnc = write("hgnc.tsv", "symbol\trefseq_accession\nA\tNM_000011\nB\tNR_000022\n")
    assert list(load_study("GSE4107", hgnc=hgnc).X) == ["A", "B"]
    answers.clear()
    assert list(load_study("GSE4107", probes="GPL5", hgnc=hgnc).X) == ["A", "B"]
    with pytest.raises(InputError, match="HGNC does not know"):
        load_study("GSE4107", hgnc=hgnc, network=write("n.sif", "X pp Y"))


def test_a_sequencing_series_gets_ncbis_counts(answers, series_matrix, log_matrix):
    text = series_matrix(["label: yes", "label: no"] * 4, table=log_matrix[:0])
    answers[SERIES] = gzip.compress(text.encode())
    site = "/download/?type=rnaseq_counts"
    address = f"{site}&acc=GSE4107&format=file&file=GSE4107_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    answers[address] = in_turn((200, b"<p>Are you a robot?", {"Content-Type": "text/html"}))
    with pytest.raises(InputError, match=r"supplementary files.*robot check"):
        load_study("GSE4107")

    ids = pd.Index(range(1, 61), name="GeneID") * 7
    counts = (2**log_matrix).round().set_axis(ids).rename(columns={"S7": "elsewhere"})
    genes = pd.DataFrame({"Symbol": log_matrix.index, "Description": "a gene"}, ids)
    answers[address] = gzip.compress(counts.to_csv(sep="\t").encode())
    annotation = f"{site}&format=file&file=Human.GRCh38.p13.annot.tsv.gz"
    answers[annotation] = gzip.compress(genes.to_csv(sep="\t").encode())
    study = load_study("GSE4107")
    assert study.X.columns.equals(log_matrix.index) and study.y.tolist() == [1, 0, 1, 0, 1, 0, 1]
    assert study.preprocessing["scale"] == "counts" and "none for 'S7'" in study.notes[0]
