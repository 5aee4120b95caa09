"""Decides which row of one table goes with which row of the other."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import Rows, from_numpy
from polyglot_parity.compare import keys
from polyglot_parity.compare.cells import BLOCK, EXACT, unequal
from polyglot_parity.compare.text import key_text
from polyglot_parity.model.diff import Keys

Key = Sequence[pa.Array]
KeyText = Callable[[Key, int], tuple[str, ...]]
Spread = Callable[[Callable[[int], None], Iterable[int]], Iterable[None]]  # `map`, or one that uses threads


class Pairing(NamedTuple):
    """Row left[i] goes with row right[i], in the left table's order."""

    left: Rows | range
    right: Rows | range
    missing: Keys = Keys()
    extra: Keys = Keys()
    duplicated: Keys = Keys()

    @property
    def unpaired(self) -> tuple[Keys, Keys, Keys]:
        return self.missing, self.extra, self.duplicated


def pick(array: pa.Array, rows: Rows | range) -> pa.Array:
    if isinstance(rows, range):
        return array.slice(rows.start, len(rows))
    return pc.take(array, from_numpy(rows), boundscheck=False)


def by_position(left_rows: int, right_rows: int, sample: int) -> Pairing:
    shared = min(left_rows, right_rows)
    if left_rows == right_rows:
        return Pairing(range(shared), range(shared))
    missing, extra = (_named((), range(shared, rows), sample) for rows in (left_rows, right_rows))
    return Pairing(range(shared), range(shared), missing, extra)


def by_key(left: Key, right: Key, sample: int, spread: Spread = map, text: KeyText = key_text) -> Pairing:
    """Keys that match row for row pair that way. Otherwise a repeated key pairs nowhere."""
    size = len(left[0])
    if size == len(right[0]) and all(map(same_keys, left, right)):
        return by_position(size, size, sample)

    hashed = min(size, len(right[0])) >= keys.HASH_FROM
    partner = _hashed_partners(left, right, spread) if hashed else np.full(size, -1)
    left_rest = (partner < 0).nonzero()[0]
    if not len(left_rest) and size == len(right[0]):
        return Pairing(range(size), partner)
    free = np.ones(len(right[0]) + 1, bool)
    free[partner] = False
    right_rest = free[:-1].nonzero()[0]

    rest = [
        pa.concat_arrays([pick(a, left_rest), pick(b, right_rest)]) for a, b in zip(left, right, strict=True)
    ]
    coded = keys.codes(rest)
    left_codes, right_codes = coded[: len(left_rest)], coded[len(left_rest) :]
    in_left, in_right = (np.bincount(side, minlength=len(coded)) for side in (left_codes, right_codes))
    right_row = np.full(len(coded), -1)
    right_row[right_codes] = right_rest
    partner[left_rest] = np.where((in_left == 1) & (in_right == 1), right_row, -1)[left_codes]

    first = np.diff(np.maximum.accumulate(coded), prepend=-1).nonzero()[0]  # each code's first row in `rest`
    in_left, in_right = in_left[: len(first)], in_right[: len(first)]
    paired = (partner >= 0).nonzero()[0]
    return Pairing(
        range(size) if len(paired) == size else paired,
        partner if len(paired) == size else partner[paired],
        missing=_named(rest, first[(in_left == 1) & (in_right == 0)], sample, text),
        extra=_named(rest, first[(in_left == 0) & (in_right == 1)], sample, text),
        duplicated=_named(rest, first[(in_left > 1) | (in_right > 1)], sample, text),
    )


def same_keys(left: pa.Array, right: pa.Array) -> bool:
    # Arrow holds that NaN differs from itself.
    return left.equals(right) or (pa.types.is_floating(left.type) and not unequal(EXACT, left, right).any())


def _hashed_partners(left: Key, right: Key, spread: Spread) -> Rows:
    """For each left row, the right row that alone shares its hash and does have its key; otherwise -1."""
    # Sorting words of hash and row number is several times quicker than a hash table or an argsort.
    size, total = len(left[0]), len(left[0]) + len(right[0])
    row_bits = np.uint64((1 << total.bit_length()) - 1)
    words = [np.empty(len(key[0]), np.uint64) for key in (left, right)]
    partner: Rows = np.full(size, -1, np.int32 if total < 2**31 else np.int64)

    def sort(side: int) -> None:
        for start in range(0, len(words[side]), BLOCK):
            hashed = keys.hashes((left, right)[side], start)
            hashed &= ~row_bits
            first = start + side * size
            rows = np.arange(first, first + len(hashed), dtype=np.uint64)
            np.bitwise_or(hashed, rows, out=words[side][start : start + BLOCK])
        words[side].sort()

    def couple(part: int) -> None:
        """Two neighbours of one hash, a left row and a right row, with other hashes on both sides."""
        both = np.concatenate([pieces[part] for pieces in parts])
        both.sort()
        alike = np.concatenate([[False], (both[1:] ^ both[:-1]) <= row_bits, [False]])
        rows = np.bitwise_and(both, row_bits, out=both).view(np.int64)
        at = (alike[1:-1] & ~alike[:-2] & ~alike[2:] & (rows[:-1] < size) & (rows[1:] >= size)).nonzero()[0]
        partner[rows.take(at)] = rows[1:].take(at) - size

    def verify(start: int) -> None:
        block = partner[start : start + BLOCK]
        candidates = np.maximum(block, 0)
        for a, b in zip(left, right, strict=True):
            block[unequal(EXACT, a.slice(start, BLOCK), pick(b, candidates))] = -1

    list(spread(sort, (0, 1)))
    cuts = words[0][BLOCK // 2 :: BLOCK // 2] & ~row_bits  # never between two words of one hash
    parts = [np.split(side, side.searchsorted(cuts)) for side in words]
    list(spread(couple, range(len(cuts) + 1)))
    list(spread(verify, range(0, size, BLOCK)))
    return partner


def _named(key: Key, rows: Rows | range, sample: int, text: KeyText = key_text) -> Keys:
    return Keys(len(rows), tuple(text(key, int(row)) for row in rows[:sample]))
