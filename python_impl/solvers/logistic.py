"""Logistic regression as Rumale defines it: summed log loss, and a penalty on the intercept too."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from ..shared.features import INTERCEPT, Array, with_intercept
from ..shared.output import Table
from ..shared.refusal import Refusal

# The share of the loss that one more Newton step would remove. Sound fits stay under 1e-7.
UNFINISHED = 1e-5
WIDEST_ERROR_BAR = 5e-3


@dataclass(frozen=True)
class Logistic:
    estimator: LogisticRegression
    step: Array  # from the weights to the optimum, by Newton's estimate

    @classmethod
    def fit(cls, x: Array, y: Array, reg_param: float, max_iter: int = 1000) -> "Logistic":
        design = with_intercept(x)
        estimator = LogisticRegression(
            C=1 / reg_param, fit_intercept=False, solver="newton-cholesky", tol=1e-12, max_iter=max_iter
        )
        with warnings.catch_warnings(action="ignore"):  # convergence is judged below, as it is in Ruby
            estimator.fit(design, y.astype(int))
        return cls(estimator, step_to_optimum(design, y, estimator.coef_[0], reg_param))

    @property
    def weights(self) -> Array:
        """The intercept comes first."""
        return np.asarray(self.estimator.coef_[0])

    def predict(self, x: Array) -> tuple[Array, Array]:
        """The probability of class 1, and how far from it the optimum's can be."""
        design = with_intercept(x)
        p = self.estimator.predict_proba(design)[:, list(self.estimator.classes_).index(1)]
        margin = abs(design @ self.weights)
        slack = self.margin_error(design)
        error = abs(expit(slack - margin) - expit(-margin))
        if error.max() > WIDEST_ERROR_BAR:
            message = "the logistic fit is too rough for rows so unlike the training rows; raise reg_param"
            raise Refusal.of("not_converged", message)
        return p, error

    def margin_error(self, design: Array) -> Array:
        """Twice what the step would change, and a little for rows in which its parts cancel."""
        return np.asarray(2 * abs(design @ self.step) + 0.1 * abs(design) @ abs(self.step))

    def table(self, names: Sequence[str]) -> Table:
        errors = 2 * abs(self.step) + 0.1 * abs(self.step).max()
        return {"feature": [INTERCEPT, *names], "weight": self.weights, "weight_error": errors}


def step_to_optimum(design: Array, y: Array, weights: Array, reg_param: float) -> Array:
    """One Newton step. Refuses weights from which it would still gain much."""
    margin = design @ weights
    p = expit(margin)
    loss = (np.logaddexp(0, margin) - y * margin).sum() + 0.5 * reg_param * (weights @ weights)
    gradient = (p - y) @ design + reg_param * weights
    hessian = (design.T * (p * (1 - p))) @ design + reg_param * np.eye(len(weights))
    step = np.linalg.solve(hessian, gradient)
    if not 0.5 * (gradient @ step) <= UNFINISHED * max(1, loss):
        message = "the logistic fit stopped short of its optimum; look for outliers, or raise max_iter"
        raise Refusal.of("not_converged", message)
    return -step
