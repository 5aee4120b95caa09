"""Times `check`, `update` and `audit` against their floors, and against a suite written by hand."""

import argparse
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import ROOT, Command, measure, print_table, side_by_side
from cases.generate import students

PARITY = [sys.executable, "-m", "polyglot_parity"]
UPDATE = [*PARITY, "update", "--allow-ci"]
IMPORT: Command = [sys.executable, "-c", "import pandas, sklearn"]
LINKED = ("python_impl", "ruby_fixture", "requirements", "vendor", ".bundle", "Gemfile", "Gemfile.lock")

BY_HAND = """
import subprocess
from pathlib import Path
import pandas as pd, pytest
from python_impl.job import run

@pytest.mark.parametrize("path", sorted(Path("cases/pass_fail").glob("[0-9]*.csv")))
def test_parity(path, tmp_path):
    ruby, python = tmp_path / "ruby", tmp_path / "python"
    command = ["bundle", "exec", "ruby", "ruby_fixture/main.rb", "pass_fail", f"students={path}", "-o", ruby]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        python.mkdir()
        run("pass_fail", {"students": path}, {}, python)
    assert process.returncode == 0
    for table in ("scaler", "coefficients", "probabilities", "confusion"):
        a, b = (pd.read_csv(side / f"{table}.csv") for side in (ruby, python))
        pd.testing.assert_frame_equal(a, b, atol=1e-2)
"""


def project(folder: Path, inputs: list[pd.DataFrame], cases: int) -> Path:
    """The shipped pass_fail twins, tables and audit, on synthetic inputs."""
    (folder / "cases/pass_fail").mkdir(parents=True)
    for name in LINKED:
        (folder / name).symlink_to(ROOT / name)
    shutil.copy(ROOT / "polyglot-parity.toml", folder)
    for number, frame in enumerate(inputs):
        frame.to_csv(folder / f"cases/pass_fail/{number}.csv", index=False)
    shipped = (ROOT / "cases/pass_fail/suite.toml").read_text()
    tables = re.sub("(?m)^cases = .*", "", shipped[: shipped.index("[suites.pass_fail.cases]")])
    lines = [f'c{n}.inputs.students = "{n % len(inputs)}.csv"' for n in range(cases)]
    shutil.copy(ROOT / "cases/pass_fail/students.csv", folder / "cases/pass_fail")
    (folder / "cases/pass_fail/suite.toml").write_text(
        "\n".join([tables, "[suites.pass_fail.cases]", *lines])
    )
    return folder


def shipped(scratch: Path) -> list[tuple[str, float, str, float]]:
    commands = {
        "check pass_fail": [*PARITY, "check", "pass_fail"],
        "audit pass_fail": [*PARITY, "audit", "pass_fail"],
        "check, all five suites": [*PARITY, "check"],
        "check --changed, nothing changed": [*PARITY, "check", "--changed"],
        "the same through bin/parity": [ROOT / "bin/parity", "check", "--changed"],
    }
    runs = side_by_side(commands | {"import": IMPORT}, rounds=5)
    floor = runs.pop("import").seconds
    return [(name, run.seconds, "importing pandas and scikit-learn", floor) for name, run in runs.items()]


def small(scratch: Path) -> list[tuple[str, float, str, float]]:
    folder = project(scratch, [students(40, 10, seed) for seed in range(200)], 200)
    (folder / "test_by_hand.py").write_text(BY_HAND)
    measure(UPDATE, cwd=folder)
    by_hand = measure([sys.executable, "-m", "pytest", "-q", "test_by_hand.py"], cwd=folder)
    ours = side_by_side({"check": [*PARITY, "check"]}, cwd=folder)["check"]
    return [("check, 200 small cases", ours.seconds, "pytest, with Ruby started for each", by_hand.seconds)]


def million(scratch: Path) -> list[tuple[str, float, str, float]]:
    folder = project(scratch, [students(700_000, 300_000, 1)], 1)
    arguments = ["pass_fail", "students=cases/pass_fail/0.csv", "-o", "alone"]
    python = [sys.executable, "-m", "python_impl", *arguments]
    ruby = ["bundle", "exec", "ruby", "ruby_fixture/main.rb", *arguments]
    commands: dict[str, Command] = {
        "Python": python,
        "Ruby": ruby,
        "both": ["bash", "-c", f"{shlex.join(python)} & {shlex.join(ruby)}2 && wait $!"],
        "update": ["sh", "-c", 'rm -rf golden && exec "$@"', "sh", *UPDATE],
        "check": [*PARITY, "check"],
    }
    runs = side_by_side(commands, cwd=folder)
    slower = max(("Python", "Ruby"), key=lambda name: runs[name].seconds)
    peaks = ", ".join(f"{name} {runs[name].peak_mb:.0f} MB" for name in ("Python", "Ruby"))
    against = {slower: f"{slower} alone (peaks: {peaks})", "both": "both at once, with no harness"}
    return [
        (f"{job}, a million rows", runs[job].seconds, title, runs[name].seconds)
        for job in ("check", "update")
        for name, title in against.items()
    ]


def audited(scratch: Path) -> list[tuple[str, float, str, float]]:
    folder = project(scratch, [students(80_000, 20_000, 1)], 1)
    shutil.copy(folder / "cases/pass_fail/0.csv", folder / "cases/pass_fail/students.csv")
    runs = measure([*PARITY, "audit"], cwd=folder)
    alone = measure([*PARITY, "run", "pass_fail", "ruby"], cwd=folder)
    return [(f"audit, 100,000 rows ({runs.peak_mb:.0f} MB)", runs.seconds, "one run in Ruby", alone.seconds)]


def growth(scratch: Path) -> list[tuple[str, float, str, float]]:
    inputs, seconds = [students(40, 10, seed) for seed in range(50)], {}
    for cases in (500, 5000):
        folder = project(scratch / str(cases), inputs, cases)
        jobs = {
            "update": UPDATE,
            "check": [*PARITY, "check"],
            "check --changed": [*PARITY, "check", "--changed"],
        }
        seconds[cases] = {job: measure(command, cwd=folder).seconds for job, command in jobs.items()}
    return [
        (f"{job}, 5,000 cases", seconds[5000][job], "500 cases", seconds[500][job]) for job in seconds[500]
    ]


def main() -> None:
    parts = {part.__name__: part for part in (shipped, small, million, audited, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(parts))
    rows = []
    for name in parser.parse_args().only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            for work, seconds, against, reference in parts[name](Path(scratch)):
                rows.append(
                    (work, f"{seconds:.2f}", against, f"{reference:.2f}", f"{seconds / reference:.2f}")
                )
    print_table(("Work", "Seconds", "Against", "Seconds", "Ratio"), rows)


if __name__ == "__main__":
    main()
