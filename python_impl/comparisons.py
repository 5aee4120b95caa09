"""Other models on each pipeline's own folds. Python only, slow, and never run under the harness."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, QuantileRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from . import enem_math, exam_score, robot_strategy
from .shared.columns import Choice
from .shared.features import Array, learn_levels, matrix
from .shared.folds import mean_over_folds, out_of_fold, shuffled_folds, stratified_folds
from .shared.loader import Inputs
from .shared.metrics import macro_f1, mean_absolute_error
from .shared.output import Table, from_rows


def compare_exam_score(inputs: Inputs) -> Table:
    train, _ = exam_score.load(inputs)
    words = [j for j, kind in enumerate(exam_score.FEATURES.values()) if isinstance(kind, Choice)]
    fill = SimpleImputer(strategy="median")
    one_hot = make_column_transformer(  # a gap is a level of its own
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), words), remainder=fill
    )
    models = {
        "constant median": DummyRegressor(strategy="median"),
        "boosting": make_pipeline(fill, HistGradientBoostingRegressor(random_state=0)),
        "least squares": make_pipeline(fill, LinearRegression()),
        "least squares, one-hot": make_pipeline(one_hot, LinearRegression()),
        "median regression, one-hot": make_pipeline(one_hot, QuantileRegressor(alpha=0, solver="highs-ipm")),
    }

    def predict(model: Any, others: pd.DataFrame, held: pd.DataFrame) -> Array:
        fitted = clone(model).fit(matrix(others, exam_score.NAMES), others[exam_score.LABEL])
        return np.asarray(fitted.predict(matrix(held, exam_score.NAMES)))

    folds, actual = shuffled_folds(train), train[exam_score.LABEL].to_numpy()
    rows = [
        [name, *exam_score.fold_errors(folds, actual, out_of_fold(train, folds, partial(predict, model)))]
        for name, model in models.items()
    ]
    rows.append(["median regression (shipped)", *exam_score.evaluate(train)["scores"]["value"]])
    return from_rows(["model", "mae", "mae_rounded"], rows)


def compare_enem_math(inputs: Inputs, alpha: float) -> Table:
    """Stage two alone, on those who sat every test."""
    train, _ = enem_math.load(inputs)
    tests, label = enem_math.BOTH_DAYS, enem_math.LABEL
    sat = enem_math.has_scores(train, [*tests, label])
    train, folds = train[sat], shuffled_folds(train)[sat]

    def predict(model: Any, others: pd.DataFrame, held: pd.DataFrame) -> Array:
        fitted = clone(model).fit(enem_math.encode(others, tests), others[label])
        return np.asarray(fitted.predict(enem_math.encode(held, tests)))

    def shipped(others: pd.DataFrame, held: pd.DataFrame) -> Array:
        return enem_math.predict(enem_math.fit(others, "rule", alpha), held)[:, 2]

    models: dict[str, Callable[[pd.DataFrame, pd.DataFrame], Array]] = {
        "constant mean": partial(predict, DummyRegressor()),
        "boosting": partial(predict, HistGradientBoostingRegressor(random_state=0)),
        "lasso (shipped)": shipped,
    }
    actual = train[label].to_numpy()
    errors = [mean_absolute_error(actual, out_of_fold(train, folds, model)) for model in models.values()]
    return {"model": list(models), "mae": errors}


def compare_robot_strategy(inputs: Inputs) -> Table:
    train, _ = robot_strategy.load(inputs)
    strategies, actual = robot_strategy.number_classes(train)
    models = {
        "commonest strategy": DummyClassifier(),
        "random forest": RandomForestClassifier(500, random_state=0, n_jobs=-1),
        "boosting": HistGradientBoostingClassifier(random_state=0),
        "logistic regression": LogisticRegression(max_iter=1000),
        "linear SVM": SVC(kernel="linear"),
        "RBF SVM": SVC(),
    }

    def predict(model: Any, others: pd.DataFrame, held: pd.DataFrame) -> Array:
        levels = learn_levels(others, robot_strategy.CATEGORIES)
        fitted = make_pipeline(StandardScaler(), clone(model))
        fitted.fit(robot_strategy.encode(others, levels), others[robot_strategy.LABEL].to_numpy())
        return np.asarray(np.searchsorted(strategies, fitted.predict(robot_strategy.encode(held, levels))))

    def score(model: Any, folds: Array) -> float:
        return mean_over_folds(folds, macro_f1, actual, out_of_fold(train, folds, partial(predict, model)))

    deals = stratified_folds(train, actual, robot_strategy.REPEATS)
    rows = [[name, np.mean([score(model, folds) for folds in deals])] for name, model in models.items()]
    rows.append(["linear discriminant (shipped)", *robot_strategy.evaluate(train)["scores"]["value"]])
    return from_rows(["model", "macro_f1"], rows)


COMPARISONS: dict[str, Callable[..., Table]] = {
    "exam_score": compare_exam_score,
    "enem_math": compare_enem_math,
    "robot_strategy": compare_robot_strategy,
}
