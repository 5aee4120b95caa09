"""The bayes_score model in PyMC. Each figure comes with four Monte Carlo standard errors as its error bar."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import arviz as az
import numpy as np
import pymc as pm

from python_impl import bayes_score
from python_impl.shared.features import INTERCEPT, Array, Scaler, learn_levels, matrix, one_hot_names
from python_impl.shared.output import write_table

WEIGHT_SD = float(os.environ.get("WEIGHT_SD", 10))  # anything but 10 is the wrong prior

Statistic = Callable[[Array], tuple[float, float]]  # its value and standard error


def mean(draws: Array) -> tuple[float, float]:
    return draws.mean(), az.mcse(draws).item()


def sd(draws: Array) -> tuple[float, float]:
    variance, error = mean((draws - draws.mean()) ** 2)
    return variance**0.5, error / (2 * variance**0.5)


def quantile(level: float) -> Statistic:
    return lambda draws: (np.quantile(draws, level), az.mcse(draws, method="quantile", prob=level).item())


def estimate(name: str, draws: Array, statistic: Statistic) -> dict[str, Array]:
    """One statistic of each quantity. The draws are indexed by chain, draw and quantity."""
    values, errors = np.array([statistic(each) for each in np.moveaxis(draws, -1, 0)]).T
    return {name: values, f"{name}_error": 4 * errors}


train, test = bayes_score.load({"train": sys.argv[1], "test": sys.argv[2]})
scaler = Scaler.fit(matrix(train, bayes_score.SCORES), bayes_score.SCORES, ddof=0)
levels = learn_levels(train, bayes_score.CATEGORIES)
x, x_test = (bayes_score.encode(students, scaler, levels) for students in (train, test))

with pm.Model():
    intercept = pm.Normal("intercept", 50, 20, shape=1)
    weights = pm.Normal("weights", 0, WEIGHT_SD, shape=x.shape[1])
    sigma = pm.HalfNormal("sigma", 10, shape=1)
    pm.Normal("score", intercept + x @ weights, sigma, observed=train[bayes_score.LABEL].to_numpy())
    trace = pm.sample(2000, chains=2, cores=1, random_seed=0, progressbar=False)

draws = {name: trace.posterior[name].to_numpy() for name in ("intercept", "weights", "sigma")}
parameters = np.concatenate(list(draws.values()), axis=-1)
expected = draws["intercept"] + draws["weights"] @ x_test.T
scores = np.random.default_rng(0).normal(expected, draws["sigma"])

names = [INTERCEPT, *bayes_score.SCORES, *one_hot_names(levels), "sigma"]
posterior = {"parameter": names, **estimate("mean", parameters, mean), **estimate("sd", parameters, sd)}
predictions = {
    "id": range(1, len(test) + 1),
    **estimate("mean", expected, mean),
    **estimate("lower", scores, quantile(0.03)),
    **estimate("upper", scores, quantile(0.97)),
}
write_table(Path(sys.argv[3], "posterior.csv"), posterior)
write_table(Path(sys.argv[3], "predictions.csv"), predictions)
