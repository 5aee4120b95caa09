"""Linear discriminant analysis on standardised features, with a pooled covariance divided by n."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from ..shared.features import Array, with_intercept
from .linear import require_independent

# The weights grow as this share shrinks, and their rounding error as its square.
OWN_VARIANCE = 1e-4


@dataclass(frozen=True)
class Discriminant:
    means: Array  # a row for each class
    weights: Array  # each class's log odds against the first; the intercept comes first

    @classmethod
    def fit(cls, x: Array, classes: Array, names: Sequence[str]) -> "Discriminant":
        with warnings.catch_warnings(action="ignore"):  # a class of one row is valid
            estimator = LinearDiscriminantAnalysis(solver="lsqr").fit(x, classes)
        message = "follows from the class and other features, so the covariance is nearly singular; remove it"
        require_independent(estimator.covariance_, names, message, OWN_VARIANCE)
        weights = np.column_stack([estimator.intercept_, estimator.coef_])
        if len(weights) == 1:  # of two classes, scikit-learn keeps only the difference
            weights = np.vstack([np.zeros_like(weights), weights])
        return cls(estimator.means_, weights - weights[0])

    def predict(self, x: Array) -> tuple[Array, Array]:
        """The likeliest class and its probability. Classes within 1e-9 tie, and the first wins."""
        p = softmax(with_intercept(x) @ self.weights.T, axis=1)
        best = p.max(axis=1)
        return (p >= best[:, None] - 1e-9).argmax(axis=1), best
