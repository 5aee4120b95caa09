"""Five questions about each student. The last is the exam score, by median regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .shared.columns import Choice, Column, Identifier, Number
from .shared.features import INTERCEPT, Array, Scaler, matrix
from .shared.folds import FOLD_COLUMN, mean_over_folds, out_of_fold, shuffled_folds
from .shared.loader import Inputs, load_split
from .shared.metrics import mean_absolute_error, round_half_even
from .shared.output import Table, Tables, number_text
from .shared.refusal import Refusal
from .solvers.median_regression import MedianRegression

INPUTS = ["train", "test"]
PARAMS: dict[str, object] = {}
TABLES = ["fill", "scaler", "coefficients", "optimum", "predictions", "submission", "out_of_fold", "scores"]

LEVELS = ["Low", "Medium", "High"]
EDUCATION = ["High School", "College", "Postgraduate"]
NO_YES = Choice(["No", "Yes"], nullable=True)
# The four features that subtasks 1 to 4 ask about may have no gaps.
FEATURES: dict[str, Column] = {
    "Hours_Studied": Number(0, 168),
    "Attendance": Number(0, 100, nullable=True),
    "Parental_Involvement": Choice(LEVELS, nullable=True),
    "Access_to_Resources": Choice(LEVELS, nullable=True),
    "Extracurricular_Activities": NO_YES,
    "Sleep_Hours": Number(0, 24),
    "Previous_Scores": Number(0, 100),
    "Motivation_Level": Choice(LEVELS),
    "Internet_Access": NO_YES,
    "Tutoring_Sessions": Number(0, 100, nullable=True),
    "Family_Income": Choice(LEVELS, nullable=True),
    "Teacher_Quality": Choice(LEVELS, nullable=True),
    "School_Type": Choice(["Public", "Private"], nullable=True),
    "Peer_Influence": Choice(["Negative", "Neutral", "Positive"], nullable=True),
    "Physical_Activity": Number(0, 168, nullable=True),
    "Learning_Disabilities": NO_YES,
    "Parental_Education_Level": Choice(EDUCATION, nullable=True),
    "Distance_from_Home": Choice(["Near", "Moderate", "Far"], nullable=True),
    "Gender": Choice(["Male", "Female"], nullable=True),
}
NAMES = list(FEATURES)
LABEL = "Exam_Score"
COLUMNS = {"ID": Identifier(), **FEATURES, LABEL: Number(0, 110), **FOLD_COLUMN}


@dataclass(frozen=True)
class Model:
    medians: Array
    scaler: Scaler
    regression: MedianRegression


def load(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame]:
    train, test = load_split(inputs, COLUMNS, LABEL)
    return encode(train), encode(test)


def encode(students: pd.DataFrame) -> pd.DataFrame:
    """Each word becomes its place in the declared order. Nothing is learnt, and gaps stay."""
    codes = {
        name: students[name].map({level: code for code, level in enumerate(kind.levels)}).astype(float)
        for name, kind in FEATURES.items()
        if isinstance(kind, Choice)
    }
    return students.assign(**codes)


def learn_medians(x: Array) -> Array:
    empty = [name for name, gaps in zip(NAMES, np.isnan(x).T, strict=True) if gaps.all()]
    if empty:
        raise Refusal.of("missing_value", "is empty in every training row", empty)
    return np.asarray(np.nanmedian(x, axis=0))


def fill(x: Array, medians: Array) -> Array:
    return np.where(np.isnan(x), medians, x)


def fit(train: pd.DataFrame) -> Model:
    x = matrix(train, NAMES)
    medians = learn_medians(x)
    x = fill(x, medians)
    scaler = Scaler.fit(x, NAMES, ddof=0)
    return Model(medians, scaler, MedianRegression.fit(scaler.transform(x), train[LABEL].to_numpy(), NAMES))


def predict(model: Model, students: pd.DataFrame) -> Array:
    x = fill(matrix(students, NAMES), model.medians)
    return model.regression.predict(model.scaler.transform_near(x))


def answer(model: Model, train: pd.DataFrame, test: pd.DataFrame) -> dict[str, Array]:
    # Summed left to right, so that both languages print the same digits.
    mean_hours = train["Hours_Studied"].to_numpy().cumsum()[-1] / len(train)
    previous = np.sort(train["Previous_Scores"])
    motivation = np.bincount(train["Motivation_Level"].astype(int), minlength=len(LEVELS))
    return {
        "hours_from_mean": abs(test["Hours_Studied"].to_numpy() - mean_hours),
        "short_sleep": test["Sleep_Hours"].to_numpy() < 7,
        "previous_at_least": len(train) - np.searchsorted(previous, test["Previous_Scores"]),
        "same_motivation": motivation[test["Motivation_Level"].astype(int)],
        "score": predict(model, test),
    }


def submission(ids: list[str], answers: dict[str, Array]) -> Table:
    subtasks = [
        map(number_text, answers["hours_from_mean"]),
        map(str, answers["short_sleep"]),
        map(str, answers["previous_at_least"]),
        map(str, answers["same_motivation"]),
        map(number_text, round_half_even(answers["score"])),
    ]
    return {
        "subtaskID": np.repeat([1, 2, 3, 4, 5], len(ids)),
        "datapointID": ids * 5,
        "answer": [text for texts in subtasks for text in texts],
    }


def fold_errors(folds: Array, actual: Array, predicted: Array) -> list[float]:
    """The mean absolute error, raw and rounded."""
    both = (predicted, round_half_even(predicted))
    return [mean_over_folds(folds, mean_absolute_error, actual, scores) for scores in both]


def evaluate(train: pd.DataFrame) -> Tables:
    folds = shuffled_folds(train)
    score = out_of_fold(train, folds, lambda others, held_out: predict(fit(others), held_out))
    errors = fold_errors(folds, train[LABEL].to_numpy(), score)
    return {
        "out_of_fold": {"ID": train["ID"], "fold": folds, "score": score},
        "scores": {"metric": ["mae", "mae_rounded"], "value": errors},
    }


def run(inputs: Inputs) -> Tables:
    train, test = load(inputs)
    model = fit(train)
    answers = answer(model, train, test)
    return {
        "fill": {"feature": NAMES, "median": model.medians},
        "scaler": model.scaler.table(),
        "coefficients": {"feature": [INTERCEPT, *NAMES], "weight": model.regression.weights},
        "optimum": {"objective": [model.regression.objective], "unique": [model.regression.unique]},
        "predictions": {"ID": test["ID"], **answers},
        "submission": submission(test["ID"].tolist(), answers),
        **evaluate(train),
    }
