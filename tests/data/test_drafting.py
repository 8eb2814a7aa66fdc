import pandas as pd
import pytest
import yaml

from genepen_lib import load_study
from genepen_lib.cli.drafted_classes import class_lines
from genepen_lib.cli.drafting import draft_data_section


def drafted(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    text = draft_data_section([path], path.parent)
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
    assert data == expected | {"case": "???", "control": "???", "groups": "patient"}


def choices(**columns):
    return yaml.safe_load("\n".join(class_lines(pd.DataFrame(columns))))


@pytest.mark.parametrize("column", ["tissue", "title"])
@pytest.mark.parametrize(
    ("case", "control"),
    [
        ("Tumor", "Non-Tumor"),
        ("tumour", "nontumour"),
        ("cancer", "no cancer"),
        ("infected", "uninfected"),
        ("diabetes", "without diabetes"),
        ("tumor", "tumor-free"),
        ("abnormal", "normal"),
    ],
)
def test_a_negation_is_part_of_its_class(monkeypatch, write, series_matrix, column, case, control):
    if column == "title":
        text = series_matrix().replace("Tumour", case).replace("Healthy", control)
    else:
        text = series_matrix([f"tissue: {case}", f"tissue: {control}"] * 4)
    _, data = drafted(write("s.txt", text), monkeypatch)
    assert data["label"] == column
    assert load_study(**data).y.tolist() == [1, 0] * 4


@pytest.mark.parametrize(
    "classes",
    [
        ["survivor", "non-survivor"],
        ["not healthy", "asthma"],
        ["normal-like", "basal"],
        ["non-tumor", "healthy"],
        ["yes", "no"],
        ["liver tumor", "liver non-tumor", "healthy liver"],
        ["tumor", "adjacent to tumor", "healthy"],
        ["tumor", "no evidence of tumor", "healthy"],
    ],
)
def test_classes_in_doubt_are_left_to_the_user(classes):
    assert choices(title=[f"{it} {n}" for n in range(7) for it in classes])["case"] == "???"
    assert choices(state=classes * 7)["case"] == "???"


def test_a_trait_comes_before_the_titles_and_two_traits_are_a_choice():
    titles = [f"{kind} {n}" for n in range(7) for kind in ("tumor", "normal")]
    tissue = ["tumor", "normal"] * 5 + ["polyp", "normal"] * 2
    expected = {"label": "tissue", "case": "???", "control": "???"}
    assert choices(title=titles, tissue=tissue) == expected
    drug, state = ["treated", "untreated"] * 4, ["ill"] * 4 + ["healthy"] * 4
    assert choices(drug=drug, state=state)["label"] == "???"
    assert choices(drug=drug, note=["male"] * 4 + ["female"] * 4)["label"] == "drug"


@pytest.mark.parametrize(
    ("name", "values", "groups"),
    [
        ("patient id", list("11223344"), "patient id"),
        ("patient", list("12345678"), None),
        ("patient", [*"123456", "", ""], None),
        ("patient age", list("11223344"), None),
        ("patient", [*"112234", "", ""], "???"),
        ("donor type", list("aaaabbbb"), "???"),
    ],
)
def test_groups_are_drafted_only_from_ids_that_repeat(name, values, groups):
    assert choices(label=["case", "control"] * 4, **{name: values}).get("groups") == groups
