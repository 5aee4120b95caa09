"""Writes a project with one suite for each pipeline of the corpus, on synthetic students, and audits it."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import ROOT

from .catalogue import CORPUS
from .corpus import AWKWARD

TABLES = {
    "state": {"key": {"name": "string"}, "columns": {"value": "float"}, "allow_empty": True},
    "predictions": {"key": {"id": "string"}, "columns": {"prediction": "float"}},
}
AUDIT = {
    "holdout": {"input": "rows", "column": "cohort", "equals": "holdout"},
    "id": "id",
    "label": "passed",
    "fitted": ["state"],
    "predictions": {"table": "predictions", "column": "prediction"},
    "features": {
        "attendance": {"range": [0, 100]},
        "hours": {"range": [0, 40]},
        "commute": {"range": [0, 120]},
        "sleep": {"range": [0, 24], "nullable": True},
        "school": {"categories": "open"},
    },
}


def students(size: int, seed: int) -> pd.DataFrame:
    """Half train, a sixth validate and a third are held out. Passes and fails alternate."""
    rng, row = np.random.default_rng(seed), np.arange(size)
    passed = row % 2
    return pd.DataFrame(
        {
            "id": [f"s{number}" for number in row],
            "cohort": np.select([row < size / 2, row < size * 2 / 3], ["train", "validation"], "holdout"),
            "attendance": rng.normal(57 + 16 * passed, 11).clip(20, 97).round(),
            "hours": rng.normal(8 + 4 * passed, 4).clip(0.5, 30).round(1),
            "commute": rng.uniform(5, 80, size).round(),
            "sleep": np.where(row % 5 == 3, np.nan, rng.normal(6.5 + passed, 1).round(1)),
            "school": rng.choice(["east", "north", "south", "west"], size, p=[0.4, 0.3, 0.2, 0.1]),
            "fold": row // 2 % 3 + 1,
            "score": rng.normal(45 + 20 * passed, 6).round(1),
            "passed": passed,
        }
    )


def audit(folder: Path, names: Iterable[str], size: int, seed: int = 0) -> dict[str, dict[str, Any]]:
    """For each pipeline and side ("clean" or "leaky"), "convicted", "cleared" or "inconclusive"."""
    rows = students(size, seed)
    rows.to_csv(folder / "rows.csv", index=False)
    held = rows["cohort"] == "holdout"
    rows[~held].to_csv(folder / "train.csv", index=False)
    rows[held].drop(columns=["score", "passed"]).to_csv(folder / "test.csv", index=False)
    suites = {name: _suite(name) for name in names}
    lines = [f"implementations = {_toml(_implementations())}"]
    lines += [f"suites.{name} = {_toml(suite)}" for name, suite in suites.items()]
    (folder / "polyglot-parity.toml").write_text("\n".join(lines) + "\n")
    command = [sys.executable, "-m", "polyglot_parity", "audit", "--json", "report.json"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    (folder / "report.txt").write_text(ran.stdout + ran.stderr)
    audits = json.loads((folder / "report.json").read_text())["audits"]
    if len(audits) != len(suites):
        raise RuntimeError(ran.stdout + ran.stderr)
    return {found["suite"]: {name[-5:]: _verdict(found, name) for name in found["runs"]} for found in audits}


def _verdict(found: dict[str, Any], implementation: str) -> str:
    statuses = {rule["status"] for rule in found["rules"] if rule["implementation"] == implementation}
    return (
        "convicted" if "broken" in statuses else "inconclusive" if "inconclusive" in statuses else "cleared"
    )


def _implementations() -> dict[str, Any]:
    commands = {
        "python": ["{python}", "-m", "benchmarks.leaks.worker"],
        "ruby": ["bundle", "exec", "ruby", str(ROOT / "benchmarks/leaks/rumale.rb")],
    }
    env = {"PYTHONPATH": str(ROOT), "BUNDLE_GEMFILE": str(ROOT / "Gemfile"), "OMP_NUM_THREADS": "1"}
    return {
        f"{language}_{side}": {"command": [*command, side], "warm": True, "fork": True, "env": env}
        for language, command in commands.items()
        for side in ("clean", "leaky")
    }


def _suite(name: str) -> dict[str, Any]:
    found = CORPUS[name]
    sides = ["clean"] if found.kind == AWKWARD else ["clean", "leaky"]
    files = ["train", "test"] if "train" in found.declares else ["rows"]
    return {
        "implementations": [f"{'python' if found.pipeline else 'ruby'}_{side}" for side in sides],
        "inputs": {file: f"{file}.csv" for file in files},
        "tables": TABLES,
        "audit": {key: value for key, value in (AUDIT | found.declares).items() if value is not None},
    }


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(part)}" for key, part in value.items()) + " }"
    return json.dumps(value)
