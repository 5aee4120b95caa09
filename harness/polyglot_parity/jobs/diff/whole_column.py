"""A whole column of a file, as one array."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Rows, nulls, packed, stored, string_bytes, whole
from polyglot_parity.jobs.diff.parquet_source import CODED_TEXT, ParquetSource

_LARGE = {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}  # a column may pass 2 GB


def load_column(source: ParquetSource, name: str, type_: pa.DataType, words: Rows | None = None) -> pa.Array:
    """In numpy's memory where possible: its huge pages are quicker to fill and pick from.

    It may keep its numbers, or the offsets of its text, in `words`: one more than the file has rows.
    """
    pieces = (piece for [piece] in source.batches({name: type_}))
    if type_ == CODED_TEXT:
        return whole(pa.chunked_array(pieces, type_).unify_dictionaries())
    if type_ not in (pa.int64(), pa.float64(), pa.string()):
        return join_pieces(pieces, type_)
    is_text = type_ == pa.string()
    words = np.empty(source.rows + 1, np.int64) if words is None else words
    words[0] = 0
    text = np.empty(int(source.rows * source.bytes_per_row(name, type_)) if is_text else 0, np.uint8)
    valid, start = None, 0
    for piece in pieces:
        stop = start + len(piece)
        if is_text:
            bounds, data = string_bytes(piece)
            used = words[start]
            if used + len(data) > len(text):
                text = np.concatenate([text, np.empty(len(text) // 2 + len(data), np.uint8)])
            text[used : used + len(data)] = data
            np.add(bounds, used, out=words[start : stop + 1])
        else:
            words[start:stop] = stored(piece).view(np.int64)
        if piece.null_count:
            valid = np.ones(source.rows, bool) if valid is None else valid
            valid[start:stop] = ~nulls(piece)
        start = stop
    buffers = [None if valid is None else packed(valid), pa.py_buffer(words)] + [pa.py_buffer(text)] * is_text
    return pa.Array.from_buffers(_LARGE.get(type_, type_), source.rows, buffers)


def join_pieces(pieces: Iterable[pa.Array], type_: pa.DataType) -> pa.Array:
    large = _LARGE.get(type_, type_)
    return whole(pa.chunked_array([piece.cast(large) for piece in pieces], large))
