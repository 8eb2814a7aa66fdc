import json
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import genepen_lib as gp
from genepen_lib.models.saved.format import parse_model
from genepen_lib.models.saved.saved_model import SavedModel

# Written by release 0.1.0. Never edit or regenerate it: it stands for the files that users hold.
VERSION_1 = Path(__file__).parents[2] / "reference" / "model_version_1.json"


def cohort(number):
    study = gp.simulate_study(n_samples=40, n_genes=150, n_true_genes=10, effect=1, cohort=number)
    rng = np.random.default_rng(number)
    covariates = pd.DataFrame(
        {"age": rng.normal(60 + 4 * study.y, 8), "site": rng.choice(list("ABC"), 40)}, study.X.index
    )
    X = study.X.mask(rng.random(study.X.shape) < 0.01)
    return replace(study, X=X, covariates=covariates, case="tumor", control="normal")


TRAINING, NEW = cohort(0), cohort(1)


@pytest.mark.parametrize(
    "make",
    [
        lambda network: gp.GenePEN(network, max_genes=10, covariates=["age", "site"]),
        lambda network: gp.LogisticLassoCV(cv=3, class_weight={0: 1, 1: 3}),
        lambda network: gp.LogisticLasso(alpha=100),
        lambda network: gp.ConnectedGenePEN(network, n_genes=10),
        lambda network: gp.ModuleLDA(5),
        lambda network: gp.ModulePCLogistic(2),
        lambda network: gp.DiagonalLDA(),
    ],
)
def test_a_loaded_model_scores_as_the_fitted_one(make, tmp_path):
    model = make(TRAINING.network)
    first, second = (
        study.X.join(study.covariates) if getattr(model, "covariates", None) else study.X
        for study in (TRAINING, NEW)
    )
    gp.save_model(model.fit(first, TRAINING.y), TRAINING, tmp_path / "model.json", calibrate=False)
    saved = gp.load_model(tmp_path / "model.json")
    table = saved.predict(NEW.X.iloc[:, ::-1], NEW.covariates[::-1]).table
    np.testing.assert_allclose(table["score"], model.decision_function(second), atol=1e-9)
    assert (table["predicted"] == "tumor").tolist() == (model.predict(second) == 1).tolist()
    assert saved.record.modules == getattr(model, "modules_", {})


def test_the_case_stays_positive_whatever_the_labels_alphabet(tmp_path):
    study = replace(TRAINING, case="cancer", control="healthy")
    model = gp.DiagonalLDA(10).fit(study.X.to_numpy(), study.y.map({1: "cancer", 0: "healthy"}))
    table = gp.save_model(model, study, tmp_path / "model.json").predict(NEW.X).table
    assert np.corrcoef(table["score"], model.decision_function(NEW.X.to_numpy()))[0, 1] < -0.999
    table = gp.save_model(model, study, tmp_path / "raw.json", calibrate=False).predict(NEW.X).table
    assert table["predicted"].tolist() == model.predict(NEW.X.to_numpy()).tolist()


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (gp.DiagonalQDA(5), TRAINING.X, "linear in expression"),
        (gp.DiagonalLDA(5), TRAINING.X.add_prefix("x"), "not fitted to this study"),
        (gp.DiagonalLDA(5), TRAINING.X + 20, "other values"),
    ],
)
def test_refuses_to_save_what_it_could_not_apply(model, X, message, tmp_path):
    with pytest.raises(gp.InputError, match=message):
        gp.save_model(model.fit(X, TRAINING.y), TRAINING, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_opens_version_1_and_scores_by_the_documented_formula():
    content = json.loads(VERSION_1.read_text())
    genes = pd.DataFrame(content["genes"]).set_index("name")
    sample = genes["case_mean"].mask(genes.index == genes.index[-1])
    covariates = pd.DataFrame({"age": [70], "sex": ["M"]}, ["new"])
    weights = content["covariates"]["weights"]
    expected = content["intercept"] + sample.fillna(genes["imputed"]) @ genes["weight"]
    expected += 70 * weights["age"] + weights["sex=M"]
    table = gp.load_model(VERSION_1).predict(sample.to_frame("new").T, covariates).table
    assert table.loc["new", "probability"] == pytest.approx(expit(expected))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:500], "not whole JSON"),
        (lambda text: "[1]", "not a saved model"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 3'), "upgrade"),
        (lambda text: text.replace('"weight"', '"wait"', 1), "genes.0.weight"),
        (lambda text: text.replace('"intercept":', '"intercept": NaN, "x":'), "intercept"),
        (lambda text: text.replace('"sex=M"', '"sex=X"', 1), "different covariates"),
        (lambda text: text.replace('"log_offset"', '"offset"'), "preprocessing.log_offset"),
    ],
)
def test_names_what_is_wrong_with_a_file(change, message, tmp_path):
    (tmp_path / "model.json").write_text(change(VERSION_1.read_text()))
    with pytest.raises(gp.InputError, match=message):
        gp.load_model(tmp_path / "model.json")


@given(st.data(), st.sampled_from([None, "", -1, 0, 1.5, True, [], {}, [{}], {"a": "b"}]))
def test_a_changed_field_opens_or_gives_an_input_error(data, value):
    content, path = json.loads(VERSION_1.read_text()), []
    node = content
    while isinstance(node, dict | list) and node and (not path or data.draw(st.booleans())):
        path.append(data.draw(st.sampled_from([*node] if isinstance(node, dict) else [0])))
        node = node[path[-1]]
    reduce(lambda parent, key: parent[key], path[:-1], content)[path[-1]] = value
    try:
        saved = SavedModel(parse_model(json.dumps(content), "model.json"))
    except gp.InputError as error:
        assert "model.json" in str(error)
    else:
        assert np.isfinite(saved.stored_genes).all(axis=None)
