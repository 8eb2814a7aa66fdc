import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genepen_lib.data import study as study_module
from genepen_lib.data.simulate.studies import simulate_study
from genepen_lib.data.study import Study
from genepen_lib.errors import InputError

STUDY = simulate_study(n_samples=20, n_genes=60, n_true_genes=5)
X, Y = STUDY.X, STUDY.y
NUMBERS = pd.Series(range(20), X.index, name="number")


def test_tables_are_put_in_the_order_of_the_matrix():
    back = NUMBERS[::-1]
    study = Study(X, Y[::-1], groups=back, covariates=back.to_frame(), batch=back)
    assert study.y.equals(Y)
    for column in (study.groups, study.covariates["number"], study.batch):
        pd.testing.assert_series_equal(column, NUMBERS)


@pytest.mark.parametrize(
    "y",
    [Y.to_numpy(), Y.tolist(), Y == 1, Y.reset_index(drop=True), Y.map({1: "case", 0: "control"})],
)
def test_plain_labels(y):
    assert Study(X, y).y.equals(Y)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"y": Y.add_prefix("x")}, "y does not name the samples of X: it lacks 'C0S001'"),
        ({"y": pd.concat([Y, Y[:1]])}, "y has more than one sample called 'C0S001'"),
        ({"y": Y.tolist()[1:]}, "y has 19 rows"),
        ({"y": Y.mask(NUMBERS == 2)}, "no label for 'C0S003'"),
        ({"y": NUMBERS % 3}, "two classes.*'0', '1', '2'"),
        ({"y": 0 * Y}, "two classes"),
        ({"X": X[1:]}, "X lacks samples of y: 'C0S001'"),
        ({"X": X.iloc[[0, *range(19)]]}, "more than one sample called 'C0S001'"),
        ({"X": X.iloc[:, [0, 0, 1]]}, "more than one gene called 'G0001'"),
        ({"X": X.assign(sex="f")}, "text in 'sex'"),
        ({"X": X.assign(G0002=np.inf)}, "'G0002' is infinite"),
        ({"X": X.add_prefix("x")}, "share no gene"),
        ({"groups": NUMBERS.mask(NUMBERS == 0)}, "groups is missing for 'C0S001'"),
        ({"batch": NUMBERS[1:]}, "batch does not name"),
        ({"covariates": np.ones((3, 2))}, "covariates has 3 rows"),
    ],
)
def test_what_does_not_fit_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        replace(STUDY, **given)


def test_numbers_of_any_type():
    for values in (X.astype("Float64"), X.astype(object), X.to_numpy()):
        np.testing.assert_array_equal(Study(values, Y).X.to_numpy(), X)


def test_the_network_follows_the_columns():
    network = replace(STUDY, X=X.iloc[:, :9:-1]).network
    assert network.genes.equals(X.columns[:9:-1])
    assert (network.adjacency != STUDY.network.adjacency[:9:-1, :9:-1]).nnz == 0
    assert Study(X, Y, STUDY.network.adjacency).network.degrees.equals(STUDY.network.degrees)


def test_new_labels_repeat_no_work(monkeypatch):
    study = pickle.loads(pickle.dumps(replace(STUDY, batch=(NUMBERS % 2).tolist())))
    monkeypatch.setattr(study_module, "screen", None)
    again = replace(study, y=1 - Y)
    assert again.X is study.X and again.network is study.network and again.notes == study.notes
