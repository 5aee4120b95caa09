"""The ENEM maths score in two stages: who has none, and then the score of the rest.

A missing score means absent or eliminated. It is never imputed, and never zero.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .shared.columns import Choice, Code, Identifier, Number
from .shared.features import INTERCEPT, Array, Scaler, constant_columns, matrix, one_hot, one_hot_names
from .shared.folds import FOLD_COLUMN, out_of_fold, shuffled_folds
from .shared.loader import Inputs, load_split
from .shared.metrics import mean_absolute_error
from .shared.output import Table, Tables, from_rows
from .shared.refusal import Refusal
from .solvers.lasso import Lasso
from .solvers.logistic import Logistic

INPUTS = ["train", "test"]
PARAMS = {"absence": ["rule", "classifier"], "alpha": 0.5}
TABLES = ["absence", "scaler", "coefficients", "predictions", "out_of_fold", "scores"]

ID, LABEL = "NU_INSCRICAO", "NU_NOTA_MT"
TESTS = ["NU_NOTA_CN", "NU_NOTA_CH", "NU_NOTA_LC"]
COMPETENCES = [f"NU_NOTA_COMP{number}" for number in range(1, 6)]
BOTH_DAYS = [*TESTS, *COMPETENCES, "NU_NOTA_REDACAO"]
SECOND_DAY = BOTH_DAYS[2:]
INCOMES = list("ABCDEFGHIJKLM")
BACKGROUND = {"Q027": INCOMES, "TP_ENSINO": range(1, 4), "TP_DEPENDENCIA_ADM_ESC": range(1, 5)}
PRESENCE = {f"TP_PRESENCA_{test}": [0, 2] for test in ("CN", "CH", "LC")}  # absent, eliminated
SIGNS = [*(f"{test} missing" for test in TESTS), *one_hot_names(PRESENCE)]
COLUMNS = {
    ID: Identifier(),
    **{name: Number(0, 200 if name in COMPETENCES else 1000, nullable=True) for name in [*BOTH_DAYS, LABEL]},
    "Q027": Choice(INCOMES, nullable=True),
    "TP_ENSINO": Code(1, 3, nullable=True),
    "TP_DEPENDENCIA_ADM_ESC": Code(1, 4, nullable=True),
    **dict.fromkeys(PRESENCE, Code(0, 2)),
    **FOLD_COLUMN,
}


@dataclass(frozen=True)
class Scorer:
    tests: list[str]
    varying: Array  # the encoded columns that the lasso uses
    scaler: Scaler
    lasso: Lasso


@dataclass(frozen=True)
class Model:
    classifier: Logistic | None  # without one, the rule decides
    scorers: dict[str, Scorer]


def load(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    return load_split(inputs, COLUMNS, LABEL)


def signs_of_absence(people: pd.DataFrame) -> Array:
    return np.hstack([np.isnan(matrix(people, TESTS)), one_hot(people, PRESENCE)])


def encode(people: pd.DataFrame, tests: list[str]) -> Array:
    return np.hstack([matrix(people, tests), one_hot(people, BACKGROUND)])


def has_scores(people: pd.DataFrame, tests: list[str]) -> Array:
    return np.asarray(~np.isnan(matrix(people, tests)).any(axis=1))


def fit_classifier(train: pd.DataFrame) -> Logistic:
    absent = train[LABEL].isna().to_numpy().astype(float)
    if not absent.any():
        raise Refusal.of("single_class", "the classifier needs someone without a maths score", [LABEL])
    return Logistic.fit(signs_of_absence(train), absent, reg_param=1.0)


def fit_scorer(sat: pd.DataFrame, tests: list[str], alpha: float) -> Scorer:
    x, names = encode(sat, tests), [*tests, *one_hot_names(BACKGROUND)]
    varying = np.flatnonzero(~constant_columns(x))
    if not len(varying):
        raise Refusal.of("constant_feature", "no feature varies among those who sat every test")
    x, names = x[:, varying], [names[j] for j in varying]
    scaler = Scaler.fit(x, names, ddof=0)
    return Scorer(tests, varying, scaler, Lasso.fit(scaler.transform(x), sat[LABEL].to_numpy(), names, alpha))


def fit(train: pd.DataFrame, absence: str, alpha: float) -> Model:
    sat = train[has_scores(train, [*BOTH_DAYS, LABEL])]
    if sat.empty:
        raise Refusal.of("empty_cohort", "no training row has every score")
    scorers = {"both_days": fit_scorer(sat, BOTH_DAYS, alpha)}
    if absence == "rule":
        return Model(None, scorers)
    # The classifier can call someone present who missed the first day, and that is not to be imputed.
    return Model(fit_classifier(train), scorers | {"second_day": fit_scorer(sat, SECOND_DAY, alpha)})


def predict(model: Model, people: pd.DataFrame) -> Array:
    """For each person: the probability of having no maths score, its error bar, and the score or NaN."""
    if model.classifier:
        p_absent, p_error = model.classifier.predict(signs_of_absence(people))
    else:
        p_absent, p_error = ~has_scores(people, TESTS), np.zeros(len(people))
    score = np.full(len(people), np.nan)
    for scorer in model.scorers.values():
        x = scorer.scaler.transform_near(encode(people, scorer.tests)[:, scorer.varying])
        chosen = ~is_absent(p_absent) & np.isnan(score) & has_scores(people, scorer.tests)
        score[chosen] = scorer.lasso.predict(x)[chosen]
    return np.column_stack([p_absent, p_error, score])


def is_absent(p_absent: Array) -> Array:
    return p_absent >= 0.5


def prediction_table(people: pd.DataFrame, predicted: Array) -> Table:
    p_absent, p_error, score = predicted.T
    return {ID: people[ID], "p_absent": p_absent, "p_error": p_error, LABEL: score}


def evaluate(train: pd.DataFrame, absence: str, alpha: float) -> Tables:
    folds = shuffled_folds(train)
    predicted = out_of_fold(train, folds, lambda others, held: predict(fit(others, absence, alpha), held))
    actual = train[LABEL].to_numpy()
    accuracy = (is_absent(predicted[:, 0]) == np.isnan(actual)).mean()
    error = mean_absolute_error(actual, predicted[:, 2])
    return {
        "out_of_fold": {**prediction_table(train, predicted), "fold": folds},
        "scores": {"metric": ["absence_accuracy", "mae"], "value": [accuracy, error]},
    }


def fitted_tables(model: Model) -> Tables:
    scales: list[tuple[str, str, float, float]] = []
    weights = []
    for name, scorer in model.scorers.items():
        scaler, lasso = scorer.scaler, scorer.lasso
        scales += [(name, *row) for row in zip(scaler.names, scaler.mean, scaler.std, strict=True)]
        weights.append((name, INTERCEPT, lasso.intercept))
        weights += [(name, *row) for row in zip(scaler.names, lasso.weights, strict=True)]
    rule = from_rows(["feature", "weight", "weight_error"], [])
    return {
        "absence": model.classifier.table(SIGNS) if model.classifier else rule,
        "scaler": from_rows(["model", "feature", "mean", "std"], scales),
        "coefficients": from_rows(["model", "feature", "weight"], weights),
    }


def run(inputs: Inputs, absence: str, alpha: float) -> Tables:
    train, test = load(inputs)
    model = fit(train, absence, alpha)
    return {
        **fitted_tables(model),
        "predictions": prediction_table(test, predict(model, test)),
        **evaluate(train, absence, alpha),
    }
