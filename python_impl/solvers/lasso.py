"""The lasso on standardised features: mean squared error / 2 + alpha * sum(|weights|)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn import linear_model

from ..shared.features import Array
from ..shared.refusal import Refusal
from .linear import OWN_VARIANCE, require_independent

ITERATIONS = 20_000


@dataclass(frozen=True)
class Lasso:
    intercept: float
    weights: Array

    @classmethod
    def fit(cls, x: Array, y: Array, names: Sequence[str], alpha: float) -> "Lasso":
        intercept = float(y.mean())
        centred = y - intercept
        covariance, correlation = x.T @ x / len(x), centred @ x / len(x)
        kept = distinct_columns(covariance)
        rough = np.zeros(len(names))
        rough[kept] = descend(x[:, kept], centred, alpha)
        weights = refine(rough, covariance, correlation, names, alpha)
        pull = correlation - covariance @ weights
        require_optimal(weights[kept], pull[kept], alpha)
        require_unique(covariance, kept[abs(pull[kept]) >= alpha - 1e-8], names)
        return cls(intercept, weights)

    def predict(self, x: Array) -> Array:
        return np.asarray(x @ self.weights + self.intercept)


def distinct_columns(covariance: Array) -> Array:
    """Copies of one feature could share its weight in any proportion, so the first takes it all."""
    return np.flatnonzero(~np.tril(covariance**2 > 1 - OWN_VARIANCE, -1).any(axis=1))


def descend(x: Array, centred: Array, alpha: float) -> Array:
    estimator = linear_model.Lasso(
        alpha, fit_intercept=False, precompute=True, tol=1e-12, max_iter=ITERATIONS
    )
    with warnings.catch_warnings(action="ignore"):  # convergence is judged afterwards, as it is in Ruby
        return np.asarray(estimator.fit(x, centred).coef_)


def refine(rough: Array, covariance: Array, correlation: Array, names: Sequence[str], alpha: float) -> Array:
    """Descent finds which weights are not zero long before it finds their values. Those have a formula."""
    active = np.flatnonzero(abs(rough) > 1e-9)
    require_unique(covariance, active, names)
    weights = np.zeros(len(names))
    shrunk = correlation[active] - alpha * np.sign(rough[active])
    weights[active] = np.linalg.solve(covariance[np.ix_(active, active)], shrunk)
    return weights


def require_optimal(weights: Array, pull: Array, alpha: float) -> None:
    """At the optimum, one more step of soft thresholding moves nothing."""
    if not abs(pull - (weights + pull).clip(-alpha, alpha)).max() <= 1e-8:
        raise Refusal.of("not_converged", "the lasso did not reach its optimum; raise alpha")


def require_unique(covariance: Array, tied: Array, names: Sequence[str]) -> None:
    message = "ties with other features, so the lasso has no single optimum; add rows or raise alpha"
    require_independent(covariance[np.ix_(tied, tied)], [names[j] for j in tied], message)
