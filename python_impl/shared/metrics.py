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
