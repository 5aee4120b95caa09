"""Which cells of a CSV file are numbers: those that lose nothing by being read as one."""

from mmap import mmap

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import from_numpy, stored, string_bytes
from polyglot_parity.tables import parse

EXACT_BELOW = 2.0**53
SCAN_BYTES = 1 << 18
_ZERO, _SEMICOLON = b"0;"


def to_numbers(text: pa.Array, type_: pa.DataType, *, decimal_comma: bool) -> pa.Array | None:
    """None if any cell is not such a number."""
    if decimal_comma:  # a point would then separate thousands, so it must not parse
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    values = parse(text, type_)
    if values is None and np.any(string_bytes(text)[1] <= ord(" ")):
        values = parse(text := pc.ascii_trim(text, " \t"), type_)
    return None if values is None or _padded(text) or _rounded(text, values) else values


def may_be_rounded(values: pa.Array) -> bool:
    if not pa.types.is_floating(values.type):
        return False
    floats = stored(values)
    return bool(max(np.fmax.reduce(floats, initial=0), -np.fmin.reduce(floats, initial=0)) >= EXACT_BELOW)


def padded_in_file(file: mmap, start: int, stop: int, separator: str) -> int:
    """At least as many as there are cells that start as 007, +44 or 0x1A do, judged without parsing."""
    places, stop = 0, min(stop, len(file))
    masks = np.empty((3, SCAN_BYTES + 1), bool)  # reused, so that they stay in the cache
    for at in range(start, stop, SCAN_BYTES):
        span = max(0, at - 3), min(at + SCAN_BYTES, stop) + 1
        data = np.frombuffer(file, np.int8)[slice(*span)]
        data = np.append(data, np.int8(0)) if span[1] > len(file) else data
        earlier, before, first, second = data[:-4], data[1:-3], data[2:-2], data[3:-1]
        found, test, digits = masks[0, : len(first)], masks[1, : len(first)], masks[2, : len(first) + 1]
        np.equal(first, _ZERO, out=found)
        if file.find(b"+", *span) >= 0:
            found |= first == ord("+")
        np.less(before, ord("."), out=test)  # every line end, space, quote, sign and separator but one
        np.greater_equal(data[3:], _ZERO, out=digits)
        if separator == ";":
            test |= before == _SEMICOLON
            digits &= data[3:] != _SEMICOLON
        found &= test
        if file.find(b'"', *span) >= 0:  # Arrow reads "0"7 as 07
            np.equal(second, ord('"'), out=test)
            test &= digits[1:]
            digits[:-1] |= test
        found &= digits[:-1]
        if found.any():
            count = np.count_nonzero(found)
            # Less those inside a cell, as in 1e-07 or 2027-01-04 09:30.
            found &= np.greater_equal(earlier, _ZERO, out=test)
            if found.any():
                found &= earlier != _SEMICOLON
                count -= sum(np.count_nonzero(found & (before == join)) for join in b"+- ")
            places += int(count)
    return places


def padded_in_text(text: pa.Array) -> int:
    """How many cells surely count in `padded_in_file`."""
    bounds, data = string_bytes(text)
    if len(data) < 2:
        return 0
    first = data.take(bounds[:-1], mode="clip")
    rows = ((first == _ZERO) | (first == ord("+"))).nonzero()[0]
    at = bounds.take(rows) + 1
    second = data.view(np.int8).take(at, mode="clip")
    return int(np.count_nonzero((second >= _ZERO) & (second != _SEMICOLON) & (at < bounds[1:].take(rows))))


def _padded(text: pa.Array) -> bool:
    """Whether a cell is written as 007 or +44 is, which makes it more than a number."""
    bounds, data = string_bytes(text)
    first = data.take(bounds[:-1], mode="clip")
    odd = (first <= ord("0")).nonzero()[0]  # starts with a sign, a point or a zero
    if not len(odd):
        return False
    at = bounds[odd] + (first[odd] == ord("-"))
    lead, following = data.take(at, mode="clip"), data.take(at + 1, mode="clip")
    digit_follows = (following >= ord("0")) & (following <= ord("9")) & (at + 1 < bounds[odd + 1])
    return bool(np.any(((lead == ord("0")) | (lead == ord("+"))) & digit_follows))


def _rounded(text: pa.Array, values: pa.Array) -> bool:
    """Whether a float fails to hold a cell: a whole number from 2**53, or one that overflows."""
    if not may_be_rounded(values):
        return False
    size = np.abs(stored(values))
    whole = pc.match_substring_regex(text.filter(from_numpy(size >= EXACT_BELOW)), r"^-?\d+$")
    overflowed = pc.match_substring_regex(text.filter(from_numpy(size == np.inf)), r"\d")
    return bool(whole.true_count or overflowed.true_count)
