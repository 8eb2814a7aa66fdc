from dataclasses import replace

import numpy as np
import pandas as pd

import genepen_lib as gp
from genepen_lib import demo_study
from genepen_lib.studies.replication import published
from genepen_lib.studies.replication.mlda import is_papers_own, judge_mlda, published_rates

MODULES = pd.DataFrame({"n_genes": [2, 10, 56], "mean_correlation": [0.7, 0.8, 0.9]})


def the_papers_own_rates():
    rates = published_rates().assign(separated_share=np.nan)
    return pd.concat([rates, rates[rates["n_seeds"] == 50].assign(n_seeds=100)], ignore_index=True)


def verdicts(rates, own_sets=tuple(published.MLDA_SETS), modules=MODULES, studies=()):
    return judge_mlda(rates, modules, own_sets, dict(studies)).set_index("claim")["verdict"]


def test_the_rules_accept_the_papers_own_tables():
    assert set(verdicts(the_papers_own_rates())) == {"reproduced"}


def test_every_rule_can_fail():
    rates = the_papers_own_rates()
    penalty = rates["method"].map({"MLDA": 0.3, "DLDA": 0.2}).fillna(0.05)
    penalty += 0.3 * (rates["data_set"] == "colon") + 0.1 * (rates["statistic"] == "sam")
    rates["error"] += penalty + 0.5 * (1 - rates["n_seeds"] / 100)
    modules = pd.DataFrame({"n_genes": [1, 90], "mean_correlation": [np.nan, 0.5]})
    assert set(verdicts(rates, modules=modules)) == {"not reproduced"}


def test_stand_ins_test_the_methods_but_not_the_figures():
    found = verdicts(the_papers_own_rates().query("data_set == 'lung'"), own_sets=[])
    assert set(found[found.index.str.contains(" set")]) == {"not testable"}
    assert found["The tree does worst"] == "reproduced"
    simulated = verdicts(the_papers_own_rates(), own_sets=[], studies={"colon": demo_study()})
    assert set(simulated) == {"not testable"}


def test_only_real_data_of_the_published_shape_is_the_papers_own():
    simulated = gp.simulate_study(n_samples=62, n_genes=2000, case_share=40 / 62)
    real = replace(simulated, true_genes=None)
    assert is_papers_own("colon", real)
    assert not is_papers_own("colon", simulated)
    assert not is_papers_own("colon", replace(real, X=real.X.iloc[:, :1500]))
    assert not is_papers_own("lung", real)
