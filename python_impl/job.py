"""One run of one pipeline, from its inputs to a folder of tables. The command and the worker both call it."""

import json
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from . import bayes_score, enem_math, exam_score, pass_fail, robot_strategy
from .shared.columns import to_number
from .shared.loader import Inputs
from .shared.output import Tables, from_rows, write_table
from .shared.refusal import Fault, Refusal

PIPELINES = {
    "pass_fail": pass_fail,
    "exam_score": exam_score,
    "enem_math": enem_math,
    "robot_strategy": robot_strategy,
    "bayes_score": bayes_score,
}
EXTRAS = ["rejected.csv", "versions.json", "comparison.csv", "forecast.png"]
VERSIONS = {
    "python": platform.python_version(),
    "numpy": np.__version__,
    "pandas": pd.__version__,
    "scikit-learn": sklearn.__version__,
}


class UsageError(Exception):
    """The request is wrong, whatever its files hold."""


def run(suite: str, inputs: Inputs, params: Mapping[str, Any], output: Path) -> Tables | Refusal:
    """Write the pipeline's tables, or else rejected.csv, and return the same."""
    check_names("suite", [suite], list(PIPELINES))
    pipeline = PIPELINES[suite]
    check_inputs(inputs, pipeline.INPUTS)
    settings = settle_params(params, pipeline.PARAMS)
    clear(output, [*(f"{table}.csv" for table in pipeline.TABLES), *EXTRAS], inputs)
    (output / "versions.json").write_text(json.dumps(VERSIONS))
    try:
        # The loader has checked every number, and settle_params every setting.
        with (
            sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
            pd.option_context("future.infer_string", False),  # text goes straight back to numpy
        ):
            tables: Tables = pipeline.run(inputs, **settings)
    except Refusal as refusal:
        write_table(output / "rejected.csv", from_rows(Fault._fields, refusal.faults))
        return refusal
    for name, table in tables.items():
        write_table(output / f"{name}.csv", table)
    return tables


def check_names(what: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"unknown {what} {name!r}; known: {', '.join(known) or 'none'}")


def check_inputs(inputs: Inputs, names: Sequence[str]) -> None:
    check_names("input", list(inputs), names)
    for name in names:
        if name not in inputs:
            raise UsageError(f"give the input {name}=PATH")
        if not Path(inputs[name]).exists():
            raise UsageError(f"{name}: there is no file {str(inputs[name])!r}")


def settle_params(params: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    check_names("parameter", list(params), list(defaults))
    return {name: settle_param(name, params.get(name), default) for name, default in defaults.items()}


def settle_param(name: str, given: Any, default: Any) -> Any:
    """A default that is a list gives the choices, the first of which applies. Any other is a number."""
    if isinstance(default, list):
        choice = default[0] if given is None else given
        check_names(name, [choice], default)
        return choice
    value = to_number(str(default if given is None else given))
    whole = isinstance(default, int)
    if value is None or not 1e-9 <= value <= 1e9 or (whole and not value.is_integer()):
        kind = "a whole number from 1" if whole else "a number from 1e-9"
        raise UsageError(f"{name} must be {kind} to 1e9, not {given!r}")
    return int(value) if whole else value


def clear(output: Path, names: Sequence[str], inputs: Inputs) -> None:
    """Remove what an earlier run wrote, so that it cannot be taken for this run's."""
    output.mkdir(parents=True, exist_ok=True)
    earlier = [path for path in output.iterdir() if path.name in names]
    for path in earlier:
        if path.exists() and any(path.samefile(source) for source in inputs.values()):
            raise UsageError(f"the input {str(path)!r} would be overwritten; choose another output folder")
    for path in earlier:
        path.unlink()
