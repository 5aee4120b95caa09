"""Decides which row of one table goes with which row of the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Rows, from_numpy
from polyglot_parity.compare import keys
from polyglot_parity.compare.cells import EXACT, unequal
from polyglot_parity.compare.text import key_text
from polyglot_parity.model.diff import Keys

Key = Sequence[pa.Array]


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
    return array.take(from_numpy(rows))


def by_position(left_rows: int, right_rows: int, sample: int) -> Pairing:
    shared = min(left_rows, right_rows)
    if left_rows == right_rows:
        return Pairing(range(shared), range(shared))
    missing, extra = (_named((), range(shared, rows), sample) for rows in (left_rows, right_rows))
    return Pairing(range(shared), range(shared), missing, extra)


def by_key(left: Key, right: Key, sample: int) -> Pairing:
    """Keys that match row for row pair that way. Otherwise a repeated key pairs nowhere."""
    size = len(left[0])
    if size == len(right[0]) and all(map(same_keys, left, right)):
        return by_position(size, size, sample)

    hashed = min(size, len(right[0])) >= keys.HASH_FROM
    partner = _hashed_partners(left, right) if hashed else np.full(size, -1)
    left_rest = (partner < 0).nonzero()[0]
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
        missing=_named(rest, first[(in_left == 1) & (in_right == 0)], sample),
        extra=_named(rest, first[(in_left == 0) & (in_right == 1)], sample),
        duplicated=_named(rest, first[(in_left > 1) | (in_right > 1)], sample),
    )


def same_keys(left: pa.Array, right: pa.Array) -> bool:
    # Arrow holds that NaN differs from itself.
    return left.equals(right) or (pa.types.is_floating(left.type) and not unequal(EXACT, left, right).any())


def _hashed_partners(left: Key, right: Key) -> Rows:
    """For each left row, the right row that alone shares its hash and does have its key; otherwise -1."""
    size = len(left[0])
    # Sorting words of hash and row number is several times quicker than a hash table or an argsort.
    words = np.concatenate([keys.hashes(left), keys.hashes(right)])
    row_bits = np.uint64((1 << len(words).bit_length()) - 1)
    words &= ~row_bits
    words |= np.arange(len(words), dtype=np.uint64)
    words.sort()
    alike = np.concatenate([[False], (words[1:] ^ words[:-1]) <= row_bits, [False]])
    words &= row_bits
    rows = words.view(np.int64)
    couples = (alike[1:-1] & ~alike[:-2] & ~alike[2:] & (rows[:-1] < size) & (rows[1:] >= size)).nonzero()[0]
    partner = np.full(size, -1)
    partner[rows[couples]] = rows[couples + 1] - size
    candidates = np.maximum(partner, 0)
    for a, b in zip(left, right, strict=True):
        partner[unequal(EXACT, a, pick(b, candidates))] = -1
    return partner


def _named(key: Key, rows: Rows | range, sample: int) -> Keys:
    return Keys(len(rows), tuple(key_text(key, int(row)) for row in rows[:sample]))
