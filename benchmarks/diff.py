"""Times `diff` against polars.testing and DuckDB on synthetic tables, and checks that all agree."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.diff_peers import ABS, REL
from benchmarks.diff_tables import SHAPES
from benchmarks.measure import ROOT, Command, Measured, measure, print_table

PARITY = Path(sys.executable).with_name("polyglot-parity")
LARGE = {"large": "equal", "capped": "shuffled"}  # shapes that only diff runs, for its memory


@contextmanager
def tables(name: str, rows: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "benchmarks.diff_tables", name, str(rows), folder], cwd=ROOT, check=True
        )
        os.sync()  # or the kernel would write them out during the first round
        yield Path(folder)


def ours(name: str, folder: Path, *options: str) -> tuple[Measured, dict]:
    shape, report = SHAPES[name], folder / "diff.json"
    keys = [f"--key={column}" for column in shape.key]
    command = [PARITY, "diff", *shape.paths(folder), *keys, f"--abs={ABS}", f"--rel={REL}", "--json", report]
    measured = measure([*command, *options], expect=1 if shape.drifted else 0)
    columns = json.loads(report.read_text())["table"]["columns"]
    return measured, {
        c["name"]: [c["differing"], [cell["key"][0] for cell in c["worst"]]]
        for c in columns
        if c["differing"]
    }


def peers(name: str, folder: Path) -> dict[str, Command]:
    shape, tools = SHAPES[name], ["duckdb-join"]
    tools += [] if shape.shuffled else ["duckdb-positional"]
    tools += [] if shape.drifted else ["polars"]  # it stops at the first column that differs
    return {tool: [sys.executable, "-m", "benchmarks.diff_peers", tool, name, folder] for tool in tools}


def race(name: str, rows: int, rounds: int) -> list[str]:
    runs: dict[str, list[Measured]] = {"diff": []}
    with tables(name, rows) as folder:
        commands = peers(name, folder)
        for _ in range(rounds):
            measured, answer = ours(name, folder)
            runs["diff"].append(measured)
            for tool, command in commands.items():
                runs.setdefault(tool, []).append(measure(command))
                if json.loads(runs[tool][-1].output) != answer:
                    raise SystemExit(f"{name}: {tool} found {runs[tool][-1].output}, but diff found {answer}")
            if len(plans := [tool for tool in commands if "duckdb" in tool]) > 1:  # only the quicker goes on
                del commands[max(plans, key=lambda tool: runs[tool][0].seconds)]
    typical = {tool: sorted(each, key=lambda run: run.seconds)[len(each) // 2] for tool, each in runs.items()}
    duckdb = next(typical[tool] for tool in commands if "duckdb" in tool)
    shown = [typical["diff"], typical.get("polars"), duckdb]
    rival = min(commands, key=lambda tool: typical[tool].seconds)
    leads = [theirs.seconds / run.seconds for run, theirs in zip(runs["diff"], runs[rival], strict=True)]
    lead = f"{median(leads):.2f}x ({min(leads):.1f} to {max(leads):.1f})"
    cells = [f"{run.seconds:.2f} s, {run.peak_mb:,.0f} MB" if run else "gives no counts" for run in shown]
    return [SHAPES[name].title, f"{rows:,}", *cells, lead]


def alone(name: str, rows: int, memory: str) -> list[str]:
    rows *= 10 if name == "large" else 1
    options = [] if name == "large" else ["--memory", memory]
    with tables(LARGE[name], rows) as folder:
        measured, answer = ours(LARGE[name], folder, *options)
        if options and answer != ours(LARGE[name], folder)[1]:
            raise SystemExit("the join on disk and the join in memory disagree")
    title = " ".join([SHAPES[LARGE[name]].title, *options])
    return [
        title,
        f"{rows:,}",
        f"{measured.seconds:.2f} s, {measured.peak_mb:,.0f} MB",
        "not run",
        "not run",
        "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=[*SHAPES, *LARGE], default=[*SHAPES, *LARGE])
    parser.add_argument(
        "--rows", type=int, default=10_000_000, help="of the main shapes; the others scale with it"
    )
    parser.add_argument("--rounds", type=int, default=5, help="the tools take turns, and medians count")
    parser.add_argument("--memory", default="600MB", help="the cap for the shape `capped`")
    args = parser.parse_args()
    print_table(
        ["Synthetic tables", "Rows", "diff", "polars.testing", "DuckDB", "Lead over the faster"],
        (
            alone(name, args.rows, args.memory)
            if name in LARGE
            else race(name, int(args.rows * SHAPES[name].share), args.rounds)
            for name in args.shapes
        ),
    )


if __name__ == "__main__":
    main()
