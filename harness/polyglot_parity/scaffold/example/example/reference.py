"""Scores each holdout student by how many training deviations their hours lie above the training mean."""

import csv
import re
import statistics
import sys
from pathlib import Path


def write(table: str, *rows: list[object]) -> None:
    with Path(sys.argv[2], f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


students = list(csv.DictReader(Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()))
bad_lines = [
    line for line, row in enumerate(students, 2) if not re.fullmatch(r"[0-9]+\.?[0-9]*", row["hours"])
]
if bad_lines:
    faults: list[list[object]] = [["not_a_number", line, "hours", "give a number"] for line in bad_lines]
    write("rejected", ["code", "line", "column", "message"], *faults)
    sys.exit()

hours = [float(row["hours"]) for row in students if row["cohort"] == "train"]
mean, std = statistics.mean(hours), statistics.stdev(hours)
holdout = [row for row in students if row["cohort"] == "holdout"]
write("scaler", ["feature", "mean", "std"], ["hours", mean, std])
write("scores", ["id", "score"], *([row["id"], (float(row["hours"]) - mean) / std] for row in holdout))
