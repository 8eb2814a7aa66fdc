import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genepen_lib as gp

X = gp.simulate_study(n_samples=12, n_genes=40, n_true_genes=5).X + 8
DIED = np.array([1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 0])


def load(columns, **settings):
    return gp.load_study(X, pd.DataFrame(columns, X.index), **settings)


def survival(events, name="status", times=range(12), **settings):
    return load({"months": times, name: events}, time="months", event=name, **settings)


@given(
    words=st.sampled_from(
        [
            (1, 0),
            (1.0, 0.0),
            (True, False),
            ("TRUE", "FALSE"),
            ("dead", "alive"),
            ("1:DECEASED", "0:LIVING"),
            ("1:Recurred/Progressed", "0:DiseaseFree"),
            ("Yes", "No"),
            ("event", "censored"),
        ]
    ),
    spell=st.sampled_from([lambda it: it, str, lambda it: f" {str(it).upper()} "]),
)
def test_events_as_users_write_them(words, spell):
    study = survival([spell(words[1 - died]) for died in DIED])
    assert study.y.to_dict("list") == {"time": list(range(12)), "event": DIED.tolist()}


@pytest.mark.parametrize(
    ("events", "name", "case"),
    [
        (DIED + 1, "status", 2),
        (1 - DIED, "censored", 0),
        (np.where(DIED, "DOD", "NED"), "fate", "DOD"),
    ],
)
def test_doubtful_codes_are_refused_until_the_event_is_named(events, name, case):
    with pytest.raises(gp.InputError, match=r"[Ss]et `case` to the"):
        survival(events, name)
    assert survival(events, name, case=case).y["event"].tolist() == DIED.tolist()


def test_samples_without_an_outcome_are_left_out_by_name():
    study = survival(["NA", *DIED[1:]], times=[*range(11), ""])
    assert len(study.y) == 10 and "'C0S001', 'C0S012'" in " ".join(study.notes)


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda: survival(DIED + 1), "1/2 coding"),
        (lambda: survival(DIED, times=[""] * 12), "has a value in 'months'\\."),
        (lambda: survival(DIED, times=range(-1, 11)), "negative or missing for 'C0S001'"),
        (lambda: survival(DIED, times=[*range(11), ">60"]), ">60"),
        (lambda: survival([1] * 3 + [0] * 9), "too few events: 3 among 12"),
        (lambda: survival(DIED, covariates="months"), "cannot be a covariate"),
        (lambda: survival(DIED, label="status"), "`label` is no setting of a survival"),
        (lambda: load({"months": range(12)}, time="months"), "both `time` and `event`"),
        (lambda: load({"label": np.arange(12) + 20.5}), "set `outcome` to continuous"),
        (lambda: load({"label": DIED}, outcome="continuous"), "only two values"),
        (lambda: load({"label": list("abc") * 4}), "list them in `classes`"),
        (lambda: load({"label": list("abc") * 4}, classes=["a", "b"]), "for two, set `case`"),
        (lambda: load({"label": list("abc") * 4}, classes=list("abx")), "'x', which labels no"),
        (lambda: gp.Study(X, np.arange(12) % 3), "astype"),
    ],
)
def test_a_mistake_names_its_cause(read, message):
    with pytest.raises(gp.InputError, match=message):
        read()


def test_a_number_and_several_classes():
    ages = load({"age": np.arange(12) + 20}, label="age", outcome="continuous")
    assert ages.y.tolist() == list(range(20, 32)) and ages.case == "higher age"
    study = load({"label": ["A", "b", "B", "c", "d", "a"] * 2}, classes=["c", "a", "b"])
    assert study.outcome.counts == {"c": 2, "A": 4, "b": 4}
    assert len(load({"label": list("abcd") * 3}, outcome="multiclass").outcome.names) == 4


def test_an_outcome_in_the_matrix_is_no_gene():
    study = gp.load_study(X.assign(months=range(12), died=DIED), time="months", event="died")
    assert study.X.columns.equals(X.columns)


def test_a_shuffle_moves_each_patients_outcome_whole():
    y = pd.DataFrame({"time": np.arange(12) // 2, "event": np.arange(12) // 2 % 2})
    outcome = gp.Outcome.of(y, np.arange(12) // 2, strata=np.arange(12) // 6)
    values = outcome.permuted(np.random.default_rng(1)).values
    assert (values[::2] == values[1::2]).all() and (values != outcome.values).any()
    assert sorted(values[:6, 0]) == [0, 0, 1, 1, 2, 2] and (values[:, 0] % 2 == values[:, 1]).all()
