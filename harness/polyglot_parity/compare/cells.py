"""When two cells are equal, and how far apart they are."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polyglot_parity.arrays import Floats, Mask, Rows, from_numpy, nulls, stored, to_numpy
from polyglot_parity.model.schema import Column

Errors = tuple[Floats | None, Floats | None]
EXACT = Column()
NO_ERRORS: Errors = (None, None)
BLOCK = 1 << 16  # rows whose intermediate results stay in the processor's cache
SCREEN_FROM = 1000  # cells


@np.errstate(all="ignore")
def allowance(
    column: Column,
    left_values: NDArray[Any],
    right_values: NDArray[Any],
    left_errors: Floats | None = None,
    right_errors: Floats | None = None,
) -> Floats:
    """The gap allowed in each cell. An error that is not a finite, positive number allows nothing."""
    allowed: Floats = np.abs(left_values, dtype=np.float64)
    np.maximum(allowed, np.abs(right_values, dtype=np.float64), out=allowed)
    allowed *= column.rel
    allowed += column.abs
    reported = [np.where((e > 0) & (e < np.inf), e, 0) for e in (left_errors, right_errors) if e is not None]
    if reported:
        allowed += sum(reported)
    return allowed if column.cap is None else np.minimum(allowed, column.cap)


def unequal(column: Column, left: pa.Array, right: pa.Array, errors: Errors = NO_ERRORS) -> Mask:
    """Which cells of two arrays of one type differ."""
    left, right = plain(left), plain(right)
    if pa.types.is_floating(left.type):
        differs = _unequal_floats(column, stored(left), stored(right), errors)
    elif left.equals(right):
        return np.zeros(len(left), bool)
    elif pa.types.is_struct(left.type):
        fields = zip(left.flatten(), right.flatten(), strict=True)
        differs = np.logical_or.reduce([unequal(column, *pair) for pair in fields])
    elif pa.types.is_nested(left.type):
        differs = _unequal_lists(column, left, right)
    else:
        differs = stored(pc.not_equal(left, right))
    if left.null_count or right.null_count:
        left_null, right_null = nulls(left), nulls(right)
        return (differs & ~left_null) | (left_null ^ right_null)
    return differs


@np.errstate(all="ignore")
def gaps(left: pa.Array, right: pa.Array, rows: Rows) -> Floats:
    """|left - right| in these rows, or infinity where that is no finite number."""
    if not (pa.types.is_floating(left.type) or pa.types.is_integer(left.type)):
        return np.full(len(rows), np.inf)
    a, b = stored(left)[rows], stored(right)[rows]
    if a.dtype.kind == "f":
        gap: Floats = np.fmin(np.abs(np.subtract(a, b, dtype=np.float64)), np.inf)
    else:  # unsigned, so that the subtraction is exact
        gap = (np.maximum(a, b).astype(np.uint64) - np.minimum(a, b).astype(np.uint64)).astype(np.float64)
    if left.null_count or right.null_count:
        gap[(nulls(left) | nulls(right))[rows]] = np.inf
    return gap


def errors_at(errors: Errors, rows: Rows | slice) -> Errors:
    left, right = (None if side is None else side[rows] for side in errors)
    return left, right


@np.errstate(all="ignore")
def tolerance_used(column: Column, left: pa.Array, right: pa.Array, errors: Errors) -> float | None:
    """The largest gap / allowance among the cells that have both."""
    a, b = to_numpy(left), to_numpy(right)
    used = np.where(a == b, 0, np.abs(a - b) / allowance(column, a, b, *errors))
    used = used[np.isfinite(used)]
    return float(used.max()) if len(used) else None


def plain(array: pa.Array) -> pa.Array:
    """The same values, in a layout that Arrow's kernels accept."""
    if isinstance(array, pa.ExtensionArray):
        return plain(array.storage)
    if isinstance(array, pa.DictionaryArray):
        return plain(array.dictionary_decode())
    if isinstance(array, pa.MapArray):
        return array.view(pa.list_(array.type.field(0)))
    if isinstance(array, pa.StringViewArray | pa.BinaryViewArray):
        return array.cast(pa.large_binary())
    return array


@np.errstate(all="ignore")
def _unequal_floats(column: Column, a: NDArray[Any], b: NDArray[Any], errors: Errors) -> Mask:
    if column.cap is not None or len(a) < SCREEN_FROM:
        return _beyond(column, a, b, errors)
    # Clear most cells in a few passes. Rounding cannot turn a strict `<` true.
    gap = np.empty(len(a))
    close: Mask = np.zeros(len(a), bool)
    if column.rel:
        np.divide(np.subtract(a, b, out=gap, dtype=np.float64), a, out=gap)
        np.less(np.abs(gap, out=gap), column.rel, out=close)
    if np.count_nonzero(close) < 0.98 * len(a):
        np.subtract(a, b, out=gap, dtype=np.float64)
        close |= np.abs(gap, out=gap) < column.abs if column.abs else gap == 0
    differs = np.logical_not(close, out=close)
    doubtful = differs.nonzero()[0]
    if len(doubtful) > len(a) // 4:
        return _beyond(column, a, b, errors)
    if len(doubtful):
        differs[doubtful] = _beyond(column, a[doubtful], b[doubtful], errors_at(errors, doubtful))
    return differs


def _beyond(column: Column, a: NDArray[Any], b: NDArray[Any], errors: Errors) -> Mask:
    # A gap that is infinite or NaN leaves an excess that is too, whatever the allowance.
    excess = np.abs(np.subtract(a, b, dtype=np.float64))
    excess -= allowance(column, a, b, *errors)
    differs: Mask = ~(excess <= 0)
    if differs.any():
        differs &= (a != b) & ((a == a) | (b == b))
    return differs


def _unequal_lists(column: Column, left: pa.Array, right: pa.Array) -> Mask:
    lengths = to_numpy(pc.list_value_length(left))
    differs: Mask = lengths != to_numpy(pc.list_value_length(right))
    rows = np.flatnonzero(~differs)
    items = [side.take(from_numpy(rows)).flatten() for side in (left, right)]
    differs[np.repeat(rows, lengths[rows].astype(np.int64))[unequal(column, *items)]] = True
    return differs
