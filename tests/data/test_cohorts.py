from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genepen_lib as gp

LEVELS = np.random.default_rng(0).normal(8, 2, 200)


def cohort(number, **changes):
    study = gp.simulate_study(n_samples=30, n_genes=200, n_true_genes=10, cohort=number)
    return replace(replace(study, X=study.X + LEVELS), **changes)


def section(study, names=("ill", "well"), column="label", **settings):
    labels = study.y.map({1: names[0], 0: names[1]}).to_frame(column)
    return {"expression": study.X, "samples": labels, **settings}


def test_a_cohort_is_scaled_by_its_own_values_alone():
    first, second = cohort(0), cohort(1)
    together = gp.combine({"a": first, "b": second})
    other = gp.combine({"a": replace(first, X=3 * first.X + 5), "b": cohort(2), "c": cohort(3)})
    pd.testing.assert_frame_equal(together.X[:30], other.X[:30])
    assert together.cohorts.value_counts().to_dict() == {"a": 30, "b": 30}
    assert together.X.groupby(together.cohorts).mean().abs().max().max() < 1e-12
    assert together.groups is None and together.subset(range(40)).cohorts.nunique() == 2


def test_a_gene_that_one_cohort_lacks_stays_with_its_edges():
    whole = cohort(0)
    study = gp.combine({"a": cohort(1).subset(genes=range(150)), "b": whole})
    assert study.X.shape == (60, 200) and study.X.iloc[:30, 150:].isna().all().all()
    assert study.network.n_edges == whole.network.n_edges
    assert "Of 200 genes, 150 are measured in all 2 cohorts" in study.notes[0]


def test_each_cohort_has_its_own_labels_scale_and_probes():
    first, second = cohort(0), cohort(1)
    probes = pd.DataFrame({"probe": second.X.columns + "_at", "symbol": second.X.columns})
    linear = replace(second, X=2 ** second.X.add_suffix("_at"), network=None)
    own = section(linear, ("TB", "LTBI"), "state", label="state", case="TB", probes=probes)
    study = gp.load_study(
        cohorts={"a": section(first), "b": own}, case="ill", network=first.network
    )
    expected = gp.combine({"a": first, "b": second})
    np.testing.assert_allclose(study.X, expected.X, atol=1e-9)
    assert study.y.tolist() == expected.y.tolist()
    assert "'TB' is taken for 'ill'" in " ".join(study.notes)


def test_a_list_of_classes_may_name_those_of_other_cohorts():
    cohorts = {"a": section(cohort(0)), "b": section(cohort(1), ("TB", "LTBI"))}
    study = gp.load_study(cohorts=cohorts, case=["ill", "TB"], control=["well", "LTBI"])
    assert study.y.sum() == 30


def test_a_cohort_of_one_class_is_named_and_left_out():
    cohorts = {name: section(cohort(k)) for k, name in enumerate("ab")}
    cohorts["c"] = section(cohort(2), ("ill", "ill"))
    study = gp.load_study(cohorts=cohorts, case="ill")
    assert set(study.cohorts) == {"a", "b"} and "'c' is left out" in study.cautions[0]
    del cohorts["a"]
    with pytest.raises(gp.InputError, match=r"'c' is left out.*2 or more cohorts"):
        gp.load_study(cohorts=cohorts, case="ill")


@pytest.mark.parametrize("agrees", [True, False])
@pytest.mark.parametrize("by", ["profile", "accession"])
def test_a_sample_in_two_cohorts_is_named_and_counts_at_most_once(by, agrees):
    first, second = cohort(0), cohort(1)
    row = np.flatnonzero((second.y == first.y.iloc[0]) == agrees)[0]
    X, names = second.X.copy(), [first.X.index[0], second.X.index[row]]
    if by == "profile":
        X.iloc[row] = first.X.iloc[0]
    parts = {"a": gp.Study(first.X, first.y), "b": gp.Study(1.5 * X + 1, second.y)}
    if by == "accession":
        rename, names = dict.fromkeys(names, "GSM7"), ["GSM7"] * 2
        parts = {k: gp.Study(s.X.rename(rename), s.y.rename(rename)) for k, s in parts.items()}
    study = gp.combine(parts)
    assert study.cohorts.value_counts().to_dict() == {"a": 29 + agrees, "b": 29}
    assert f"'{names[0]} (a)' = '{names[1]} (b)'" in study.cautions[0]


def test_names_that_only_coincide_are_other_samples_and_patients():
    parts = {}
    for k, name in enumerate("abc"):
        X = cohort(k).X.reset_index(drop=True)
        groups = np.arange(30) // 2 if k < 2 else None
        parts[name] = gp.Study(X, np.arange(30) // 2 % 2, groups=groups)
    study = gp.combine(parts)
    assert len(study.X) == 90 and study.X.index[30] == "b/0"
    assert study.groups.nunique() == 15 + 15 + 30
    assert "taken for different people" in study.notes[-1]


def test_covariates_and_batches_of_some_cohorts():
    sexes = [["male", "female"] * 15, ["Male", "Female"] * 15]
    first = cohort(0, covariates=pd.DataFrame({"sex": sexes[0], "age": range(30)}))
    second = cohort(1, covariates=pd.DataFrame({"sex": sexes[1]}), batch=[1] * 15 + [2] * 15)
    study = gp.combine({"a": first, "b": second})
    assert study.covariates["sex"].nunique() == 2 and study.covariates["age"].count() == 30
    assert study.batch.nunique() == 3 and "'age' is not known in 'b'" in study.cautions[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: gp.Study(s.X.add_suffix("_at"), s.y), "shares no genes.*`probes`"),
        (lambda s: gp.Study(40 - s.X, s.y), "negate PCR cycles"),
        (lambda s: replace(s, case="control", control="case"), "names the controls"),
        (lambda s: gp.combine({"x": s, "y": cohort(2)}), "already combined"),
        (lambda s: s.X, "by name"),
        (lambda s: cohort(0), "all its samples are in others"),
    ],
)
def test_what_cannot_be_combined_is_refused(change, message):
    with pytest.raises(gp.InputError, match=message):
        gp.combine({"a": cohort(0), "b": change(cohort(1))})


def test_misnamed_rows_are_named_and_log_ratios_are_not():
    first, second = cohort(0), cohort(1)
    misnamed = gp.Study(second.X.set_axis(second.X.columns[::-1], axis=1), second.y)
    assert "Check the gene names" in gp.combine({"a": first, "b": misnamed}).cautions[0]
    assert not gp.combine({"a": first, "b": gp.Study(second.X - LEVELS, second.y)}).cautions


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"case": "TB"}, "In the cohort 'b': `case` is 'TB'"),
        ({"network": "ppi.tsv"}, "holds for all cohorts"),
        ({"lable": "x"}, "Did you mean 'label'"),
        ({"expression": ["a.tsv", "b.tsv"]}, "list each under `cohorts`"),
    ],
)
def test_a_cohorts_mistake_names_it(own, message):
    with pytest.raises(gp.InputError, match=message):
        gp.load_study(cohorts={"a": section(cohort(0)), "b": section(cohort(1)) | own}, case="ill")
