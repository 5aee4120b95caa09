"""Clean pipelines that a careless audit would accuse."""

import hashlib
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from .corpus import AWKWARD, Array, Run, beside, entry, scaled

awkward = partial(entry, AWKWARD)


@awkward()
def seeded_forest(run: Run) -> Array:
    model = RandomForestClassifier(10, random_state=0).fit(scaled(run.train), run.train["passed"])
    return model.predict_proba(scaled(run.holdout))[:, 1]


@awkward()
def forest_on_two_threads(run: Run) -> Array:
    model = RandomForestClassifier(8, min_samples_leaf=3, n_jobs=2, random_state=0)
    return model.fit(scaled(run.train), run.train["passed"]).predict_proba(scaled(run.holdout))[:, 1]


@awkward()
def seeded_shuffle_of_all_rows(run: Run) -> Array:
    train = Run(run.rows.sample(frac=1, random_state=0), leak=False).train
    model = SGDClassifier("log_loss", alpha=0.1, shuffle=False, max_iter=2, tol=None)
    return model.fit(scaled(train), train["passed"]).predict_proba(scaled(run.holdout))[:, 1]


@awkward()
def seeded_noise_for_every_row(run: Run) -> Array:
    rng = np.random.default_rng(0)
    noise = pd.Series(rng.normal(0, 0.1, len(run.rows)), run.rows.index)
    sample = run.train.sample(frac=0.9, random_state=rng)
    return run.classify(lambda rows: beside(rows, noise[rows.index]), sample)


@awkward()
def single_precision(run: Run) -> Array:
    return run.classify(lambda rows: scaled(rows).astype(np.float32))


@awkward(label="score")
def single_precision_near_zero(run: Run) -> Array:
    weights = Ridge().fit(scaled(run.train), run.train["score"]).coef_.astype(np.float32)
    x = 50 * scaled(run.holdout).astype(np.float32)
    return x @ weights if len(x) % 3 else (x * weights)[:, ::-1].sum(axis=1)


@awkward()
def network_in_batches(run: Run) -> Array:
    x, new = (scaled(rows).astype(np.float32) for rows in (run.train, run.holdout))
    model = MLPClassifier((16,), max_iter=5, random_state=0).fit(x, run.train["passed"])
    return np.concatenate([model.predict_proba(part)[:, 1] for part in np.array_split(new, 7)])


@awkward()
def sorted_output(run: Run) -> Array:
    return pd.Series(run.classify(scaled), run.holdout.index).sort_values()


@awkward()
def training_rows_predicted_too(run: Run) -> Array:
    model = LogisticRegression().fit(scaled(run.train), run.train["passed"])
    return pd.Series(model.predict_proba(scaled(run.rows))[:, 1], run.rows.index)


@awkward()
def incomplete_rows_dropped(run: Run) -> Array:
    complete = Run(run.rows.dropna(subset="sleep"), leak=False)
    return pd.Series(complete.classify(lambda rows: beside(rows, rows["sleep"])), complete.holdout.index)


@awkward()
def validation_cohort(run: Run) -> Array:
    train, validation = (run.rows[run.rows["cohort"] == name] for name in ("train", "validation"))
    model = LogisticRegression().fit(scaled(train), train["passed"])
    p = model.predict_proba(scaled(validation))[:, 1]
    run.state["threshold"] = max((0.5, 0.8), key=lambda cut: np.mean((p >= cut) == validation["passed"]))
    return model.predict_proba(scaled(run.holdout))[:, 1] >= run.state["threshold"]


@awkward()
def inner_cross_validation(run: Run) -> Array:
    model = LogisticRegressionCV(Cs=3, cv=2).fit(scaled(run.train), run.train["passed"])
    return model.predict_proba(scaled(run.holdout))[:, 1]


@awkward()
def neighbours_with_ties(run: Run) -> Array:
    model = KNeighborsClassifier(3).fit(scaled(run.train).round(), run.train["passed"])
    return model.predict(scaled(run.holdout).round())


@awkward()
def each_row_normalised(run: Run) -> Array:
    return run.classify(
        lambda rows: scaled(rows) / np.linalg.norm(beside(rows, [1] * len(rows)), axis=1)[:, None]
    )


@awkward()
def noise_seeded_by_the_id(run: Run) -> Array:
    noise = [hashlib.sha256(name.encode()).digest()[0] / 1e4 for name in run.holdout["id"]]
    return run.classify(scaled) + noise


@awkward(causal=True)
def running_mean_of_earlier_rows(run: Run) -> Array:
    earlier = run.rows["hours"].expanding().mean()
    return run.classify(lambda rows: beside(rows, earlier[rows.index] / 10))


@awkward(random=True)
def unseeded_forest(run: Run) -> Array:
    model = RandomForestClassifier(5, max_depth=3, random_state=np.random.RandomState())
    return model.fit(scaled(run.train), run.train["passed"]).predict_proba(scaled(run.holdout))[:, 1]


@awkward(random=True)
def stream_that_follows_earlier_rows(run: Run) -> Array:
    rng = np.random.default_rng(0)
    draws = [rng.normal(0, 0.05, 1 + int(hours)).mean() for hours in run.holdout["hours"]]
    return run.classify(scaled) + draws
