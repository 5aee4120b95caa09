"""Four facts about a fleet of robots, and then each robot's strategy, by linear discriminant analysis."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .shared.columns import Category, Identifier, Number
from .shared.features import INTERCEPT, Array, Levels, Scaler, learn_levels, matrix, one_hot, one_hot_names
from .shared.folds import FOLD_COLUMN, mean_over_folds, out_of_fold, stratified_folds
from .shared.loader import Inputs, load_split
from .shared.metrics import confusion_matrix, macro_f1
from .shared.output import Table, Tables, from_rows, number_text
from .shared.refusal import Refusal
from .solvers.discriminant import Discriminant

INPUTS = ["train", "test"]
PARAMS: dict[str, object] = {}
TABLES = [
    "scaler",
    "profiles",
    "coefficients",
    "predictions",
    "submission",
    "out_of_fold",
    "confusion",
    "scores",
]

ID, LABEL = "robot_id", "strategy_label"
CATEGORIES = ["arena_type", "weather"]
MEASURE = Number(-1e15, 1e15)
REPEATS = 3
COLUMNS = {
    ID: Identifier(),
    **dict.fromkeys([*CATEGORIES, LABEL], Category()),
    "avg_speed_mps": MEASURE,
    "items_collected": MEASURE,
    **FOLD_COLUMN,
}


@dataclass(frozen=True)
class Model:
    levels: Levels
    strategies: Array
    scaler: Scaler
    discriminant: Discriminant


def load(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    return load_split(inputs, COLUMNS, LABEL, others=MEASURE)


def measures(robots: pd.DataFrame) -> list[str]:
    return sorted(set(robots.columns) - {ID, LABEL, *CATEGORIES, *FOLD_COLUMN})


def encode(robots: pd.DataFrame, levels: Levels) -> Array:
    return np.hstack([matrix(robots, measures(robots)), one_hot(robots, levels)])


def number_classes(train: pd.DataFrame) -> tuple[Array, Array]:
    """The strategies in order, and each row's place among them."""
    classes, strategies = pd.factorize(train[LABEL].to_numpy(), sort=True)
    return np.asarray(strategies), classes


def fit(train: pd.DataFrame) -> Model:
    strategies, classes = number_classes(train)
    if len(strategies) < 2:
        raise Refusal.of("single_class", "training needs at least two strategies", [LABEL])
    if len(strategies) == len(train):
        raise Refusal.of("empty_cohort", "training needs more rows than strategies", [LABEL])
    levels = learn_levels(train, CATEGORIES)
    x, names = encode(train, levels), [*measures(train), *one_hot_names(levels)]
    scaler = Scaler.fit(x, names, ddof=0)
    return Model(levels, strategies, scaler, Discriminant.fit(scaler.transform(x), classes, names))


def predict(model: Model, robots: pd.DataFrame) -> Array:
    """For each robot: its likeliest strategy, and the probability of that."""
    classes, probability = model.discriminant.predict(model.scaler.transform(encode(robots, model.levels)))
    return np.column_stack([model.strategies[classes], probability])


def prediction_table(robots: pd.DataFrame, predicted: Array) -> Table:
    return {ID: robots[ID], "strategy": predicted[:, 0], "probability": predicted[:, 1]}


def submission(train: pd.DataFrame, test: pd.DataFrame, strategies: Array) -> Table:
    arenas = Counter(train["arena_type"].tolist())
    facts = [
        str(len(arenas)),
        number_text(train["avg_speed_mps"].max()),
        min(arenas, key=lambda arena: (-arenas[arena], arena)),
        number_text(train["items_collected"].max()),
    ]
    return {
        ID: ["GLOBAL"] * 4 + test[ID].tolist(),
        "subtaskID": [1, 2, 3, 4] + [5] * len(test),
        "answer": [*facts, *strategies],
    }


def grid_table(names: Sequence[str], down: Array, across: Sequence[str], values: Array) -> Table:
    rows = [(a, b, values[i, j]) for i, a in enumerate(down) for j, b in enumerate(across)]
    return from_rows(names, rows)


def evaluate(train: pd.DataFrame) -> Tables:
    """The score is the mean over every repeat. The other two tables show the first."""
    strategies, actual = number_classes(train)
    deals = stratified_folds(train, actual, REPEATS)
    repeats = [out_of_fold(train, folds, lambda others, held: predict(fit(others), held)) for folds in deals]
    classes = [np.searchsorted(strategies, predicted[:, 0]) for predicted in repeats]
    scores = [
        mean_over_folds(folds, macro_f1, actual, each) for folds, each in zip(deals, classes, strict=True)
    ]
    counts = confusion_matrix(actual, classes[0], len(strategies))
    return {
        "out_of_fold": {**prediction_table(train, repeats[0]), "fold": deals[0]},
        "confusion": grid_table(["actual", "predicted", "robots"], strategies, list(strategies), counts),
        "scores": {"metric": ["macro_f1"], "value": [np.mean(scores)]},
    }


def run(inputs: Inputs) -> Tables:
    train, test = load(inputs)
    model = fit(train)
    predicted = predict(model, test)
    names, means, weights = model.scaler.names, model.discriminant.means, model.discriminant.weights
    return {
        "scaler": model.scaler.table(),
        "profiles": grid_table(["strategy", "feature", "deviations"], model.strategies, names, means),
        "coefficients": grid_table(
            ["strategy", "feature", "weight"], model.strategies, [INTERCEPT, *names], weights
        ),
        "predictions": prediction_table(test, predicted),
        "submission": submission(train, test, predicted[:, 0]),
        **evaluate(train),
    }
