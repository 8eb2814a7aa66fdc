import numpy as np
import pytest

from genepen_lib import FewerFoldsWarning, Outcome
from genepen_lib.errors import InputError
from genepen_lib.models.resampling import Resampling


def test_each_repeat_is_a_new_partition_that_keeps_patients_together():
    y, patients = np.tile([0, 1], 18), np.arange(36) // 2
    splits = Resampling.of(Outcome.of(y, patients), 5, repeats=2, seed=1).splits
    for repeat in (splits[:5], splits[5:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(36))
    assert all(set(patients[train]).isdisjoint(patients[test]) for train, test in splits)
    assert set(splits[0][1]) != set(splits[5][1])
    assert set(Resampling.of(Outcome.of(y, patients), seed=1).splits[0][1]) == set(splits[0][1])


def test_three_cases_give_three_folds_with_a_notice():
    y = np.repeat([1, 0], [3, 20])
    with pytest.warns(FewerFoldsWarning, match="3 folds instead of 5"):
        splits = Resampling.of(Outcome.of(y)).splits
    assert [y[test].sum() for _, test in splits] == [1, 1, 1]


def test_a_class_from_one_patient_is_refused():
    with pytest.raises(InputError, match="has 1 independent"):
        Resampling.of(Outcome.of([1, 1, 1, 0, 0, 0], ["a", "a", "a", "b", "c", "d"]))
