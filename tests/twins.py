"""A small project with two warm implementations, `a` and `b`, whose behaviour a test can change."""

from helpers import Folder

PIPELINE = """
import csv, json, os, statistics, subprocess, sys, time
from pathlib import Path
from parity_worker import serve

served = []

def handle(request):
    served.append(request)
    out = Path(request["output"])
    rows = list(csv.DictReader(open(request["inputs"]["data"], encoding="utf-8")))
    faults = [["missing_value", n, "x", "blank"] for n, row in enumerate(rows, 2) if not row["x"]]
    xs = [float(row["x"] or 0) * request["params"]["scale"] for row in rows]
    stats = [["feature", "mean", "n"], ["x", statistics.mean(xs), len(xs)]]
    scores = [["id", "p"], *([row["id"], x / 100] for row, x in zip(rows, xs))]
    tables = {"stats": stats, "scores": scores}
    # tweak
    if faults:
        tables = {"rejected": [["code", "line", "column", "message"], *faults]}
    for name, table in tables.items():
        (out / f"{name}.csv").write_text("".join(",".join(map(str, row)) + "\\n" for row in table), "utf-8")

serve(handle)
"""

CONFIG = """
[implementations.a]
command = ["{python}", "-S", "a.py"]
warm = true
sources = ["a.py"]

[implementations.b]
command = ["{python}", "-S", "b.py"]
warm = true
sources = ["b.py"]

[suites.s]
implementations = ["a", "b"]
golden_from = "a"
inputs = { data = "data.csv" }
params = { scale = 1 }

[suites.s.tables.stats]
key = { feature = "string" }
columns = { mean = { rel = 1e-9 }, n = "int" }

[suites.s.tables.scores]
key = { id = "string" }
columns = { p = { abs = 1e-3 } }

[suites.s.cases]
base = {}
double = { params = { scale = 2 } }
blank = { edit = [{ line = 3, column = "x", text = "" }], rejects = "missing_value" }
"""
TOML = "polyglot-parity.toml"


class Twins(Folder):
    def create(self):
        self.write(TOML, CONFIG)
        self.write("data.csv", "id,x\n007,10\nk2,25\nk3,43\n")
        return self.tweak("ab", "")

    def tweak(self, names, *lines):
        """Replace what the named implementations do just before they write."""
        for name in names:
            self.write(f"{name}.py", PIPELINE.replace("# tweak", "\n    ".join(lines)))
        return self

    def configure(self, old, new):
        self.replace(TOML, old, new)
        return self

    def add_case(self, line):
        self.append(TOML, line + "\n")
        return self
