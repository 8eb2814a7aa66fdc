import numpy as np

from genepen_lib.wording import counted, listed, p_text


def test_counts_take_the_right_plural():
    assert [counted(n, "gene") for n in np.array([0, 1, 1200])] == [
        "no genes",
        "1 gene",
        "1,200 genes",
    ]


def test_lists_of_any_length():
    assert [listed(range(n)) for n in range(4)] == ["", "0", "0 and 1", "0, 1 and 2"]


def test_p_values_never_read_as_zero():
    assert p_text(0.0).split() == ["p", "<", "0.001"]
    assert p_text(0.0312).split() == ["p", "=", "0.031"]
