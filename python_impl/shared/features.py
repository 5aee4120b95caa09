"""Encoding and scaling. Whatever is learnt here is learnt from the rows passed in, and then fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .output import Table
from .refusal import Refusal

Array = NDArray[Any]
Levels = Mapping[str, Sequence[Any]]

INTERCEPT = "(Intercept)"
REACH = 1000


def matrix(rows: pd.DataFrame, names: Sequence[str]) -> Array:
    return np.column_stack([rows[name].to_numpy() for name in names])


def with_intercept(x: Array) -> Array:
    return np.column_stack([np.ones(len(x)), x])


def constant_columns(x: Array) -> Array:
    """Judged by the range, which is exact. The deviation of twelve times 0.1 is not zero."""
    low, high = x.min(axis=0), x.max(axis=0)
    return np.asarray(high - low <= 1e-6 * np.maximum(abs(low), abs(high)) + 1e-100)


def learn_levels(rows: pd.DataFrame, names: Sequence[str]) -> Levels:
    """Each column's sorted levels, less the first, which the intercept stands for."""
    return {name: sorted(rows[name].unique())[1:] for name in names}


def one_hot_names(levels: Levels) -> list[str]:
    return [f"{name}={level}" for name in levels for level in levels[name]]


def one_hot(rows: pd.DataFrame, levels: Levels) -> Array:
    """A gap, or a level that is not listed, is all zeros."""
    blocks = [rows[name].to_numpy()[:, None] == np.array(levels[name], dtype=object) for name in levels]
    return np.hstack(blocks, dtype=float)


@dataclass(frozen=True)
class Scaler:
    names: Sequence[str]
    mean: Array
    std: Array

    @classmethod
    def fit(cls, x: Array, names: Sequence[str], ddof: int) -> "Scaler":
        constant = [name for name, flat in zip(names, constant_columns(x), strict=True) if flat]
        if constant:
            raise Refusal.of("constant_feature", "is the same in every training row", constant)
        return cls(names, x.mean(axis=0), x.std(axis=0, ddof=ddof))

    def transform(self, x: Array) -> Array:
        return np.asarray((x - self.mean) / self.std)

    def transform_near(self, x: Array) -> Array:
        """For a regression, in which a row far enough away multiplies rounding error into its answer."""
        z = self.transform(x)
        if far := [name for name, column in zip(self.names, z.T, strict=True) if (abs(column) > REACH).any()]:
            raise Refusal.of(
                "out_of_range", f"has a value over {REACH} deviations from the training mean", far
            )
        return z

    def table(self) -> Table:
        return {"feature": self.names, "mean": self.mean, "std": self.std}
