import inspect
import re

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import genepen_lib as gp
from genepen_lib.studies.simulation_grid import run_simulation_grid
from genepen_lib.studies.validation import fit_for_cohort, validate

TRUTH = {"n_samples": 60, "n_genes": 150, "n_true_genes": 10, "effect": 1.2}
STUDY, COHORT = (gp.simulate_study(cohort=number, **TRUTH) for number in (0, 1))


class SignAverage(gp.DiagonalLDA):
    def fit(self, X, y, batch=None):
        super().fit(X, y, batch)
        self.coef_ = np.sign(self.coef_)
        self.intercept_ = -self.coef_ @ self.gene_means_
        return self


def test_one_entry_and_one_class_make_a_method_of_every_study():
    gp.register_method(gp.Method("signs", "Sign average", SignAverage, size="n_genes"))
    try:
        comparison = gp.nested_cross_validation(STUDY, ["signs", "lasso"])
        runs = run_simulation_grid({"effect": [1.2]}, ["signs"], replicates=1, n_genes=150)
        validation = validate(fit_for_cohort(STUDY, COHORT, "signs"), COHORT)
        assert gp.method_label("signs") == "Sign average"
    finally:
        del gp.METHODS["signs"]
    assert comparison.summary["auc"][0] > 0.9
    assert comparison.equal_size["method"].tolist() == ["signs", "lasso"]
    assert runs["recall_at_size"][0] > 0.8
    assert validation.summary["auc"][0] > 0.9
    assert validation.genes["weight"].abs().nunique() == 1


@pytest.mark.filterwarnings("ignore::genepen_lib.SeparationWarning")
def test_the_module_classifiers_join_nested_cross_validation_in_any_letter_case():
    keys = ["mlda", "MLDA", "MPCLR", "DQDA", "1nn", "svm", "tree", "genepen"]
    comparison = gp.nested_cross_validation(STUDY, keys, folds=3, rule="1se", n_seeds=4)
    assert comparison.aucs["mlda"].equals(comparison.aucs["MLDA"])
    assert comparison.aucs.mean().min() > 0.65
    assert len(comparison.models["mlda"].modules_) == 4
    with pytest.raises(gp.InputError, match="Did you mean 'n_seeds'"):
        gp.nested_cross_validation(STUDY, ["mlda"], n_seed=4)


@pytest.mark.parametrize(
    ("splitter", "shape"),
    [
        (RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0), (2, 3)),
        (StratifiedShuffleSplit(4, test_size=0.25, random_state=0), (1, 4)),
    ],
)
def test_any_splitter_gives_the_folds(splitter, shape):
    comparison = gp.nested_cross_validation(STUDY, ["DLDA"], folds=splitter)
    assert (comparison.resampling.repeats, comparison.resampling.n_folds) == shape
    row = comparison.summary.iloc[0]
    assert 0.5 < row["auc_low"] < row["auc"]


def test_a_splitter_that_parts_a_patients_samples_is_refused():
    paired = gp.Study(STUDY.X, STUDY.y, groups=np.arange(60) % 30)
    with pytest.raises(gp.InputError, match="same patient"):
        gp.compare_module_classifiers(paired, folds=KFold(3))


def test_the_gene_table_takes_any_linear_model():
    scaled = make_pipeline(StandardScaler(), LogisticRegression())
    models = {"mlda": gp.ModuleLDA(3), "plain": LogisticRegression(), "scaled": scaled}
    models["forest"] = RandomForestClassifier(5)
    table = gp.gene_table(STUDY, {name: it.fit(STUDY.X, STUDY.y) for name, it in models.items()})
    by_model = {name: rows.set_index("gene") for name, rows in table.groupby("method")}
    assert by_model.keys() == {"mlda", "plain", "scaled"}
    for name, column, coef in (
        ("mlda", "weight", models["mlda"].coef_),
        ("plain", "weight", models["plain"].coef_),
        ("scaled", "standardised_weight", scaled[-1].coef_),
    ):
        found = by_model[name][column].reindex(STUDY.X.columns, fill_value=0)
        np.testing.assert_allclose(found, coef[0], atol=1e-9)


def test_a_subset_keeps_everything_in_step():
    whole = gp.Study(STUDY.X, STUDY.y, STUDY.network, np.arange(60) // 2, batch=np.arange(60) % 3)
    genes = STUDY.X.columns[[9, 0, 1]]
    for samples in (np.arange(20, 50), STUDY.X.index[20:50], whole.groups.between(10, 24)):
        part = whole.subset(samples, genes)
        assert part.X.equals(STUDY.X[20:50][genes]) and part.y.equals(STUDY.y[20:50])
        assert part.network.genes.equals(genes)
        assert part.patients.max() == 14 and len(part.batch) == 30
    with pytest.raises(gp.InputError, match="no gene 'TP53'"):
        whole.subset(genes=["TP53"])


PUBLIC = {
    f"{space.__name__}.{name}": getattr(space, name)
    for space in (gp, gp.plot, gp.report, gp.simulate, gp.literature)
    for name in space.__all__
}


@pytest.mark.parametrize("name", PUBLIC)
def test_help_explains_every_parameter_and_attribute(name):
    public = PUBLIC[name]
    assert public.__doc__
    if inspect.isclass(public) and not issubclass(public, Exception):
        entries = re.findall(r"(?m)^ *(\w[\w, ]*) : ", public.__doc__)
        explained = set(", ".join(entries).split(", "))
        members = {key for key in vars(public) if not inspect.getdoc(getattr(public, key))}
        needed = {*inspect.signature(public).parameters, *members}
        assert {it for it in needed if it[0] != "_"} <= explained
