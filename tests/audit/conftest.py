"""A small warm pipeline whose fit a test can change, with an audit that a test can extend."""

import pytest

from helpers import Folder

PIPELINE = """
import csv, os, random, statistics
from parity_worker import serve

kept = {}

def read(path):
    return list(csv.DictReader(open(path, encoding="utf-8")))

def handle(request):
    rows = [row for path in request["inputs"].values() for row in read(path)]
    train, holdout = ([row for row in rows if row["cohort"] == name] for name in ("train", "holdout"))
    source, shift, extra, faults = train, 0, lambda row: 0, []
    # tweak
    mean = statistics.mean(float(row["x"]) for row in source)
    scores = [["id", "p"], *([row["id"], float(row["x"]) - mean + shift + extra(row)] for row in holdout)]
    tables = {"stats": [["mean"], [mean]], "scores": scores}
    # finally
    if faults:
        tables = {"rejected": [["code", "line", "column", "message"], *faults]}
    for name, table in tables.items():
        with open(f"{request['output']}/{name}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)

serve(handle)
"""
CONFIG = """
implementations.mine = { command = ["{python}", "-S", "mine.py"], warm = true }

[suites.s]
implementations = ["mine"]
inputs = { data = "data.csv" }
tables.stats.columns = { mean = "float" }
tables.scores = { key = { id = "string" }, columns = { p = "float" } }
cases.base = {}

[suites.s.audit]
holdout = { input = "data", column = "cohort", equals = "holdout" }
id = "id"
label = "y"
fitted = ["stats"]
predictions = { table = "scores", column = "p" }
features.x = { range = [0, 100] }
"""


class Audited(Folder):
    def tweak(self, *lines, last=""):
        self.write("mine.py", PIPELINE.replace("# tweak", "\n    ".join(lines)).replace("# finally", last))
        return self

    def declare(self, line):
        self.append("polyglot-parity.toml", line + "\n")
        return self

    def configure(self, old, new):
        self.replace("polyglot-parity.toml", old, new)
        return self

    def data(self, size=12, **columns):
        """Two thirds train. Each column is a function of the row's number."""
        columns = {
            "id": lambda n: f"r{n}",
            "cohort": lambda n: "train" if n < size * 2 // 3 else "holdout",
            "x": lambda n: 10 + n * 37 % 71 + 0.5,
            "y": lambda n: n % 2,
        } | columns
        rows = [columns, *([str(cell(n)) for cell in columns.values()] for n in range(size))]
        self.write("data.csv", "".join(",".join(row) + "\n" for row in rows))
        return self


@pytest.fixture
def project(tmp_path):
    made = Audited(tmp_path / "a project")
    made.write("polyglot-parity.toml", CONFIG)
    return made.tweak().data()
