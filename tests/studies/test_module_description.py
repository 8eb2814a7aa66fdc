import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.study import Study
from genepen_lib.models.modules.classifiers import ModuleLDA
from genepen_lib.stats.seed_modules import Module
from genepen_lib.studies.module_description import describe_modules


@pytest.fixture(scope="module")
def described():
    """A and B mirror each other and differ most between the classes; C differs less, alone."""
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = pd.DataFrame(random.normal(size=(200, 5)), columns=list("ABCDE"))
    X["A"] += 3 * y
    X["B"] = 0.6 * X["B"] - X["A"]
    X["C"] += y
    folds = [
        [[0, 1], [1, 0], [2]],
        [[1, 0, 3], [3], [4], [2]],  # C comes too late to count.
        [[0, 1, 2, 3, 4], [3], [4]],  # Too large to be the same module.
        [[3], [4], [2, 3]],
    ]
    study = Study(X, pd.Series(y))
    fold_modules = [[Module(np.array(genes)) for genes in fold] for fold in folds]
    return X, describe_modules(study, ModuleLDA(3).fit(X, y), fold_modules)


def test_summary_gives_tightness_and_recurrence(described):
    X, modules = described
    summary = modules.summary
    correlation = -X["A"].corr(X["B"])
    assert summary["genes"].tolist() == ["A, B", "B, A", "C"]
    np.testing.assert_allclose(summary["mean_correlation"], [correlation, correlation, np.nan])
    assert 0 <= correlation - summary["threshold"][0] < 0.05
    assert summary["recurrence"].tolist() == [0.5, 0.5, 0.5]
    assert summary["seed_recurrence"].tolist() == [0.5, 0.5, 0.5]
    assert modules.members.groupby("gene")["recurrence"].first().tolist() == [0.75, 0.75, 0.75]


def test_overlap_and_graph(described):
    X, modules = described
    assert modules.overlap.to_numpy().tolist() == [["M1_A", "M2_B", 2, 1.0]]
    assert list(modules.graph.nodes(data="modules")) == [
        ("A", "M1_A, M2_B"),
        ("B", "M1_A, M2_B"),
        ("C", "M3_C"),
    ]
    assert list(modules.graph.edges(data="correlation")) == [
        ("A", "B", pytest.approx(X["A"].corr(X["B"])))
    ]
