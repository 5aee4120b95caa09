"""Whether a problem has one answer."""

from collections.abc import Sequence

import numpy as np

from ..shared.features import Array
from ..shared.refusal import Refusal

# The least of a feature's variance that must be its own: ten orders of magnitude above rounding noise.
OWN_VARIANCE = 1e-6


def dependent_columns(covariance: Array, own: float = OWN_VARIANCE) -> Array:
    """Of standardised columns, those that the earlier ones determine."""
    rest = covariance.copy()
    dependent = np.zeros(len(rest), dtype=bool)
    for j in range(len(rest)):
        dependent[j] = rest[j, j] <= own
        if not dependent[j]:
            rest -= np.outer(rest[j], rest[j] / rest[j, j])
    return dependent


def require_independent(
    covariance: Array, names: Sequence[str], message: str, own: float = OWN_VARIANCE
) -> None:
    dependent = [name for name, flag in zip(names, dependent_columns(covariance, own), strict=True) if flag]
    if dependent:
        raise Refusal.of("collinear_features", message, dependent)


def null_space(x: Array) -> Array:
    """Orthonormal columns that every row of x is at right angles to."""
    _, singular, directions = np.linalg.svd(np.linalg.qr(x, mode="r"))
    return np.asarray(directions[(singular > 1e-8).sum() :].T)
