import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from genepen_lib.stats.meta_analysis import random_effects

R = json.loads((Path(__file__).parents[1] / "reference" / "metafor.json").read_text())
COHORTS = {
    name: gp.Study(pd.DataFrame(it["X"], dtype=float).dropna(axis=1, how="all"), it["y"])
    for name, it in R["cohorts"].items()
}


def test_the_genes_match_metafor():
    table, expected = gp.meta_analysis(gp.combine(COHORTS)).table, pd.DataFrame(R["genes"])
    assert (expected["tau2"] == 0).any() and (expected["tau2"] > 0).any()
    np.testing.assert_allclose(table[expected.columns], expected, rtol=1e-8, atol=1e-11)
    assert table["n_cohorts"].tolist() == [4, 4, 3] + [4] * 9


@pytest.mark.parametrize("expected", R["aucs"], ids=lambda it: it["gene"])
def test_the_summary_of_aucs_matches_metafor(expected):
    expected = dict(expected)
    gene = expected.pop("gene")
    tests = {name: (it.outcome, it.X[gene].to_numpy()) for name, it in COHORTS.items()}
    overall = gp.AcrossCohorts(tests).overall
    assert {name: getattr(overall, name) for name in expected} == pytest.approx(expected, abs=1e-5)
    assert gp.AcrossCohorts(tests, inflation=2).overall.low < overall.low


def test_a_gene_of_one_cohort_keeps_its_effect_and_one_of_none_has_none():
    effects = pd.DataFrame([[0.8, np.nan], [np.nan, np.nan]])
    table = random_effects(effects, effects * 0 + 0.04)
    assert table.loc[0, ["effect", "se", "n_cohorts"]].tolist() == pytest.approx([0.8, 0.2, 1])
    assert (
        table.loc[0, ["tau2", "i2"]].isna().all() and table.loc[1, ["effect", "fdr"]].isna().all()
    )
