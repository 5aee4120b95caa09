"""Conversions between Arrow, numpy and Python. pyarrow's own import pandas, which is slow to load."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Rows = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]

ARROW_TYPES = {"float": pa.float64(), "int": pa.int64(), "string": pa.string(), "bool": pa.bool_()}
_TYPE_NAMES = {type_: name for name, type_ in ARROW_TYPES.items()}
_NUMBERS = {pa.from_numpy_dtype(np.dtype(code)): np.dtype(code) for code in "bhiqBHIQefd"}


def type_name(type_: pa.DataType) -> str:
    """A type as a suite declares it, or as Arrow spells any other."""
    return _TYPE_NAMES.get(type_) or str(type_)


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One contiguous array, without a copy where it is one already."""
    if not isinstance(array, pa.ChunkedArray):
        return array
    if array.num_chunks == 1:
        return array.chunk(0)
    return pa.concat_arrays(array.chunks) if array.num_chunks else pa.nulls(0, array.type)


def stored(array: pa.Array) -> NDArray[Any]:
    """A read-only view of the numbers, or the booleans, of an array. Null cells hold anything."""
    if array.type == ARROW_TYPES["bool"]:
        return _bits(array, 1)
    dtype = _NUMBERS[array.type]
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def nulls(array: pa.Array | pa.ChunkedArray) -> Mask:
    if array.null_count in (0, len(array)):
        return np.full(len(array), bool(array.null_count))
    return ~_bits(whole(array), 0)


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Numbers and booleans as themselves, or as floats with NaN where any is null; the rest as objects."""
    array = whole(array)
    if array.type not in _NUMBERS and array.type != ARROW_TYPES["bool"]:
        return np.fromiter(array.to_pylist(), object, len(array))
    return np.where(nulls(array), np.nan, stored(array)) if array.null_count else stored(array)


def from_numpy(values: NDArray[Any], null: Mask | None = None) -> pa.Array:
    """NaN stays NaN: only the cells marked in `null` become null."""
    if values.dtype.kind in "OUT":
        cells = values if null is None else np.where(null, np.array(None), values.astype(object))
        return strings(cells.tolist())
    data = packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if null is None else packed(~null)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def strings(values: Sequence[str | None]) -> pa.Array:
    encoded = [value.encode() if value else b"" for value in values]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int32, len(values) + 1)
    validity = packed(np.array([value is not None for value in values])) if None in values else None
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(ARROW_TYPES["string"], len(values), buffers)


def string_bytes(array: pa.Array) -> tuple[NDArray[np.integer[Any]], NDArray[np.uint8]]:
    """The bytes of a non-empty string array, and the offsets in them at which its cells start and end."""
    _, offsets, data = array.buffers()
    dtype = np.dtype(np.int64 if pa.types.is_large_string(array.type) else np.int32)
    bounds = np.frombuffer(offsets, dtype, len(array) + 1, array.offset * dtype.itemsize)
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def _bits(array: pa.Array, buffer: int) -> Mask:
    first, skipped = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)


def packed(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
