"""Two small implementations, and the reports of a run in which much goes wrong."""

import shutil

import pytest

from helpers import Folder

CONFIG = """
    [implementations.steady]
    command = ["{python}", "-S", "score.py", "{output}", "{param.rows}", "none"]
    sources = ["score.py"]

    [implementations.port]
    command = ["{python}", "-S", "score.py", "{output}", "{param.rows}", "{param.fault}"]
    sources = ["score.py"]

    [suites.scores]
    implementations = ["steady", "port"]
    golden_from = "steady"
    params = { rows = 5, fault = "none" }
    tables.scores = { key = { id = "int" }, columns = { note = "string", score = { abs = 0.001 } } }

    [suites.scores.cases]
    close = { params = { fault = "close" } }
    spike = { params = { fault = "spike", rows = 2000 } }
    nan = { params = { fault = "nan" } }
    text = { params = { fault = "text" } }
    crash = { params = { fault = "crash" } }
"""
SCRIPT = """
    import csv, os, sys

    output, size, fault = sys.argv[1:]
    rows = [[n, "plain", n / 10] for n in range(int(size))]
    if os.path.exists("hostile.txt"):
        hostile = open("hostile.txt", encoding="utf-8").read()
        if fault == "crash":
            sys.stdout.buffer.write(b"\\xff\\x00" + hostile.encode() + b"\\n````\\nlast words")
            sys.exit(1)
        if fault == "text":
            rows[1][1] = hostile
        rows[3][2] += {"close": 0.0004, "nan": float("nan")}.get(fault, 0)
        if fault == "spike":
            rows[1234][2] += 0.5
    with open(f"{output}/scores.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", "note", "score"], *rows])
"""
HOSTILE = "<img src=x onerror=alert(1)> | @octocat [a](http://x.test) ``` ]]> \x1b[2J é"
FILES = ["--json", "r.json", "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]


class Project(Folder):
    def publish(self, *arguments):
        return self.parity(*arguments, *FILES)

    def read(self, extension):
        return (self / f"r.{extension}").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def recorded_scores(tmp_path_factory):
    folder = Project(tmp_path_factory.mktemp("scores"))
    folder.write("polyglot-parity.toml", CONFIG)
    folder.write("score.py", SCRIPT)
    folder.parity("update").expect(0)
    return folder


@pytest.fixture
def sound(recorded_scores, tmp_path):
    return Project(shutil.copytree(recorded_scores.path, tmp_path / "project"))


@pytest.fixture(scope="session")
def broken(recorded_scores, tmp_path_factory):
    folder = Project(shutil.copytree(recorded_scores.path, tmp_path_factory.mktemp("broken") / "project"))
    folder.write("hostile.txt", HOSTILE)
    folder.write("golden/scores/gone/summary.txt", "")
    folder.publish("check").expect(3, "1 passed, 4 failed, 1 not verified")
    return folder
