"""Compares two Parquet or CSV files of any size."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import type_name
from polyglot_parity.errors import ParityError, TableError, UsageError
from polyglot_parity.jobs.diff import column_types
from polyglot_parity.jobs.diff.csv_body import ReadAgainError
from polyglot_parity.jobs.diff.csv_source import CsvSource, MisfitError
from polyglot_parity.jobs.diff.in_step import compare_in_step
from polyglot_parity.jobs.diff.joined import compare_joined, default_memory, memory_needed
from polyglot_parity.jobs.diff.parquet_source import ParquetSource, is_parquet
from polyglot_parity.jobs.diff.plan import Plan, Source
from polyglot_parity.model.diff import FileDiff, TableDiff
from polyglot_parity.model.schema import Column
from polyglot_parity.wording import listed, suggestion


def diff_files(
    left_path: Path,
    right_path: Path,
    key: Sequence[str],
    tolerance: Column,
    *,
    worst: int = 5,
    memory: int | None = None,
    decimal_comma: bool = False,
) -> FileDiff:
    """`tolerance` holds for every float outside the key. A join that needs over `memory` bytes uses disk."""
    # Once glibc has freed a block this large, it keeps smaller ones instead of faulting each in afresh.
    np.empty(30 << 20, np.uint8)
    left, right = (_open(path, key, decimal_comma) for path in (left_path, right_path))
    if not set(left.names) & set(right.names):
        raise UsageError(
            f"the files share no column: {left.path} has {listed(left.names)}; "
            f"{right.path} has {listed(right.names)}"
        )

    titles = [side.titles for side in (left, right) if isinstance(side, CsvSource) and side.titles]
    if not key and titles[1:] and titles[0] != titles[1]:  # a key would confirm the header
        raise ParityError(
            f"{left.path} and {right.path} differ above what seems to be their header, {listed(left.names)}. "
            "If those lines are titles, remove them or give --key; if data, give every row the same columns"
        )

    def attempt(*, read_all: bool) -> tuple[Plan, TableDiff]:
        types = column_types.choose(left, right, key, read_all=read_all)
        plan = Plan(left, right, types, key, tolerance, worst)
        while True:
            with suppress(ReadAgainError):  # at most once from each file
                return plan, compare_in_step(plan) or _join(plan, memory or default_memory())

    try:
        plan, table = attempt(read_all=False)
    except MisfitError:
        if not (isinstance(left, CsvSource) and isinstance(right, CsvSource)):
            raise
        plan, table = attempt(read_all=True)  # the first rows of a CSV file misled about a column's type
    if not table.left_rows and not table.right_rows:
        raise ParityError(f"neither {left.path} nor {right.path} has a row, so nothing was compared")
    notes = [note for side in (left, right) if isinstance(side, CsvSource) for note in side.notes(table)]
    notes += [
        f"{name} is nested: its cells are compared item by item, in order, and floats within the tolerance"
        for name, type_ in plan.types.items()
        if pa.types.is_nested(type_)
    ]
    types = {name: type_name(type_) for name, type_ in plan.types.items()}
    return FileDiff(table.equal, table, types, tuple(dict.fromkeys(notes)))


def _open(path: Path, key: Sequence[str], decimal_comma: bool) -> Source:
    if not path.is_file():
        raise UsageError(f"{path} is not a file; give a Parquet or CSV file")
    try:
        source = ParquetSource(path) if is_parquet(path) else CsvSource(path, key, decimal_comma)
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror or error}") from error
    for name in key:
        if name not in source.names:
            alike = [known for known in source.names if known.casefold() == name.casefold()]
            hint = f'It has "{alike[0]}": letter case counts.' if alike else suggestion(name, source.names)
            raise UsageError(f'{path} has no key column "{name}". {hint}')
    return source


def _join(plan: Plan, memory: int) -> TableDiff:
    needed = memory_needed(plan)
    if needed <= memory:
        return compare_joined(plan)
    try:
        from polyglot_parity.jobs.diff.spilled import compare_spilled
    except ImportError as error:
        raise ParityError(
            f"the rows are in different orders, and pairing them needs about {needed / 1e6:,.0f} MB where "
            f"{memory / 1e6:,.0f} MB is allowed. Raise --memory, or pip install 'polyglot-parity[duckdb]'"
        ) from error
    return compare_spilled(plan, memory)
