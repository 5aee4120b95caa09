"""The Python interface. Import these names from `polyglot_parity`."""

import math
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from polyglot_parity.config import load_project
from polyglot_parity.errors import ParityError, UsageError
from polyglot_parity.jobs import audit as audit_job
from polyglot_parity.jobs import check as check_job
from polyglot_parity.jobs.diff import diff_files
from polyglot_parity.model.report import Report
from polyglot_parity.model.schema import Column
from polyglot_parity.report import terminal
from polyglot_parity.report.file_diff import describe
from polyglot_parity.tables import parquet_bytes

__all__ = ["ParityError", "Report", "UsageError", "as_text", "assert_tables_match", "audit", "check"]

AnyPath = str | os.PathLike[str]


def check(
    *patterns: str,
    root: AnyPath = ".",
    without: str | Sequence[str] = (),
    changed: bool = False,
    isolate: bool = False,
    jobs: int | None = None,
) -> Report:
    """As `polyglot-parity check`, run from `root`. The report is true only when everything is verified."""
    project = load_project(Path(root))
    return check_job.check(
        project, patterns, without=_names(without), changed=changed, isolate=isolate, jobs=jobs
    )


def audit(*suites: str, root: AnyPath = ".", jobs: int | None = None) -> Report:
    """As `polyglot-parity audit`, run from `root`."""
    return audit_job.audit(load_project(Path(root)), suites, jobs=jobs)


def as_text(report: Report) -> str:
    """What the command line would print."""
    return click.unstyle(terminal.render(report))


def assert_tables_match(
    left: AnyPath | Any,
    right: AnyPath | Any,
    *,
    key: str | Sequence[str] = (),
    abs: float = 0,
    rel: float = 0,
) -> None:
    """As `polyglot-parity diff`, on files or on whatever `pyarrow.table` takes, such as a data frame."""
    __tracebackhide__ = True
    if not (0 <= abs < math.inf and 0 <= rel < math.inf):
        raise UsageError("abs and rel must be finite, and 0 or more.")
    tolerance = Column(abs=abs, rel=rel)
    with tempfile.TemporaryDirectory() as folder:
        found = diff_files(
            _file(left, Path(folder, "left")), _file(right, Path(folder, "right")), _names(key), tolerance
        )
    if not found.equal:
        raise AssertionError(
            click.unstyle("\n".join(describe(found, "left", "right", _names(key), tolerance)))
        )


def _file(table: AnyPath | Any, spare: Path) -> Path:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    path = spare.with_suffix(".parquet")
    path.write_bytes(parquet_bytes(pa.table(table)))
    return path


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
