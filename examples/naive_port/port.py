"""The obvious scikit-learn port of ruby_fixture/pass_fail.rb. It runs, it looks right, and it is not."""

import sys
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import StandardScaler

FEATURES = ["attendance", "practice_hours"]

students, output = pd.read_csv(sys.argv[1]), Path(sys.argv[2])
train, holdout = students[students.cohort == "train"], students[students.cohort == "holdout"]

scaler = StandardScaler().fit(train[FEATURES])
model = LogisticRegression().fit(scaler.transform(train[FEATURES]), train.passed)
p_pass = model.predict_proba(scaler.transform(holdout[FEATURES]))[:, 1]

counts = []
for rule, threshold in {"p>=0.5": 0.5, "p>=0.8": 0.8, "always_pass": 0.0}.items():
    tn, fp, fn, tp = confusion_matrix(holdout.passed, p_pass >= threshold).ravel()
    counts.append({"rule": rule, "tp": tp, "fp": fp, "tn": tn, "fn": fn})

tables = {
    "scaler": {"feature": FEATURES, "mean": scaler.mean_, "std": scaler.scale_},
    "probabilities": {"id": holdout.id, "p_pass": p_pass},
    "confusion": counts,
}
for name, table in tables.items():
    pd.DataFrame(table).to_csv(output / f"{name}.csv", index=False)
