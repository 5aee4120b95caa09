"""Adds up the differences in one column, a piece at a time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Floats, Rows, from_numpy
from polyglot_parity.compare.cells import (
    BLOCK,
    NO_ERRORS,
    SCREEN_FROM,
    Errors,
    errors_at,
    gaps,
    tolerance_used,
    unequal,
)
from polyglot_parity.compare.text import scalar_text
from polyglot_parity.model.diff import CellDiff, ColumnDiff
from polyglot_parity.model.schema import Column


class Cell(NamedTuple):
    gap: float
    left_row: int
    right_row: int
    left: pa.Scalar
    right: pa.Scalar


class Tally:
    """The worst cells are those with no gap to measure, then those with the largest, then the earliest."""

    def __init__(self, name: str, column: Column, *, worst: int, usage: bool = False) -> None:
        self.name = name
        self.column = column
        self.keep = worst
        self.usage = usage and bool(column.abs or column.rel or column.error)
        self.differing = 0
        self.largest_gap: float | None = None
        self.used: float | None = None
        self.worst: list[Cell] = []

    def add(
        self,
        left: pa.Array,
        right: pa.Array,
        left_rows: Rows | range,
        right_rows: Rows | range,
        errors: Errors = NO_ERRORS,
    ) -> None:
        """Compare paired cells, which come from these rows of each table."""
        if self.usage and pa.types.is_floating(left.type):
            self.used = _larger(self.used, tolerance_used(self.column, left, right, errors))
        if len(left) < SCREEN_FROM and left.equals(right):
            return
        for start in range(0, len(left), BLOCK):
            block = slice(start, start + BLOCK)
            a, b = left.slice(start, BLOCK), right.slice(start, BLOCK)
            found = unequal(self.column, a, b, errors_at(errors, block)).nonzero()[0]
            if len(found):
                self._record(a, b, found, left_rows[block], right_rows[block])

    def absorb(self, other: "Tally") -> None:
        """Add what another found in other rows of the same column."""
        self.differing += other.differing
        self.largest_gap = _larger(self.largest_gap, other.largest_gap)
        self.worst += other.worst
        self._trim()

    def result(self, key_of: Callable[[int], tuple[str, ...]]) -> ColumnDiff:
        """`key_of` names a row of the left table."""
        worst = tuple(
            CellDiff(key_of(row), row, other, scalar_text(a), scalar_text(b), gap if gap < math.inf else None)
            for gap, row, other, a, b in self.worst
        )
        return ColumnDiff(self.name, self.differing, self.largest_gap, self.used, worst)

    def _record(
        self, left: pa.Array, right: pa.Array, found: Rows, left_rows: Rows | range, right_rows: Rows | range
    ) -> None:
        self.differing += len(found)
        gap = gaps(left, right, found)
        self.largest_gap = _larger(self.largest_gap, float(gap.max(initial=0, where=gap < np.inf)) or None)
        if not self.keep:
            return
        floor = self.worst[-1].gap if len(self.worst) == self.keep else 0
        contenders = (gap >= floor).nonzero()[0]
        if not len(contenders):
            return
        chosen = contenders[_largest(gap[contenders], self.keep)]
        # A scalar taken from the block itself would keep all of it in memory.
        taken = from_numpy(found[chosen])
        for i, a, b in zip(chosen, left.take(taken), right.take(taken), strict=True):
            self.worst.append(Cell(float(gap[i]), int(left_rows[found[i]]), int(right_rows[found[i]]), a, b))
        self._trim()

    def _trim(self) -> None:
        self.worst.sort(key=lambda cell: (-cell.gap, cell.left_row))
        del self.worst[self.keep :]


def _largest(values: Floats, count: int) -> Rows:
    """Where the largest values are; of equal ones, the first."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    return np.concatenate([(values > least).nonzero()[0], (values == least).nonzero()[0]])[:count]


def _larger(a: float | None, b: float | None) -> float | None:
    return b if a is None else a if b is None else max(a, b)
