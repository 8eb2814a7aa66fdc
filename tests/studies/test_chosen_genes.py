from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data.networks.edges import network_from_edges
from genepen_lib.data.simulate.studies import simulate_study
from genepen_lib.data.study import Study
from genepen_lib.errors import InputError, SeparationWarning
from genepen_lib.studies.chosen_genes import choose_genes

GENES = pd.Index(["A", "B", "C", "D", "NA", "007", "alone"])
NETWORK = network_from_edges(["A", "B", "D", "NA"], ["B", "C", "NA", "007"]).restrict(GENES)
STUDY = Study(pd.DataFrame(np.eye(7), columns=GENES), pd.Series([0, 1] * 3 + [0]), NETWORK)
TABLE = "method,gene,component\nlasso,alone,1\n" + "".join(
    f"connected_genepen,{gene},{part}\n" for gene, part in zip("ABCD", "1112", strict=True)
)


@pytest.mark.parametrize(
    "text",
    [
        "A\nNA\n007\nX\nA\n",
        "Gene\nA\nNA\n\n007\nX\n",
        "A, NA, 007, X\n",
        "rank;Symbol\n1;A\n2;NA\n3;007\n4;X\n",
    ],
)
def test_plain_lists(tmp_path, text):
    (path := tmp_path / "genes.txt").write_text(text)
    chosen = choose_genes(STUDY, path)
    assert (list(chosen.genes), chosen.left_out) == (["A", "NA", "007"], ("X",))
    assert chosen.background.equals(GENES)


def test_parts_are_the_networks_components():
    chosen = choose_genes(STUDY, ["D", "A", "B", "C"])
    assert {name: list(genes) for name, genes in chosen.parts.items()} == {
        "Component 1": list("ABC")
    }
    assert choose_genes(STUDY, list("ABC")).parts == {}


def test_an_earlier_runs_table(tmp_path):
    (path := tmp_path / "genes.csv").write_text(TABLE)
    chosen = choose_genes(STUDY, path)
    assert (list(chosen.genes), list(chosen.parts)) == (list("ABCD"), ["Component 1"])
    assert "alone" in chosen.background
    assert "alone" not in choose_genes(STUDY, path, background="network").background
    assert list(choose_genes(STUDY, path, "lasso").genes) == ["alone"]
    with pytest.raises(InputError, match="no genes of 'genepen'"):
        choose_genes(STUDY, path, "genepen")


def test_modules_may_overlap(tmp_path):
    (path := tmp_path / "modules.gmt").write_text("M1\tna\tA\tB\tC\nM2\tna\tC\tD\talone\n")
    chosen = choose_genes(STUDY, path)
    assert len(chosen.genes) == 5
    assert list(chosen.parts["M2"]) == ["C", "D", "alone"]


@pytest.mark.parametrize(("genes", "message"), [([7157], "hgnc"), ([], "nothing to interpret")])
def test_unusable_lists_are_refused(genes, message):
    with pytest.raises(InputError, match=message):
        choose_genes(STUDY, genes)


@pytest.mark.parametrize("has_network", [True, False])
def test_the_default_method_finds_planted_genes(has_network):
    study = simulate_study(n_samples=60, n_genes=150, n_true_genes=10, effect=1.5)
    chosen = choose_genes(study if has_network else replace(study, network=None), n_genes=8)
    assert len(chosen.genes) == 8
    assert chosen.genes.isin(study.true_genes).sum() >= 7


def test_a_small_class_is_tuned_on_fewer_folds_without_a_warning():
    study = simulate_study(n_samples=8, n_genes=50, n_true_genes=10, effect=5)
    assert choose_genes(study, method="lasso").genes.isin(study.true_genes).any()


def test_a_method_that_selects_nothing_says_so():
    study = simulate_study(n_samples=20, n_genes=50, n_true_genes=10)
    confounded = replace(study, covariates=study.y.to_frame("batch"))
    with pytest.warns(SeparationWarning), pytest.raises(InputError, match="Lasso selects no gene"):
        choose_genes(confounded, method="lasso")
