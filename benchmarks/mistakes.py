"""Plants each edit of mistakes.toml in a copy of the project, and runs `check` on the suite it affects.

Words given as arguments select the edits whose suite or description holds one.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.measure import ROOT, print_table

COPIED = ("python_impl", "ruby_fixture", "cases", "golden", "requirements")
INNOCENT = ("matched", "known")
WITH_CONFUSION = ("pass_fail", "robot_strategy")


@dataclass(frozen=True)
class Edit:
    suite: str
    what: str
    file: str
    old: str
    new: str
    kind: str = ""

    @property
    def side(self) -> str:
        return "ruby" if self.file.endswith(".rb") else "python"

    def applied(self) -> str:
        source = (ROOT / self.file).read_text(encoding="utf-8")
        if source.count(self.old) != 1:
            raise ValueError(f"{self.what}: {self.old!r} is in {self.file} {source.count(self.old)} times")
        return source.replace(self.old, self.new)


@dataclass(frozen=True)
class Verdict:
    exit_code: int
    failed: list[dict[str, Any]]  # the cases, as in the JSON report

    def blames(self, side: str) -> bool:
        """Whether it is a finding, in which every failing case blames that side and no other."""
        blamed = {name for c in self.failed for name, s in c["implementations"].items() if s not in INNOCENT}
        return self.exit_code == 1 and blamed == {side}

    def counts_differ(self, suffix: str = "") -> bool:
        """A case in which only one side refuses, and so has no counts, is a difference too."""
        return any(
            "confusion" in comparison["tables"] or (not comparison["same_outcome"] and _one_answers(case))
            for case in self.failed
            for comparison in case["comparisons"]
            if case["id"].endswith(suffix)
        )


def _one_answers(case: dict[str, Any]) -> bool:
    return any(" answers" in grid["caption"] for finding in case["findings"] for grid in finding["grids"])


def load(group: str, words: Sequence[str] = ()) -> list[Edit]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[group]
    edits = [Edit(**entry) for entry in entries]
    return [edit for edit in edits if not words or any(w in f"{edit.suite} {edit.what}" for w in words)]


def check(edit: Edit, case: str = "*") -> Verdict:
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        for folder in COPIED:
            shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
        for file in ("polyglot-parity.toml", "Gemfile.lock"):
            shutil.copy(ROOT / file, copy)
        (copy / edit.file).write_text(edit.applied(), encoding="utf-8")
        command = [sys.executable, "-m", "polyglot_parity", "check", f"{edit.suite}/{case}", "--json", "out"]
        env = os.environ | {"BUNDLE_GEMFILE": str(ROOT / "Gemfile")}
        exit_code = subprocess.run(command, cwd=copy, env=env, capture_output=True).returncode
        cases = json.loads((copy / "out").read_bytes())["cases"]
    return Verdict(exit_code, [case for case in cases if case["status"] != "passed"])


def main(words: Sequence[str]) -> int:
    mistakes = {edit: check(edit) for edit in load("mistakes", words)}
    print_table(
        ("Suite", "Side", "Mistake", "Caught and blamed", "Cases", "First difference", "By confusion counts"),
        (
            (
                edit.suite,
                edit.side,
                edit.what,
                "yes" if verdict.blames(edit.side) else f"NO (exit {verdict.exit_code})",
                len(verdict.failed),
                verdict.failed[0]["first_difference"] if verdict.failed else "",
                ("yes" if verdict.counts_differ() else "no") if edit.suite in WITH_CONFUSION else "",
            )
            for edit, verdict in mistakes.items()
        ),
    )
    harmless = {edit: check(edit).exit_code for edit in load("harmless", words)}
    rows = ((e.suite, e.side, e.what, f"YES (exit {code})" if code else "no") for e, code in harmless.items())
    print_table(("Suite", "Side", "Harmless change", "Alarm"), rows)

    caught = [verdict.blames(edit.side) for edit, verdict in mistakes.items()]
    counted = [verdict for edit, verdict in mistakes.items() if edit.suite in WITH_CONFUSION]
    scores = {
        "Mistakes caught, with the right side blamed": caught,
        "Caught by confusion counts alone, in the suites that have them": [
            v.counts_differ() for v in counted
        ],
        "Caught by the baseline case's confusion counts alone": [
            v.counts_differ("/baseline") for v in counted
        ],
        "Harmless changes that raised an alarm": [code != 0 for code in harmless.values()],
    }
    print_table(("Score", ""), ((name, f"{sum(found)} of {len(found)}") for name, found in scores.items()))
    return int(not all(caught) or any(harmless.values()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
