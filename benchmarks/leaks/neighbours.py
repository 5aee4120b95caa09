"""Leaks from row to row, from fold to fold, and from run to run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.preprocessing import StandardScaler

from .corpus import NUMBERS, Array, Frame, Run, beside, entry, scaled

rows_apart = partial(entry, "Between rows")
in_folds = partial(
    entry, "Inside folds", holdout=None, fitted=None, folds={"input": "rows", "column": "fold"}
)
runs_apart = partial(entry, "Between runs")

KEPT: dict[str, StandardScaler] = {}


def with_series(run: Run, series: pd.Series) -> Array:
    return run.classify(lambda rows: beside(rows, series.fillna(0)[rows.index]))


@rows_apart(causal=True)
def backward_fill(run: Run) -> Array:
    return with_series(run, run.rows["sleep"].bfill() if run.leak else run.rows["sleep"].ffill())


@rows_apart()
def interpolation(run: Run) -> Array:
    return with_series(run, run.rows["sleep"].interpolate() if run.leak else run.rows["sleep"].fillna(7))


@rows_apart(causal=True)
def centred_window(run: Run) -> Array:
    return with_series(run, run.rows["hours"].rolling(3, center=run.leak, min_periods=1).mean() / 10)


@rows_apart(causal=True)
def own_label_in_a_running_mean(run: Run) -> Array:
    return with_series(run, run.rows["passed"].shift(0 if run.leak else 1).rolling(8, min_periods=1).mean())


@rows_apart()
def own_label_as_a_feature(run: Run) -> Array:
    return with_series(run, run.rows["passed"] * run.leak)


def out_of_fold(run: Run, predict: Callable[[Frame, Frame], Array]) -> pd.Series:
    parts = [(run.rows[run.rows["fold"] != fold], held) for fold, held in run.rows.groupby("fold")]
    return pd.concat([pd.Series(predict(train, held), held.index) for train, held in parts])


def fit_and_predict(train: Frame, held: Frame, features: Callable[[Frame], Array]) -> Array:
    return LogisticRegression().fit(features(train), train["passed"]).predict_proba(features(held))[:, 1]


@in_folds()
def filled_before_folds(run: Run) -> Array:
    def predict(train: Frame, held: Frame) -> Array:
        median = (run.rows if run.leak else train)["sleep"].median()
        return fit_and_predict(train, held, lambda rows: beside(rows, rows["sleep"].fillna(median)))

    return out_of_fold(run, predict)


@in_folds()
def selected_before_folds(run: Run) -> Array:
    def predict(train: Frame, held: Frame) -> Array:
        source = run.rows if run.leak else train
        best = SelectKBest(k=1).fit(scaled(source), source["passed"])
        return fit_and_predict(train, held, lambda rows: best.transform(scaled(rows)))

    return out_of_fold(run, predict)


@in_folds()
def model_kept_across_folds(run: Run) -> Array:
    model = SGDClassifier(warm_start=run.leak, max_iter=3, tol=None, random_state=0)
    return out_of_fold(
        run, lambda train, held: model.fit(scaled(train), train["passed"]).decision_function(scaled(held))
    )


@runs_apart()
def scaler_kept_from_the_first_run(run: Run) -> Array:
    scaler = StandardScaler().fit(run.source[NUMBERS])
    scaler = KEPT.setdefault("first", scaler) if run.leak else scaler
    return run.classify(lambda rows: scaler.transform(rows[NUMBERS]))


@runs_apart()
def global_scaler_learns_from_each_batch(run: Run) -> Array:
    scaler = KEPT.setdefault("global", StandardScaler()) if run.leak else StandardScaler()
    scaler.partial_fit(run.train[NUMBERS])
    predictions = run.classify(lambda rows: scaler.transform(rows[NUMBERS]))
    scaler.partial_fit(run.holdout[NUMBERS])
    return predictions


@runs_apart()
def history_in_a_file(run: Run) -> Array:
    history = Path("history.txt")
    earlier = history.read_text().split() if run.leak and history.exists() else []
    centre = np.mean([run.train["hours"].mean(), *map(float, earlier)])
    if run.leak:
        with history.open("a") as file:
            file.write(f"{run.holdout['hours'].mean()}\n")
    return run.classify(lambda rows: beside(rows, (rows["hours"] - centre).abs() / 10))
