"""The size of each report when a synthetic port drifts in every row of every case."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CONFIG = """
[implementations.port]
command = ["{python}", "score.py"]
warm = true
fork = true

[suites.scores]
implementations = ["port"]
golden_from = "port"
tables.scores = { key = { id = "int" }, columns = { score = { abs = 1e-9 } } }

[suites.scores.cases]
"""
SCRIPT = """
import math, os
from parity_worker import serve

def score(request):
    scale, params = float(os.environ["SCALE"]), request["params"]
    rows = (f"{n},{math.sin(n + params['seed']) * scale}\\n" for n in range(params["rows"]))
    with open(f"{request['output']}/scores.csv", "w") as file:
        file.writelines(["id,score\\n", *rows])

serve(score)
"""
VIEWS = ["html", "markdown", "junit", "json"]


def sizes(folder: Path, cases: int, rows: int) -> list[int]:
    declared = [f"case_{n} = {{ params = {{ rows = {rows}, seed = {n + 1} }} }}\n" for n in range(cases)]
    (folder / "polyglot-parity.toml").write_text(CONFIG + "".join(declared))
    (folder / "score.py").write_text(SCRIPT)
    reports = [f"--{view}={view}" for view in VIEWS]
    for arguments, scale, expected in ((["update", "--allow-ci"], "1", 0), (["check", *reports], "1.01", 1)):
        command = [sys.executable, "-m", "polyglot_parity", *arguments]
        ran = subprocess.run(command, cwd=folder, env=os.environ | {"SCALE": scale}, capture_output=True)
        if ran.returncode != expected:
            sys.exit((ran.stdout + ran.stderr).decode())
    return [(folder / view).stat().st_size for view in VIEWS]


if __name__ == "__main__":
    print("| Cases | Rows in each | HTML | Markdown | JUnit | JSON |\n|--:|--:|--:|--:|--:|--:|")
    for cases, rows in ((1, 1_000_000), (5_000, 6)):
        with tempfile.TemporaryDirectory() as folder:
            found = " | ".join(f"{size / 1000:,.0f} KB" for size in sizes(Path(folder), cases, rows))
        print(f"| {cases:,} | {rows:,} | {found} |", flush=True)
