"""What no golden can vouch for. ruby_fixture/test/pass_fail_test.rb holds Ruby to the same."""

import numpy as np
import pandas as pd
import pytest

from cases import generate
from helpers import ROOT
from python_impl import pass_fail
from python_impl.shared.refusal import Refusal

CASES = ROOT / "cases/pass_fail"


def load(name="students"):
    return pass_fail.load({"students": CASES / f"{name}.csv"})


def fit(train):
    return pass_fail.fit(train, reg_param=0.1, max_iter=1000)


def test_the_recorded_means_and_counts(command):
    tables = command.run("pass_fail", students=CASES / "students.csv")
    assert tables["scaler"]["mean"].round(4).tolist() == [69.1667, 5.5833]
    counts = tables["confusion"].set_index("rule")
    assert (counts["tp"] + counts["tn"]).to_dict() == {"p>=0.5": 4, "p>=0.8": 5, "always_pass": 4}
    assert set(counts["tp"] + counts["fn"]) == {4}
    assert set(counts.sum(axis=1)) == {6}


def test_statistics_are_the_training_rows_and_prediction_leaves_them():
    train, _, holdout = load()
    model = fit(train)
    together, _ = pass_fail.predict(model, holdout)
    alone, _ = pass_fail.predict(model, holdout[:1])
    assert model.scaler.mean == pytest.approx(train[pass_fail.FEATURES].mean().to_numpy())
    assert model.scaler.std == pytest.approx(train[pass_fail.FEATURES].std(ddof=1).to_numpy())
    assert alone[0] == pytest.approx(together[0])


def test_a_mixed_cohort_is_refused():
    train, _, holdout = load()
    with pytest.raises(ValueError, match="train rows only"):
        fit(pd.concat([train, holdout[:1]]))
    with pytest.raises(ValueError, match="validation rows only"):
        pass_fail.choose_threshold(fit(train), holdout)


@pytest.mark.parametrize("order", [1, -1])
def test_the_probability_is_of_passing_whichever_label_comes_first(order):
    train, _, holdout = load()
    p_pass, _ = pass_fail.predict(fit(train[::order]), holdout)
    assert p_pass[0] < 0.01 < 0.99 < p_pass[-1]


def test_a_probability_on_the_threshold_passes():
    assert pass_fail.decide(np.array([np.nextafter(0.8, 0), 0.8]), 0.8).tolist() == [False, True]


@pytest.mark.parametrize(("label", "locked"), [(0, "p>=0.8"), (1, "p>=0.5")])
def test_the_validation_cohort_alone_locks_the_threshold(command, label, locked):
    students = pd.read_csv(CASES / "students.csv")
    students.loc[len(students)] = ["v1", "validation", 72, 5.5, label]  # whose probability is 0.61
    tables = command.run("pass_fail", students=students)
    assert tables["threshold"].query("locked")["rule"].tolist() == [locked]
    counts = tables["confusion"].set_index("rule")
    assert counts.loc["locked"].tolist() == counts.loc[locked].tolist()
    assert tables["scaler"]["mean"].round(4).tolist() == [69.1667, 5.5833]


@pytest.mark.parametrize("constant", [0.0, 0.1, 1 / 3, 39.7])
def test_a_constant_is_refused_whatever_its_rounding_noise(constant):
    with pytest.raises(Refusal) as refusal:
        fit(load()[0].assign(practice_hours=constant))
    assert refusal.value.faults[0][:3] == ("constant_feature", None, "practice_hours")


def test_python_fits_the_input_on_which_rumale_overflows():
    train, _, _ = load("overflow")
    p_pass, p_error = pass_fail.predict(fit(train), train)
    assert ((p_pass >= 0.5) == train["passed"]).mean() > 0.97
    assert p_error.max() < 1e-6


@pytest.mark.ruby
def test_a_rough_rumale_fit_is_run_on_until_it_can_extrapolate(python, ruby):
    students = generate.students(100, 20, seed=347872)
    students.loc[:99, "practice_hours"] = (students["attendance"] / 7).round(2)
    exact, rumale = (side.run("pass_fail", students=students)["probabilities"] for side in (python, ruby))
    assert exact["p_error"].max() < 1e-6
    assert (exact["p_pass"] - rumale["p_pass"]).abs().max() < 1e-4
