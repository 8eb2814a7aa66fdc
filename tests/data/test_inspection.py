import yaml

from genepen_lib import load_study
from genepen_lib.data.inspection import draft_data_section


def drafted(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    text = draft_data_section(path, path.parent)
    return text, yaml.safe_load(text)["data"]


def test_the_draft_lists_the_candidates_and_loads(monkeypatch, write, series_matrix):
    sexes, states = ["sex: f"] * 4 + ["sex: m"] * 4, ['state: "ill" #1', "state: normal"] * 4
    text, data = drafted(write("s.txt", series_matrix(sexes, states)), monkeypatch)
    assert "sex: 'f' (4), 'm' (4)" in text
    assert load_study(**data).y.tolist() == [1, 0] * 4


def test_classes_that_are_only_in_the_titles(monkeypatch, write, series_matrix):
    _, data = drafted(write("s.txt", series_matrix()), monkeypatch)
    assert load_study(**data).y.tolist() == [1, 0] * 4


def test_tables_beside_the_matrix_are_found(monkeypatch, write, log_matrix, sample_table):
    write("samples.tsv", sample_table.assign(label=list("abababab"), patient=list("11223344")))
    _, data = drafted(write("e.tsv", log_matrix), monkeypatch)
    expected = {"expression": "e.tsv", "samples": "samples.tsv", "label": "label"}
    assert data == expected | {"groups": "patient"}  # Nothing says which class is the case.
