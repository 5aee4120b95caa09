"""Settings that are chosen on the holdout. Each twin chooses on the last third of the training rows."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import brier_score_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from .corpus import Array, Run, entry, scaled

choice = partial(entry, "Choices on the holdout")


def best_of(run: Run, models: Iterable[Any]) -> Array:
    train, judge = run.judges
    fitted = [model.fit(scaled(train), train["passed"]) for model in models]
    best = min(fitted, key=lambda m: brier_score_loss(judge["passed"], m.predict_proba(scaled(judge))[:, 1]))
    return best.predict_proba(scaled(run.holdout))[:, 1]


@choice()
def threshold(run: Run) -> Array:
    train, judge = run.judges
    model = LogisticRegression().fit(scaled(train), train["passed"])
    p_judge, p_holdout = (model.predict_proba(scaled(rows))[:, 1] for rows in (judge, run.holdout))
    return p_holdout >= max((0.5, 0.8), key=lambda cut: np.mean((p_judge >= cut) == judge["passed"]))


@choice()
def regularisation(run: Run) -> Array:
    return best_of(run, (LogisticRegression(C=c) for c in (0.1, 1, 10)))


@choice()
def seed(run: Run) -> Array:
    return best_of(run, (ExtraTreesClassifier(3, max_depth=3, random_state=seed) for seed in range(3)))


@choice()
def model_family(run: Run) -> Array:
    return best_of(
        run, (LogisticRegression(), GaussianNB(), DecisionTreeClassifier(max_depth=2, random_state=0))
    )


@choice()
def early_stopping(run: Run) -> Array:
    train, judge = run.judges
    model = GradientBoostingClassifier(n_estimators=15, random_state=0).fit(scaled(train), train["passed"])
    losses = [brier_score_loss(judge["passed"], p[:, 1]) for p in model.staged_predict_proba(scaled(judge))]
    return list(model.staged_predict_proba(scaled(run.holdout)))[np.argmin(losses)][:, 1]


@choice()
def calibration(run: Run) -> Array:
    train, judge = run.judges
    model = LogisticRegression().fit(scaled(train), train["passed"])
    platt = LogisticRegression().fit(model.decision_function(scaled(judge))[:, None], judge["passed"])
    return platt.predict_proba(model.decision_function(scaled(run.holdout))[:, None])[:, 1]


@choice(label="score")
def ridge_penalty(run: Run) -> Array:
    train, judge = run.judges
    fitted = [Ridge(alpha).fit(scaled(train), train["score"]) for alpha in (0.1, 10, 1000)]
    return max(fitted, key=lambda m: m.score(scaled(judge), judge["score"])).predict(scaled(run.holdout))
