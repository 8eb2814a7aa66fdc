import gzip
import textwrap
import tracemalloc
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepen_lib.data.io import files
from genepen_lib.data.literature.abstracts import read_abstracts
from genepen_lib.errors import InputError

ARTICLES = [
    ("11", "SNCA & tremor.", "α-synuclein binds A|B < C. " * 9 + "End."),
    ("12", "Short.", ""),
]


def xml(articles):
    records = (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>\n"
        f"<ArticleTitle><i>{escape(title[:2])}</i>{escape(title[2:])}</ArticleTitle>\n"
        f"<Abstract><AbstractText>{escape(text)}</AbstractText></Abstract></Article>"
        "<CommentsCorrections><PMID>999</PMID></CommentsCorrections>"
        "</MedlineCitation></PubmedArticle>\n"
        for pmid, title, text in articles
    )
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(records)}</PubmedArticleSet>\n'


def medline(articles):
    def wrapped(text):
        return "\n      ".join(
            textwrap.wrap(text, 60, break_long_words=False, break_on_hyphens=False)
        )

    return "".join(
        f"\nPMID- {pmid}\nTI  - {wrapped(title)}\nAB  - {wrapped(text)}\nAD  - Clinic\n      TP53\n"
        for pmid, title, text in articles
    )


def pubtator(articles):
    return "".join(
        f"{pmid}|t|{title}\n{pmid}|a|{text}\n{pmid}\t0\t4\tTP53\tGene\t7157\n\n"
        for pmid, title, text in articles
    )


FORMATS = pytest.mark.parametrize("write", [xml, medline, pubtator])


def words(abstracts):
    return [(pmid, " ".join(parts).split()) for pmid, *parts in abstracts]


@FORMATS
def test_overlapping_files_give_each_article_once(tmp_path, write):
    (first := tmp_path / "a.txt").write_text(write(ARTICLES[:1]), "utf-8-sig", newline="\r\n")
    (second := tmp_path / "b.gz").write_bytes(gzip.compress(write(ARTICLES).encode()))
    assert words(read_abstracts(first, second)) == words(ARTICLES)


TEXT = st.text("aB1 -|<&\"'é", max_size=150)


@FORMATS
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_any_text_is_read_back(tmp_path_factory, write, texts):
    articles = [(str(number), *parts) for number, parts in enumerate(texts)]
    (path := tmp_path_factory.getbasetemp() / "abstracts").write_text(write(articles), "utf-8")
    assert words(read_abstracts(path)) == words(articles)


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no articles"), ("PMID,Title\n1,A\n", "no articles"), (xml(ARTICLES)[:-30], "cut short")],
)
def test_other_files_are_refused(tmp_path, text, message):
    (path := tmp_path / "abstracts.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        list(read_abstracts(path))


@FORMATS
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, write):
    monkeypatch.setattr(files, "FIRST_CHUNK_BYTES", 2**14)
    monkeypatch.setattr(files, "CHUNK_BYTES", 2**14)
    peaks = []
    for size in (100, 1000):
        path = tmp_path / f"{size}.txt"
        path.write_text(write([(str(i), *ARTICLES[0][1:]) for i in range(size)]), "utf-8")
        tracemalloc.start()
        assert sum(1 for _ in read_abstracts(path)) == size
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < path.stat().st_size / 2


def test_public_files(public_data):
    names = ["pubmed4.xml", "pubmed_result2.txt", "Train.PubTator"]
    read = [list(read_abstracts(public_data / "literature" / name)) for name in names]
    assert [len(abstracts) for abstracts in read] == [1, 4, 400]
    assert all(len(text) > 200 for abstracts in read for _, text in abstracts)
