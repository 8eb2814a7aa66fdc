import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp
from genepen_lib.models.saved.saving import as_saved_model

RNG = np.random.default_rng(0)
LEVELS = RNG.normal(8, 3, 300)
GAINS, OFFSETS = RNG.lognormal(0.5, 0.3, 300), RNG.normal(0, 2, 300)


def samples(n_samples=60, case_share=0.5, cohort=1):
    study = gp.simulate_study(
        n_samples=n_samples,
        n_genes=300,
        n_true_genes=20,
        effect=1.2,
        down_share=0.1,
        case_share=case_share,
        cohort=cohort,
    )
    return gp.Study(study.X + LEVELS, study.y)


def other_platform(X):
    return (X - LEVELS) * GAINS + LEVELS + OFFSETS


@pytest.fixture(scope="module")
def model():
    study = samples(100, cohort=0)
    return as_saved_model(gp.LogisticElasticNet(max_genes=20).fit(study.X, study.y), study)


def test_a_sample_scores_the_same_alone_and_in_any_company(model):
    new = samples()
    together = model.predict(new.X).table
    for X in (new.X[:1], new.X[:3], new.X[new.y == 1], new.X[new.y == 0]):
        pd.testing.assert_frame_equal(model.predict(X).table, together.loc[X.index])
    assert together["probability"].notna().all()
    panel = model.predict(new.X[model.genes.index]).table
    pd.testing.assert_frame_equal(panel, together)


@pytest.mark.parametrize(
    "change",
    [
        other_platform,
        lambda X: 2**X,
        lambda X: X * np.log(2),
        lambda X: X + 0.8,
        lambda X: (X - X.mean()) / X.std(),
        lambda X: LEVELS + (X - LEVELS) / 4,
    ],
)
def test_another_scale_is_ranked_in_a_cohort_and_refused_alone(model, change):
    X = change(samples().X)
    prediction = model.predict(X)
    assert prediction.restandardized
    assert prediction.table["probability"].isna().all()
    assert set(prediction.table["predicted"]) == {""}
    for few in (X[:1], X[:9]):
        with pytest.raises(gp.InputError, match=r"differ from the training data.*10 or more"):
            model.predict(few)


def test_restandardising_recovers_the_ranking(model):
    X = samples().X
    scores = [model.predict(values).table["score"] for values in (X, other_platform(X))]
    assert scores[0].corr(scores[1]) > 0.99


def test_a_cohort_of_few_cases_needs_its_share_or_controls(model):
    new = samples(100, case_share=0.1)
    X, right = other_platform(new.X), model.predict(new.X).table["probability"]

    def error(**known):
        return (model.predict(X, **known).table["probability"] - right).abs().mean()

    assert error(case_share=0.1) < 0.04
    assert error(controls=X.index[new.y == 0][:40]) < 0.05
    assert error(case_share=0.5) > 0.15


@pytest.mark.parametrize("source", [lambda X: X, other_platform])
def test_one_sample_on_another_scale_is_left_out_and_spoils_no_other(model, source):
    X = source(samples().X)
    spoiled = pd.concat([2 ** X[:1], X[1:]])
    table = model.predict(spoiled).table
    assert table["note"].iloc[0].startswith("not scored")
    pd.testing.assert_frame_equal(table[1:], model.predict(X[1:]).table)


def test_one_wild_gene_is_named(model):
    X, gene = samples().X.copy(), model.genes["importance"].idxmax()
    typo = X.copy()
    typo.loc[X.index[0], gene] *= 1000
    table = model.predict(typo).table
    assert gene in table["note"].iloc[0]
    assert table["score"].isna().sum() == 1
    assert gene in model.predict(X.assign(**{gene: X[gene] + 4})).difference


@pytest.mark.parametrize(
    "change", [lambda X: 35 - X, lambda X: X.set_axis(X.columns[::-1], axis=1)]
)
def test_refuses_inverted_values_and_misnamed_genes(model, change):
    with pytest.raises(gp.InputError, match="levels do not follow"):
        model.predict(change(samples().X))


def test_missing_genes_are_reported_or_refused(model):
    X, by_weight = samples().X, model.genes["importance"].sort_values()
    prediction = model.predict(X.drop(columns=by_weight.index[:5]))
    assert set(prediction.missing_genes) == set(by_weight.index[:5])
    assert prediction.table["coverage"].iloc[0] == pytest.approx(by_weight[5:].sum())
    with pytest.raises(gp.InputError, match="of the model's weight"):
        model.predict(X.drop(columns=by_weight.index[5:]))
    sparse = X.copy()
    sparse.loc[X.index[0], by_weight.index[5:]] = np.nan
    assert model.predict(sparse).table["score"].isna().tolist() == [True] + [False] * 59


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"case_share": 30}, "between 0 and 1"),
        ({"controls": ["nobody"]}, "not among the samples"),
        ({"controls": ["C1S001"]}, "10 or more known controls"),
        ({"controls": ["C1S001"], "case_share": 0.5}, "not both"),
    ],
)
def test_refuses_impossible_anchors(model, options, message):
    with pytest.raises(gp.InputError, match=message):
        model.predict(samples().X, **options)


def test_covariates_are_required_and_checked():
    study = samples(cohort=0)
    covariates = pd.DataFrame(
        {"age": 50 + np.arange(60) % 20, "sex": ["F", "M"] * 30}, study.X.index
    )
    fitted = gp.LogisticLasso(max_genes=5, covariates=["age", "sex"])
    fitted.fit(study.X.join(covariates), study.y)
    model = as_saved_model(fitted, gp.Study(study.X, study.y, covariates=covariates))
    X = study.X.iloc[[0, 0, 1, 2]].set_axis(list("abcd"))
    given = pd.DataFrame({"age": [60, 60, 720, 60], "sex": ["M", "m", "M", "?"]}, X.index)
    prediction = model.predict(X, given)
    assert prediction.table.loc["a", "score"] == prediction.table.loc["b", "score"]
    assert "age lies far outside" in prediction.table.loc["c", "note"]
    assert "'sex' is missing, or has a level" in prediction.gaps[0]
    with pytest.raises(gp.InputError, match="needs the covariates 'age', 'sex'"):
        model.predict(X)


def co_expressed(cohort, levels):
    study, rng = samples(cohort=cohort), np.random.default_rng(cohort)
    loadings = np.random.default_rng(7).normal(0, 0.5, (4, 300))
    return gp.Study(study.X - LEVELS + levels + rng.normal(size=(60, 4)) @ loadings, study.y)


@pytest.mark.parametrize("trained_on_ratios", [True, False])
def test_log_ratios_and_intensities_meet_but_cycles_and_misnamed_rows_do_not(trained_on_ratios):
    levels = [OFFSETS, LEVELS][:: 1 if trained_on_ratios else -1]
    model = gp.find_signature(co_expressed(0, levels[0])).model
    new = co_expressed(1, levels[1])
    assert model.predict(new.X).table["score"].corr(new.y) > 0.6
    with pytest.raises(gp.InputError, match="Check the gene names"):
        model.predict(new.X.set_axis(new.X.columns[::-1], axis=1))
    with pytest.raises(gp.InputError, match="PCR cycles"):
        model.predict(35 - co_expressed(1, LEVELS).X)
