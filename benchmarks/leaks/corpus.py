"""What a pipeline of the corpus is given, and how it joins the corpus."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

NUMBERS = ["attendance", "hours", "commute"]  # `sleep` has gaps, and `school` is a word
Frame = pd.DataFrame
Array = Any


@dataclass
class Run:
    """One run. A pipeline returns a prediction for each row of `holdout`, and may fill `state`."""

    rows: Frame
    leak: bool
    state: dict[str, float] = field(default_factory=dict)

    @property
    def train(self) -> Frame:
        return self.rows[self.rows["cohort"] != "holdout"]

    @property
    def holdout(self) -> Frame:
        return self.rows[self.rows["cohort"] == "holdout"]

    @property
    def source(self) -> Frame:
        """Where statistics come from."""
        return self.rows if self.leak else self.train

    @property
    def judges(self) -> tuple[Frame, Frame]:
        """The rows that candidates are fitted on, and those on which one is chosen."""
        cut = 2 * len(self.train) // 3
        return self.train[:cut], self.holdout if self.leak else self.train[cut:]

    def classify(self, features: Callable[[Frame], Array], train: Frame | None = None) -> Array:
        train = self.train if train is None else train
        model = LogisticRegression().fit(np.asarray(features(train)), train["passed"])
        return model.predict_proba(np.asarray(features(self.holdout)))[:, 1]


@dataclass(frozen=True)
class Entry:
    kind: str
    pipeline: Callable[[Run], Array] | None  # None for Ruby
    declares: dict[str, Any]  # replaces keys of the suite's audit; None removes one


CORPUS: dict[str, Entry] = {}
AWKWARD = "Clean but awkward"


def entry(kind: str, **declares: Any) -> Callable[[Callable[[Run], Array]], None]:
    return lambda pipeline: CORPUS.update({pipeline.__name__: Entry(kind, pipeline, declares)})


def scaled(rows: Frame) -> Array:
    """By constants, so that it learns nothing."""
    return (rows[NUMBERS].to_numpy() - [65, 10, 40]) / [20, 6, 25]


def beside(rows: Frame, *columns: Array) -> Array:
    return np.column_stack([scaled(rows), *columns])
