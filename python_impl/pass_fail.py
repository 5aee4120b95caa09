"""Who will pass? A logistic regression whose scaler and threshold never see the holdout."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .shared.columns import Choice, Code, Identifier, Number
from .shared.features import Array, Scaler, matrix
from .shared.loader import Inputs, load_table
from .shared.metrics import binary_counts
from .shared.output import Table, Tables, from_rows
from .shared.refusal import Refusal
from .solvers.logistic import Logistic

INPUTS = ["students"]
PARAMS = {"reg_param": 0.1, "max_iter": 1000}
TABLES = ["scaler", "coefficients", "threshold", "probabilities", "confusion"]

COHORTS = ["train", "validation", "holdout"]
FEATURES = ["attendance", "practice_hours"]
THRESHOLDS = [0.5, 0.8]
COLUMNS = {
    "id": Identifier(),
    "cohort": Choice(COHORTS, fault="unknown_cohort"),
    "attendance": Number(0, 100),
    "practice_hours": Number(0, 40),
    "passed": Code(0, 1, fault="bad_label"),
}


@dataclass(frozen=True)
class Model:
    scaler: Scaler
    classifier: Logistic


def load(inputs: Inputs) -> tuple[pd.DataFrame, pd.DataFrame | None, pd.DataFrame]:
    students = load_table(inputs, "students", COLUMNS)
    cohort = students["cohort"].to_numpy()
    train, validation, holdout = (np.flatnonzero(cohort == name) for name in COHORTS)
    for name, rows in (("train", train), ("holdout", holdout)):
        if not len(rows):
            raise Refusal.of("empty_cohort", f"no row is in the cohort {name}", ["cohort"])
    return (
        students.take(train),
        students.take(validation) if len(validation) else None,
        students.take(holdout),
    )


def fit(train: pd.DataFrame, reg_param: float, max_iter: int) -> Model:
    require_cohort(train, "train")
    passed = train["passed"].to_numpy()
    if passed.min() == passed.max():
        raise Refusal.of("single_class", "training needs both a pass and a fail", ["passed"])
    x = matrix(train, FEATURES)
    scaler = Scaler.fit(x, FEATURES, ddof=1)
    return Model(scaler, Logistic.fit(scaler.transform(x), passed, reg_param, max_iter))


def predict(model: Model, students: pd.DataFrame) -> tuple[Array, Array]:
    """Each student's probability of passing, and its error bar."""
    return model.classifier.predict(model.scaler.transform(matrix(students, FEATURES)))


def decide(p_pass: Array, threshold: float) -> Array:
    return p_pass >= threshold


def choose_threshold(model: Model, validation: pd.DataFrame) -> tuple[float, Table]:
    """The threshold that gets most of the validation cohort right. A tie goes to the lower."""
    require_cohort(validation, "validation")
    p_pass, _ = predict(model, validation)
    passed = validation["passed"].to_numpy()
    correct = [int((decide(p_pass, threshold) == passed).sum()) for threshold in THRESHOLDS]
    locked = THRESHOLDS[correct.index(max(correct))]
    rules = [f"p>={threshold}" for threshold in THRESHOLDS]
    return locked, {"rule": rules, "correct": correct, "locked": [each == locked for each in THRESHOLDS]}


def evaluate(passed: Array, p_pass: Array, locked: float | None) -> Table:
    rules = {f"p>={threshold}": threshold for threshold in THRESHOLDS} | {"always_pass": 0.0}
    if locked is not None:
        rules["locked"] = locked
    rows = [[rule, *binary_counts(passed, decide(p_pass, threshold))] for rule, threshold in rules.items()]
    return from_rows(["rule", "tp", "fp", "tn", "fn"], rows)


def require_cohort(students: pd.DataFrame, name: str) -> None:
    if (students["cohort"].to_numpy() != name).any():
        raise ValueError(f"this step takes {name} rows only")


def run(inputs: Inputs, reg_param: float, max_iter: int) -> Tables:
    train, validation, holdout = load(inputs)
    model = fit(train, reg_param, max_iter)
    locked, choice = None, from_rows(["rule", "correct", "locked"], [])
    if validation is not None:
        locked, choice = choose_threshold(model, validation)
    p_pass, p_error = predict(model, holdout)
    return {
        "scaler": model.scaler.table(),
        "coefficients": model.classifier.table(FEATURES),
        "threshold": choice,
        "probabilities": {"id": holdout["id"], "p_pass": p_pass, "p_error": p_error},
        "confusion": evaluate(holdout["passed"].to_numpy(), p_pass, locked),
    }
