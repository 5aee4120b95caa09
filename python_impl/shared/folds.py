"""Cross-validation. A fold is a number for each training row."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from .columns import Code
from .features import Array
from .refusal import Refusal

FOLDS = 5
FOLD_COLUMN = {"fold": Code(0, 20, fault="out_of_range", optional=True)}


def shuffled_folds(train: pd.DataFrame) -> Array:
    """The file's own folds, or else those of a shuffled KFold, which Rumale draws alike."""
    if "fold" in train:
        return train["fold"].to_numpy().astype(int)
    if len(train) < FOLDS:
        raise Refusal.of("empty_cohort", f"{FOLDS} folds need as many training rows")
    folds = np.zeros(len(train), dtype=int)
    for number, (_, held_out) in enumerate(KFold(FOLDS, shuffle=True, random_state=0).split(folds), 1):
        folds[held_out] = number
    return folds


def stratified_folds(train: pd.DataFrame, classes: Array, repeats: int) -> list[Array]:
    """The file's own folds, or else: shuffle, group by class, deal in turn. The libraries' own differ."""
    if "fold" in train:
        return [shuffled_folds(train)]
    deals = np.zeros((repeats, len(train)), dtype=int)
    for seed, folds in enumerate(deals):
        order = np.random.RandomState(seed).permutation(len(train))
        folds[order[np.argsort(classes[order], kind="stable")]] = np.arange(len(train)) % FOLDS + 1
    return list(deals)


def out_of_fold(
    train: pd.DataFrame, folds: Array, predict: Callable[[pd.DataFrame, pd.DataFrame], Array]
) -> Array:
    """For every row, what `predict(other folds, its fold)` says of it."""
    numbers = np.unique(folds)
    if len(numbers) < 2:
        raise Refusal.of("empty_cohort", "cross-validation needs at least two folds", ["fold"])
    parts = []
    for number in numbers:
        try:
            parts.append(predict(train[folds != number], train[folds == number]))
        except Refusal as refusal:
            raise refusal.within(f"without fold {number}") from None
    return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def mean_over_folds(folds: Array, metric: Callable[[Array, Array], float], a: Array, b: Array) -> float:
    return float(np.mean([metric(a[folds == number], b[folds == number]) for number in np.unique(folds)]))
