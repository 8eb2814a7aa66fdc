from itertools import combinations

import numpy as np
import pytest

from genepen_lib.stats.stability import stability_index


def test_equals_kunchevas_index_for_selections_of_one_size():
    rng = np.random.default_rng(0)
    selections = [rng.choice(15, 8, replace=False) for _ in range(6)]
    shared = np.mean([len(set(a) & set(b)) for a, b in combinations(selections, 2)])
    assert stability_index(selections, 100) == pytest.approx((shared - 0.64) / (8 - 0.64))


def test_large_random_selections_score_zero_despite_their_overlap():
    rng = np.random.default_rng(0)
    selections = [rng.choice(100, 80, replace=False) for _ in range(50)]
    assert stability_index(selections, 100) == pytest.approx(0, abs=0.02)


def test_identical_selections_score_one_unless_nothing_was_chosen_between():
    assert stability_index([np.arange(3)] * 4, 10) == 1
    assert np.isnan(stability_index([np.arange(10)] * 4, 10))
    assert np.isnan(stability_index([np.arange(0)] * 4, 10))
