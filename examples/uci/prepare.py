"""Adds an id, a cohort and a label to UCI's student-mat.csv: `python prepare.py PATH`."""

import sys
from pathlib import Path

import pandas as pd

pupils = pd.read_csv(sys.argv[1], sep=";")
pupils.insert(0, "id", range(1, len(pupils) + 1))
pupils["cohort"] = ["train" if number % 4 else "holdout" for number in pupils["id"]]
pupils["passed"] = (pupils["G3"] >= 10).astype(int)
pupils.to_csv(Path(__file__).with_name("students.csv"), sep=";", index=False)
