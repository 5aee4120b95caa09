"""Scores. Classes are numbered from 0."""

import numpy as np

from .features import Array


def confusion_matrix(actual: Array, predicted: Array, classes: int) -> Array:
    """Actual classes down, predicted classes across."""
    pairs = actual.astype(int) * classes + predicted.astype(int)
    return np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)


def binary_counts(actual: Array, predicted: Array) -> list[int]:
    """tp, fp, tn, fn."""
    (tn, fp), (fn, tp) = confusion_matrix(actual, predicted, 2).tolist()
    return [tp, fp, tn, fn]


def macro_f1(actual: Array, predicted: Array) -> float:
    """Over the classes that occur on either side."""
    counts = confusion_matrix(actual, predicted, int(max(actual.max(), predicted.max())) + 1)
    totals = counts.sum(axis=0) + counts.sum(axis=1)
    return float((2 * counts.diagonal()[totals > 0] / totals[totals > 0]).mean())


def mean_absolute_error(actual: Array, predicted: Array) -> float:
    """Over the rows that have both; NaN if none has."""
    errors = abs(actual - predicted)
    known = errors[~np.isnan(errors)]
    return float(known.mean()) if len(known) else np.nan


def round_half_even(values: Array) -> Array:
    """Predictions land exactly on .5, so noise is removed before it can decide."""
    return np.asarray(np.rint(np.rint(values * 1e6) / 1e6))
