"""The twins had one author, so each solver is also held to an answer found another way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn import linear_model, metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from cases import generate
from python_impl import enem_math, exam_score
from python_impl.shared.folds import stratified_folds
from python_impl.shared.metrics import macro_f1, round_half_even
from python_impl.shared.refusal import Refusal
from python_impl.solvers import lasso, median_regression
from python_impl.solvers.discriminant import Discriminant
from python_impl.solvers.lasso import Lasso
from python_impl.solvers.median_regression import MedianRegression
from python_impl.solvers.posterior import Posterior, Prior


def whole_numbers(seed, rows=30):
    random = np.random.RandomState(seed)
    return stats.zscore(random.randint(3, size=(rows, 3))), random.randint(4, size=rows).astype(float)


@pytest.mark.parametrize("seed", range(12))
def test_median_regression_reaches_the_simplex_optimum_in_any_row_order(seed):
    x, y = whole_numbers(seed)
    simplex = linear_model.QuantileRegressor(alpha=0).fit(x, y).predict(x)
    fitted = MedianRegression.fit(x, y, "abc")
    assert fitted.objective == pytest.approx(abs(y - simplex).sum(), abs=1e-9)
    assert MedianRegression.fit(x[::-1], y[::-1], "abc").weights == pytest.approx(fitted.weights, abs=1e-9)
    if fitted.unique:
        assert fitted.predict(x) == pytest.approx(simplex, abs=1e-9)


def test_of_several_optima_the_centre_is_taken_and_said_to_be_one_of_several():
    x = np.array([[-1.0], [-1], [1], [1]])
    fitted = MedianRegression.fit(x, np.array([0.0, 1, 4, 7]), "a")
    assert not fitted.unique
    assert fitted.predict(x) == pytest.approx([0.5, 0.5, 5.5, 5.5])


def test_solvers_that_are_cut_short_say_so(monkeypatch):
    monkeypatch.setattr(median_regression, "ITERATIONS", 2)
    monkeypatch.setattr(lasso, "ITERATIONS", 1)
    with pytest.raises(Refusal) as median:
        exam_score.fit(exam_score.encode(generate.exam_students(100, seed=1)))
    x = stats.zscore(np.random.RandomState(0).normal(size=(50, 3)).cumsum(axis=1))
    with pytest.raises(Refusal) as shrunk:
        Lasso.fit(x, 5 * x[:, 2], "abc", alpha=0.1)
    assert {median.value.faults[0].code, shrunk.value.faults[0].code} == {"not_converged"}


def test_the_lasso_matches_least_angle_regression():
    x, y = whole_numbers(0)
    expected = linear_model.LassoLars(alpha=0.1).fit(x, y).coef_
    assert 0 < np.count_nonzero(expected) < 3
    assert Lasso.fit(x, y, "abc", alpha=0.1).weights == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("count", [2, 4])
def test_the_discriminant_predicts_as_scikit_learn_does(count):
    x, y = whole_numbers(1, rows=60)
    classes = y.astype(int) % count
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(x, classes).predict_proba(x)
    predicted, probability = Discriminant.fit(x, classes, "abc").predict(x)
    assert predicted.tolist() == expected.argmax(axis=1).tolist()
    assert probability == pytest.approx(expected.max(axis=1))


def test_the_posterior_matches_integration_over_the_scores_joint_density():
    x, y = np.array([[-1.0], [0], [0.5], [2], [1]]), np.array([40.0, 55, 52, 71, 66])
    prior = Prior(np.array([50.0, 0]), np.array([20.0, 10]), 10)
    posterior = Posterior.fit(x, y, prior)
    _, lower, upper = posterior.predict(np.array([[3.0]]))[0]
    design = np.column_stack([np.ones(6), [*x[:, 0], 3]])

    def integrands(sigma):
        joint = (design * prior.sd**2) @ design.T + sigma**2 * np.eye(6)
        gain = np.linalg.solve(joint[:5, :5], joint[5, :5])
        forecast = stats.norm.cdf(
            [lower, upper], 50 + gain @ (y - 50), np.sqrt(joint[5, 5] - gain @ joint[5, :5])
        )
        density = stats.multivariate_normal.pdf(y, [50] * 5, joint[:5, :5]) * stats.halfnorm.pdf(
            sigma, scale=10
        )
        return density * np.array([1, sigma, *forecast])

    total, *sums = integrate.quad_vec(integrands, 0.3, 100, epsabs=0, epsrel=1e-10)[0]
    assert np.array(sums) / total == pytest.approx([posterior.summary()[0][-1], 0.03, 0.97], abs=1e-8)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    actual, predicted = np.array(pairs).T
    assert macro_f1(actual, predicted) == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))


def test_noise_does_not_decide_a_half():
    assert round_half_even(np.array([66.5 + 1e-12, 67.5 - 1e-12, 66.50001])).tolist() == [66, 68, 67]


def test_stratified_folds_share_out_every_class_evenly():
    fleet = generate.robots(203, seed=1)
    classes = np.unique(fleet["strategy_label"], return_inverse=True)[1]
    deals = stratified_folds(fleet, classes, repeats=3)
    assert len({tuple(folds) for folds in deals}) == 3
    for folds in deals:
        assert all(np.ptp(np.bincount(folds[classes == each])[1:]) <= 1 for each in range(4))


@pytest.mark.parametrize(("absence", "scored"), [("rule", [1, 0, 0]), ("classifier", [1, 1, 0])])
def test_the_absent_get_no_score_and_a_gap_is_not_imputed(command, absence, scored):
    train = generate.enem_math_files()["train"]
    present, second_day, absent = (
        train[(train["TP_PRESENCA_CN"] == first) & (train["TP_PRESENCA_LC"] == second)].index[0]
        for first, second in ((1, 1), (0, 1), (0, 0))
    )
    test = train.loc[[present, second_day, absent]]
    tables = command.run("enem_math", "-p", f"absence={absence}", train=train, test=test)
    assert tables["predictions"][enem_math.LABEL].notna().tolist() == scored
    assert "NU_NOTA_CN" not in tables["coefficients"].query("model == 'second_day'")["feature"].tolist()


def test_the_robot_submission_opens_with_four_facts(command):
    train, test = generate.robots(101, seed=1, measures=4), generate.robots(3, seed=2, measures=4)
    train.loc[0, "avg_speed_mps"] = 7.123456789012345
    rows = command.run("robot_strategy", train=train, test=test)["submission"]
    facts = ["4", "7.123456789012345", train["arena_type"].mode()[0], str(train["items_collected"].max())]
    assert rows["answer"][:4].tolist() == facts
    assert rows["robot_id"].tolist() == ["GLOBAL"] * 4 + test["robot_id"].tolist()
    assert rows["subtaskID"].tolist() == [1, 2, 3, 4, 5, 5, 5]
