"""The bayes_score model in PyMC. Each figure comes with four Monte Carlo standard errors as its error bar."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import arviz as az
import numpy as np
import pymc as pm

from python_impl import bayes_score
from python_impl.shared.features import INTERCEPT, Array, Scaler, learn_levels, matrix, one_hot_names
from python_impl.shared.output import write_table

WEIGHT_SD = float(os.environ.get("WEIGHT_SD", 10))  # anything but 10 is the wrong prior


def estimate(name: str, draws: Array, method: str, prob: float | None = None) -> dict[str, list[float]]:
    """One statistic of each quantity. The draws are indexed by chain, draw and quantity."""
    statistic = {"mean": np.mean, "sd": np.std, "quantile": lambda each: np.quantile(each, prob)}[method]
    quantities = np.moveaxis(draws, -1, 0)
    errors = [4 * az.mcse(each, method=method, prob=prob).item() for each in quantities]
    return {name: [statistic(each).item() for each in quantities], f"{name}_error": errors}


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
posterior = {"parameter": names, **estimate("mean", parameters, "mean"), **estimate("sd", parameters, "sd")}
predictions = {
    "id": range(1, len(test) + 1),
    **estimate("mean", expected, "mean"),
    **estimate("lower", scores, "quantile", 0.03),
    **estimate("upper", scores, "quantile", 0.97),
}
write_table(Path(sys.argv[3], "posterior.csv"), posterior)
write_table(Path(sys.argv[3], "predictions.csv"), predictions)
