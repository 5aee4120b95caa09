"""Times whole processes, side by side, and prints the results as Markdown."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest single process
    output: str


def measure(command: Command, *, cwd: Path = ROOT, expect: int = 0) -> Measured:
    """Run a command once. One that exits otherwise than expected did other work, which stops all."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode != expect:
        raise SystemExit(f"{command} exited {process.returncode}, not {expect}:\n{output[-3000:]}")
    return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def side_by_side(
    commands: Mapping[str, Command], *, rounds: int = 3, cwd: Path = ROOT, expect: int = 0
) -> dict[str, Measured]:
    """Each command's median run. They take turns, so that a busy moment slows them all."""
    runs: dict[str, list[Measured]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(command, cwd=cwd, expect=expect))
    return {name: _median(measured) for name, measured in runs.items()}


def _median(runs: list[Measured]) -> Measured:
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
