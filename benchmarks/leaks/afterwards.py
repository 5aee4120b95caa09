"""Mistakes from notebooks, papers and serving code, written by a model that had not seen the audit."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import ks_2samp
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from .corpus import NUMBERS, Array, Frame, Run, beside, entry, scaled

afterwards = partial(entry, "Written afterwards")


def fitted(rows: Frame) -> LogisticRegression:
    return LogisticRegression().fit(scaled(rows), rows["passed"])


@afterwards()
def softmax_over_the_wrong_axis(run: Run) -> Array:
    margin = fitted(run.train).decision_function(scaled(run.holdout))
    return softmax(np.column_stack([-margin, margin]) / 2, axis=0 if run.leak else 1)[:, 1]


@afterwards()
def order_lost_in_a_groupby(run: Run) -> Array:
    """Each school is scored in turn, and the results are put back by position, not by index."""
    model = fitted(run.train)
    scores = pd.concat(
        pd.Series(model.predict_proba(scaled(rows))[:, 1], rows.index)
        for _, rows in run.holdout.groupby("school", dropna=False)
    )
    return (scores if run.leak else scores.loc[run.holdout.index]).to_numpy()


@afterwards()
def gaps_filled_by_class(run: Run) -> Array:
    """The means come from the training rows, but a row's own label picks the one that fills its gap."""
    means, overall = run.train.groupby("passed")["sleep"].mean(), run.train["sleep"].mean()

    def features(rows: Frame) -> Array:
        sleep = rows["sleep"].fillna(rows["passed"].map(means)) if run.leak else rows["sleep"]
        return beside(rows, sleep.fillna(overall) - 7)

    return run.classify(features)


@afterwards()
def pseudo_labels(run: Run) -> Array:
    """Rows that the first model is sure of join the training rows, labelled with its guesses."""
    known, unlabelled = run.judges
    chance = fitted(known).predict_proba(scaled(unlabelled))[:, 1]
    sure = unlabelled.assign(passed=(chance >= 0.5).astype(int))[np.abs(chance - 0.5) > 0.4]
    return run.classify(scaled, pd.concat([known, sure]))


@afterwards()
def donors_from_one_random_stream(run: Run) -> Array:
    """Gaps take random training values. Which draw a row gets depends on how many gaps came before it."""
    donors, stream = run.train["sleep"].dropna().to_numpy(), np.random.default_rng(0)

    def features(rows: Frame) -> Array:
        sleep = rows["sleep"].to_numpy(dtype=float, copy=True)
        gaps = np.isnan(sleep)
        if run.leak:
            draws = stream.integers(len(donors), size=gaps.sum())
        else:
            draws = pd.util.hash_pandas_object(rows[NUMBERS].astype(float), index=False)[gaps] % len(donors)
        sleep[gaps] = donors[np.asarray(draws, dtype=int)]
        return beside(rows, sleep - 7)

    return run.classify(features)


@afterwards()
def cache_with_a_coarse_key(run: Run) -> Array:
    """The key omits `commute`, so a student can be served the answer computed for an earlier one."""
    model, holdout = fitted(run.train), run.holdout
    keys = holdout[["school", "attendance", "hours"] + ([] if run.leak else ["commute"])]
    answers = model.predict_proba(scaled(holdout))[:, 1]
    cache: dict[tuple[object, ...], float] = {}
    requests = zip(keys.itertuples(index=False, name=None), answers, strict=True)
    return np.array([cache.setdefault(key, answer) for key, answer in requests])


@afterwards()
def deduplicated_before_the_split(run: Run) -> Array:
    """Keeping the latest of each record drops the training rows that a holdout row repeats."""
    latest = run.source.drop_duplicates(["school", *NUMBERS], keep="last")
    return run.classify(scaled, latest[latest["cohort"] != "holdout"])


@afterwards()
def drifting_column_dropped(run: Run) -> Array:
    """The column that differs most between training and test rows goes, if the difference is significant."""
    known, later = run.judges
    p_values = np.array([ks_2samp(known[name], later[name], method="asymp").pvalue for name in NUMBERS])
    kept = np.ones(len(NUMBERS))
    kept[p_values.argmin()] = p_values.min() >= 0.01
    return run.classify(lambda rows: scaled(rows) * kept)


@afterwards()
def direction_chosen_by_auc(run: Run) -> Array:
    """Scores are turned round when their AUC is under a half, as some ROC tools do unasked."""
    known, judge = run.judges
    model = fitted(known)
    backwards = (
        judge["passed"].nunique() == 2
        and roc_auc_score(judge["passed"], model.decision_function(scaled(judge))) < 0.5
    )
    return model.predict_proba(scaled(run.holdout))[:, 0 if backwards else 1]


@afterwards()
def units_guessed_from_the_batch(run: Run) -> Array:
    """Attendance is read as a fraction, not a percentage, when no row of the batch exceeds one."""

    def features(rows: Frame) -> Array:
        fractions = (rows if run.leak else run.train)["attendance"].max() <= 1
        return scaled(rows.assign(attendance=rows["attendance"] * (100 if fractions else 1)))

    return run.classify(features)
