"""Who will pass? `train.py STUDENTS OUTPUT FEATURES`, with commas between the features."""

import sys
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression

pupils, output, features = pd.read_csv(sys.argv[1], sep=";"), Path(sys.argv[2]), sys.argv[3].split(",")
train, holdout = (pupils[pupils["cohort"] == cohort] for cohort in ("train", "holdout"))

mean, std = train[features].mean(), train[features].std()
# As Rumale does it: the deviation divides by n - 1, and the intercept is a penalised column of ones.
x_train, x_holdout = (((rows[features] - mean) / std).assign(one=1) for rows in (train, holdout))
model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-12).fit(
    x_train, train["passed"]
)

pd.DataFrame({"mean": mean, "std": std}).to_csv(output / "scaler.csv", index_label="feature")
holdout.assign(p_pass=model.predict_proba(x_holdout)[:, 1])[["id", "p_pass"]].to_csv(
    output / "probabilities.csv", index=False
)
