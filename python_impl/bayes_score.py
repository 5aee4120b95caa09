"""A forecast of the writing score with a 94% interval, from an exact Bayesian linear regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .shared.columns import Category, Number
from .shared.features import INTERCEPT, Array, Levels, Scaler, learn_levels, matrix, one_hot, one_hot_names
from .shared.loader import Inputs, load_split
from .shared.metrics import mean_absolute_error
from .shared.output import Table, Tables, from_rows
from .solvers.posterior import Posterior, Prior

INPUTS = ["train", "test"]
PARAMS: dict[str, object] = {}
TABLES = ["scaler", "posterior", "curve", "predictions", "scores"]

LABEL = "writing score"
SCORES = ["math score", "reading score"]
CATEGORIES = ["gender", "race/ethnicity", "parental level of education", "lunch", "test preparation course"]
COLUMNS = {**dict.fromkeys(CATEGORIES, Category()), **dict.fromkeys([*SCORES, LABEL], Number(0, 100))}
CURVE_POINTS = 50


@dataclass(frozen=True)
class Model:
    scaler: Scaler
    levels: Levels
    posterior: Posterior


def load(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    return load_split(inputs, COLUMNS, LABEL, test_label=True)


def encode(students: pd.DataFrame, scaler: Scaler, levels: Levels) -> Array:
    return np.hstack([scaler.transform_near(matrix(students, SCORES)), one_hot(students, levels)])


def prior(features: int) -> Prior:
    return Prior(mean=np.array([50.0] + [0.0] * features), sd=np.array([20.0] + [10.0] * features), sigma=10)


def fit(train: pd.DataFrame) -> Model:
    scaler = Scaler.fit(matrix(train, SCORES), SCORES, ddof=0)
    levels = learn_levels(train, CATEGORIES)
    x = encode(train, scaler, levels)
    return Model(scaler, levels, Posterior.fit(x, train[LABEL].to_numpy(), prior(x.shape[1])))


def predict(model: Model, students: pd.DataFrame) -> Array:
    return model.posterior.predict(encode(students, model.scaler, model.levels))


def interval_table(forecast: Array) -> Table:
    return dict(zip(["mean", "lower", "upper"], forecast.T, strict=True))


def curve(model: Model, train: pd.DataFrame) -> Table:
    """The forecast across the training range of maths scores, with every other feature at its median."""
    maths = np.linspace(train["math score"].min(), train["math score"].max(), CURVE_POINTS)
    x = np.tile(np.median(encode(train, model.scaler, model.levels), axis=0), (CURVE_POINTS, 1))
    x[:, 0] = (maths - model.scaler.mean[0]) / model.scaler.std[0]
    points = range(1, CURVE_POINTS + 1)
    return {"point": points, "math_score": maths, **interval_table(model.posterior.predict(x))}


def evaluate(test: pd.DataFrame, forecast: Array) -> Table:
    """Over the test rows whose writing score is known. Without any, the table is empty."""
    rows = []
    if LABEL in test and (known := test[LABEL].notna().to_numpy()).any():
        actual, (mean, lower, upper) = test[LABEL].to_numpy()[known], forecast[known].T
        inside = ((lower <= actual) & (actual <= upper)).sum()
        rows.append([len(actual), inside, mean_absolute_error(actual, mean), (upper - lower).mean()])
    return from_rows(["students", "inside", "mae", "mean_width"], rows)


def run(inputs: Inputs) -> Tables:
    train, test = load(inputs)
    model = fit(train)
    forecast = predict(model, test)
    mean, sd = model.posterior.summary()
    parameters = [INTERCEPT, *SCORES, *one_hot_names(model.levels), "sigma"]
    return {
        "scaler": model.scaler.table(),
        "posterior": {"parameter": parameters, "mean": mean, "sd": sd},
        "curve": curve(model, train),
        "predictions": {"id": range(1, len(test) + 1), **interval_table(forecast)},
        "scores": evaluate(test, forecast),
    }
