import textwrap

import pytest

from helpers import Folder

CONFIG = """
[implementations.old]
command = ["{python}", "-S", "worker.py", "old"]
warm = true
fork = true

[implementations.new]
command = ["{python}", "-S", "worker.py", "new"]
warm = true
fork = true

[suites.marks]
implementations = ["old", "new"]
inputs = { marks = "marks.csv" }
params = { scale = 1 }
cases.baseline = {}

[suites.marks.tables.scores]
columns = { p = { abs = 1e-6 }, passes = "int" }
"""

# A careful pipeline. A test replaces one of its functions on one side, or on both.
WORKER = """
import csv, os, re, sys, time
from parity_worker import serve

def number(text):
    if not re.fullmatch(r"[0-9]{1,3}([.][0-9]+)?", text) or float(text) > 100:
        raise LookupError
    return float(text)

def score(marks):
    return [mark / 100 for mark in marks]

def decide(p):
    return int(p >= 0.5)

def read(path):
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return [number(row["mark"] or "") for row in csv.DictReader(file)]

def handle(request):
    try:
        marks = read(request["inputs"]["marks"])
        marks[0]
        name, lines = "scores", ["p,passes", *(f"{p!r},{decide(p)}" for p in score(marks))]
    except (LookupError, csv.Error):
        name, lines = "rejected", ["code,line,column,message", "bad_mark,,,"]
    with open(os.path.join(request["output"], name + ".csv"), "w") as file:
        print(*lines, sep="\\n", file=file)

careful_number = number
exec(open(sys.argv[1] + ".py").read())
serve(handle)
"""


@pytest.fixture
def project(tmp_path):
    def build(new="", old=""):
        folder = Folder(tmp_path)
        folder.write("polyglot-parity.toml", CONFIG)
        folder.write("worker.py", WORKER)
        folder.write("marks.csv", "id,mark,group\na,12,x\nb,37,y\nc,61,x\nd,74,y\ne,88,x\nf,95,y\n")
        folder.write("old.py", textwrap.dedent(old))
        folder.write("new.py", textwrap.dedent(new))
        return folder

    return build
