"""Turns keys into numbers: quickly by a hash, which may collide, or exactly by a code."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polyglot_parity.arrays import ARROW_TYPES, Rows, from_numpy, nulls, stored, string_bytes
from polyglot_parity.compare.cells import BLOCK, plain

Words = NDArray[np.uint64]

HASH_FROM = 2000  # rows; fewer are quicker to code exactly
_HASHED_BYTES = 128  # longer keys that start alike collide, and are told apart exactly
_TEXT = (ARROW_TYPES["string"], pa.large_string())
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def codes(keys: Sequence[pa.Array]) -> Rows:
    """A number for each row, counting from 0, that two rows share only if their keys are equal."""
    combined = _codes(_canonical(keys[0]))
    for key in keys[1:]:
        combined = _codes(from_numpy(combined * len(key) + _codes(_canonical(key))))
    return combined


def hashes(keys: Sequence[pa.Array], start: int) -> Words:
    """A hash, best in its high bits, of each key in the block of rows from `start`. Equal keys hash alike."""
    parts = [_canonical(key.slice(start, BLOCK)) for key in keys]
    hashed = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        hashed ^= np.where(nulls(part), _ODD, _words(part)) if part.null_count else _words(part)
        hashed *= _ODD
        hashed ^= hashed >> np.uint64(32)
        hashed *= _ODD
    return hashed


def repeated_rows(keys: Sequence[pa.Array]) -> Rows:
    """The rows whose key an earlier row has too."""
    if len(keys[0]) >= HASH_FROM:
        hashed = np.concatenate([hashes(keys, start) for start in range(0, len(keys[0]), BLOCK)])
        hashed.sort()
        if np.all(hashed[1:] != hashed[:-1]):
            return np.empty(0, np.int64)
    coded = codes(keys)  # which count up in order of first appearance
    return (coded[1:] <= np.maximum.accumulate(coded[:-1])).nonzero()[0] + 1


def _canonical(key: pa.Array) -> pa.Array:
    """One bit pattern for both zeros, and one for every NaN."""
    key = plain(key)
    if not pa.types.is_floating(key.type):
        return key
    values = stored(key).astype(np.float64)
    return from_numpy(np.where(values == 0, 0.0, np.where(np.isnan(values), np.nan, values)), nulls(key))


def _codes(key: pa.Array) -> Rows:
    return stored(pc.dictionary_encode(key, null_encoding="encode").indices).astype(np.int64)


def _words(key: pa.Array) -> Words:
    if key.type in _TEXT:
        return _text_words(key)
    if pa.types.is_primitive(key.type) and key.type.bit_width in (32, 64):
        return stored(key.view(pa.uint64() if key.type.bit_width == 64 else pa.uint32())).astype(np.uint64)
    return np.zeros(len(key), np.uint64)  # any other type is left to the exact codes


def _text_words(key: pa.Array) -> Words:
    lengths, pieces = split_text(key)
    hashed = lengths.astype(np.uint64)
    for place, words in enumerate(islice(pieces, _HASHED_BYTES // 8)):
        # Past its end a cell adds zero, so its hash does not depend on the length of its neighbours.
        words *= np.uint64(pow(int(_ODD), 8 * place + 1, 1 << 64))
        words ^= words >> np.uint64(29)
        hashed += words
    return hashed


def split_text(key: pa.Array) -> tuple[NDArray[np.intp], Iterator[Words]]:
    """Each cell's length, and then its bytes, eight at a time, with zeros past its end."""
    bounds, data = string_bytes(key)
    starts, lengths = bounds[:-1].astype(np.intp), np.diff(bounds).astype(np.intp)
    padded = np.concatenate([data, np.zeros(_HASHED_BYTES + 8, np.uint8)])
    longest, shortest = int(lengths.max()), int(lengths.min())

    def words(skip: int) -> Words:
        if longest == shortest:
            found: Words = np.ndarray(len(key), "<u8", padded, skip, (longest,)).copy()
        else:  # of the eight bytes that start at each byte
            found = np.ndarray(len(data) + 1, "<u8", padded, skip, (1,))[starts]
        if shortest < skip + 8:
            found &= _LOW_BYTES.take(lengths - skip, mode="clip")
        return found

    return lengths, map(words, range(0, longest, 8))
