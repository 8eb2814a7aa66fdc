import numpy as np
import pytest

from genepen_lib import InputError, load_study


@pytest.mark.parametrize(
    ("labels", "order", "mapping", "y"),
    [
        ("1 1 0 0", "by_appearance", "1 → A, 0 → B", [1, 1, 0, 0]),
        ("1 1 0 0", "by_number", "0 → A, 1 → B", [0, 0, 1, 1]),
        ("0 1 1 0", "auto", "0 → A, 1 → B", [1, 0, 0, 1]),
        ("B B A A", "auto", "B → B, A → A", [0, 0, 1, 1]),
    ],
)
def test_how_labels_take_their_names(write, log_matrix, labels, order, mapping, y):
    path = write("c.cls", f"4 2 1\n# A B\n{labels}\n")
    study = load_study(log_matrix.iloc[:, :4], path, case="A", cls_labels=order)
    assert study.y.tolist() == y
    assert mapping in study.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("4 2 1\n# A B\n0 0 1 1\n", "has 4 labels, but"),
        ("8 2 1\n# A B\n0 0 1 1\n", "declares 8 samples"),
        ("4 2 1\n# A B\n1 1 0 0\n", "two readings.*'A' to GSEA, and 'B' to GenePattern"),
        ("#numeric\n#age\n1 2 3\n", "continuous"),
    ],
)
def test_labels_that_do_not_fit(write, log_matrix, content, cause):
    with pytest.raises(InputError, match=cause):
        load_study(log_matrix, write("c.cls", content), case="A")


def test_gct_with_annotations(write):
    text = (
        "#1.3\n2\t4\t1\t2\nid\tsymbol\ta\tb\tc\td\n"
        "label\tna\tyes\tno\tyes\tno\nage\tna\t1\t2\t3\t4\n"
        "p1\tMYC\t1.5\t2\t3\t4\np2\tJUN\t5\t6\t7\t8\n"
    )
    study = load_study(write("e.gct", text), covariates="age")
    assert study.X.columns.tolist() == ["MYC", "JUN"]
    np.testing.assert_array_equal(study.X["MYC"], [1.5, 2, 3, 4])
    assert (study.y.tolist(), study.covariates["age"].tolist()) == ([1, 0, 1, 0], [1, 2, 3, 4])
    with pytest.raises(InputError, match="declares 2 rows"):
        load_study(write("e.gct", text.partition("p2")[0]))
