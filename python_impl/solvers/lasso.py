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
        covariance = x.T @ x / len(x)
        kept = distinct_columns(covariance)
        estimator = linear_model.Lasso(
            alpha=alpha, fit_intercept=False, precompute=True, tol=1e-15, max_iter=ITERATIONS
        )
        weights = np.zeros(len(names))
        with warnings.catch_warnings(action="ignore"):  # convergence is judged below, as it is in Ruby
            weights[kept] = estimator.fit(x[:, kept], centred).coef_
        pull = (centred - x @ weights) @ x / len(x)
        require_optimal(weights[kept], pull[kept], alpha)
        tied = kept[abs(pull[kept]) >= alpha * (1 - 1e-6)]
        message = "ties with other features, so the lasso has several optima; add rows or raise alpha"
        require_independent(covariance[np.ix_(tied, tied)], [names[j] for j in tied], message)
        return cls(intercept, weights)

    def predict(self, x: Array) -> Array:
        return np.asarray(x @ self.weights + self.intercept)


def distinct_columns(covariance: Array) -> Array:
    """Copies of one feature could share its weight in any proportion, so the first takes it all."""
    return np.flatnonzero(~np.tril(covariance**2 > 1 - OWN_VARIANCE, -1).any(axis=1))


def require_optimal(weights: Array, pull: Array, alpha: float) -> None:
    """At the optimum, one more step of soft thresholding moves nothing."""
    if not abs(pull - (weights + pull).clip(-alpha, alpha)).max() <= 1e-8:
        raise Refusal.of("not_converged", "the lasso did not reach its optimum; raise alpha")
