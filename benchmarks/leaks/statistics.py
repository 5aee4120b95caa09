"""Statistics that come from all rows, or from the batch being predicted."""

from functools import partial
from typing import Any

import numpy as np
from sklearn import preprocessing as pre
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier

from .corpus import NUMBERS, Array, Frame, Run, beside, entry, scaled

all_rows = partial(entry, "Statistics from all rows")
batch = partial(entry, "Fitting at prediction time")
size = partial(entry, "The row count alone")


def through(run: Run, step: Any, columns: list[str] = NUMBERS) -> Array:
    step.fit(run.source[columns], run.source["passed"])
    return run.classify(lambda rows: step.transform(rows[columns]))


def with_column(run: Run, step: Any, columns: list[str]) -> Array:
    step.fit(run.source[columns])
    return run.classify(lambda rows: beside(rows, step.transform(rows[columns]) / 10))


@all_rows()
def standard_scaler(run: Run) -> Array:
    run.state["mean"] = run.source["hours"].mean()
    return through(run, pre.StandardScaler())


@all_rows()
def scaler_with_honest_state(run: Run) -> Array:
    run.state["mean"] = run.train["hours"].mean()
    return through(run, pre.StandardScaler())


@all_rows()
def scaler_with_decisions_only(run: Run) -> Array:
    return through(run, pre.MinMaxScaler()) >= 0.5


@all_rows()
def max_abs_scaler(run: Run) -> Array:
    return through(run, pre.MaxAbsScaler())


@all_rows()
def robust_scaler(run: Run) -> Array:
    return through(run, pre.RobustScaler())


@all_rows()
def quantile_transform(run: Run) -> Array:
    return through(run, pre.QuantileTransformer(n_quantiles=10))


@all_rows()
def binning(run: Run) -> Array:
    return through(run, pre.KBinsDiscretizer(3, encode="ordinal"))


@all_rows()
def projection(run: Run) -> Array:
    return through(run, PCA(2, whiten=True))


@all_rows()
def feature_selection(run: Run) -> Array:
    return through(run, SelectKBest(k=1))


@all_rows()
def cluster_distances(run: Run) -> Array:
    return with_column(run, KMeans(2, n_init=1, random_state=0), NUMBERS)


@all_rows()
def median_imputer(run: Run) -> Array:
    return with_column(run, SimpleImputer(strategy="median"), ["sleep"])


@all_rows()
def mode_imputer(run: Run) -> Array:
    return with_column(run, SimpleImputer(strategy="most_frequent"), ["sleep"])


@all_rows()
def neighbour_imputer(run: Run) -> Array:
    return with_column(run, KNNImputer(n_neighbors=3), ["hours", "sleep"])


@all_rows()
def ordinal_codes(run: Run) -> Array:
    return with_column(
        run, pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["school"]
    )


@all_rows()
def vocabulary(run: Run) -> Array:
    encoder = pre.OneHotEncoder(max_categories=3, handle_unknown="ignore", sparse_output=False)
    return with_column(run, encoder, ["school"])


@all_rows()
def frequency_encoding(run: Run) -> Array:
    shares = run.source["school"].value_counts(normalize=True)
    return run.classify(lambda rows: beside(rows, rows["school"].map(shares).fillna(0)))


@all_rows()
def target_encoding(run: Run) -> Array:
    rates = run.source.groupby("school")["passed"].mean()
    return run.classify(lambda rows: beside(rows, rows["school"].map(rates).fillna(0.5)))


@all_rows()
def sparse_columns_dropped(run: Run) -> Array:
    kept = float(run.source["sleep"].isna().mean() < 0.5)
    return run.classify(lambda rows: beside(rows, kept * rows["sleep"].fillna(7)))


@all_rows()
def outlier_removal(run: Run) -> Array:
    low, high = run.source["commute"].quantile([0.05, 0.95])
    return run.classify(scaled, run.train[run.train["commute"].between(low, high)])


@all_rows()
def oversampling(run: Run) -> Array:
    extra = run.source[run.source["passed"] == 0].sample(6, replace=True, random_state=0)
    return run.classify(scaled, run.rows.loc[[*run.train.index, *extra.index]])


@all_rows()
def class_priors(run: Run) -> Array:
    weights = (0.5 / run.source["passed"].value_counts(normalize=True)).to_dict()
    model = LogisticRegression(class_weight=weights).fit(scaled(run.train), run.train["passed"])
    return model.predict_proba(scaled(run.holdout))[:, 1]


@all_rows()
def trained_on_everything(run: Run) -> Array:
    return run.classify(scaled, run.source)


@all_rows(label="score")
def scaled_target(run: Run) -> Array:
    mean, std = run.source["score"].agg(["mean", "std"])
    model = Lasso(0.1).fit(scaled(run.train), (run.train["score"] - mean) / std)
    return mean + std * model.predict(scaled(run.holdout))


@all_rows(label="score", holdout={"input": "test"}, train="train")
def scaler_across_two_files(run: Run) -> Array:
    scaler = pre.StandardScaler().fit(run.source[NUMBERS])
    model = Ridge().fit(scaler.transform(run.train[NUMBERS]), run.train["score"])
    return model.predict(scaler.transform(run.holdout[NUMBERS]))


@all_rows(random=True)
def scaler_in_a_random_pipeline(run: Run) -> Array:
    return through(run, pre.StandardScaler()) + np.random.default_rng().normal(0, 0.005, len(run.holdout))


@all_rows(late=["score"])
def late_column(run: Run) -> Array:
    return run.classify(lambda rows: beside(rows, run.leak * rows["score"] / 20))


@batch()
def scaler_refitted(run: Run) -> Array:
    def features(rows: Frame) -> Array:
        return pre.StandardScaler().fit((rows if run.leak else run.train)[NUMBERS]).transform(rows[NUMBERS])

    return run.classify(features)


@batch()
def scaler_updated(run: Run) -> Array:
    scaler = pre.StandardScaler().fit(run.train[NUMBERS])
    run.state["mean"] = scaler.mean_[0]
    update = scaler.partial_fit if run.leak else lambda _: scaler
    return run.classify(lambda rows: update(rows[NUMBERS]).transform(rows[NUMBERS]))


@batch()
def batch_median(run: Run) -> Array:
    return run.classify(
        lambda rows: beside(rows, rows["sleep"].fillna((rows if run.leak else run.train)["sleep"].median()))
    )


@batch()
def top_share(run: Run) -> Array:
    model = LogisticRegression().fit(scaled(run.train), run.train["passed"])
    cut = np.quantile(model.decision_function(scaled(run.holdout if run.leak else run.train)), 0.7)
    return model.decision_function(scaled(run.holdout)) >= cut


@batch()
def batch_codes(run: Run) -> Array:
    def features(rows: Frame) -> Array:
        levels = sorted(set((rows if run.leak else run.train)["school"]))
        return beside(rows, np.searchsorted(levels, rows["school"].to_numpy()))

    return run.classify(features)


@size()
def penalty_per_row(run: Run) -> Array:
    model = LogisticRegression(C=10 / len(run.source)).fit(scaled(run.train), run.train["passed"])
    return model.predict_proba(scaled(run.holdout))[:, 1]


@size()
def neighbours_by_root(run: Run) -> Array:
    model = KNeighborsClassifier(max(2, round(len(run.source) ** 0.5 / 5)))
    return model.fit(scaled(run.train), run.train["passed"]).predict_proba(scaled(run.holdout))[:, 1]
