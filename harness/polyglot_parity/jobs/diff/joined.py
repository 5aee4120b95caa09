"""Compares two files whose rows are in different orders, holding their keys and a few columns in memory."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import nulls, packed, stored, string_bytes, whole
from polyglot_parity.compare.cells import BLOCK, plain
from polyglot_parity.compare.pairing import by_key, pick
from polyglot_parity.compare.tally import Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.jobs.diff.csv_source import CsvSource
from polyglot_parity.jobs.diff.parquet_source import CODED_TEXT, ParquetSource
from polyglot_parity.jobs.diff.plan import THREADS, Plan, Source, in_parallel
from polyglot_parity.jobs.diff.short_text import load_short_text
from polyglot_parity.model.diff import TableDiff

PAIRING_BYTES = 60  # for each row of either file
_LARGE = {pa.string(): pa.large_string(), pa.binary(): pa.large_binary()}  # a column may pass 2 GB
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def compare_joined(plan: Plan) -> TableDiff:
    sides = (plan.left, plan.right)
    parquet = [side for side in sides if isinstance(side, ParquetSource)]
    texts = [
        name for name, type_ in plan.types.items() if type_ == pa.string() and len(parquet) == len(sides)
    ]
    short = {name: found for name in plan.key if name in texts and (found := load_short_text(parquet, name))}

    def load_first(side: Source) -> dict[str, pa.Array]:
        """A CSV file can only be read whole."""
        if isinstance(side, ParquetSource):
            return {name: _load(side, name, plan.types[name]) for name in plan.key if name not in short}
        batches = list(side.batches(plan.types))
        return {
            name: _joined([batch[i] for batch in batches], type_)
            for i, (name, type_) in enumerate(plan.types.items())
        }

    def text_of(key: Sequence[pa.Array], row: int) -> tuple[str, ...]:
        parts = iter(key)
        cells = [
            short[name].cells(list(islice(parts, len(short[name].sides[0]))), np.array([row]))
            if name in short
            else next(parts).slice(row, 1)
            for name in plan.key
        ]
        return key_text(cells, 0)

    left, right = loaded = in_parallel(load_first, sides)
    left_key, right_key = (
        [part for name in plan.key for part in (short[name].sides[n] if name in short else [columns[name]])]
        for n, columns in enumerate(loaded)
    )
    pairing = by_key(left_key, right_key, plan.worst, in_parallel, text_of)

    def work(name: str) -> Tally:
        coded = name in texts and all(side.few_words(name) for side in parquet)
        if name in texts and not coded and (text := load_short_text(parquet, name)):
            return text.add_to(plan.tally(name), pairing)
        type_ = CODED_TEXT if coded else plan.types[name]
        pieces: Iterable[pa.Array]
        if name in left:
            pieces = (left[name].slice(start, BLOCK) for start in range(0, len(left[name]), BLOCK))
        else:
            pieces = (piece for [piece] in plan.left.batches({name: type_}))
        other = right[name] if isinstance(plan.right, CsvSource) else _load(plan.right, name, type_)
        tally, start = plan.tally(name), 0
        for piece in pieces:
            inside = slice(bisect_left(pairing.left, start), bisect_left(pairing.left, start + len(piece)))
            ours, theirs = pairing.left[inside], pairing.right[inside]
            paired = piece if len(ours) == len(piece) else pick(piece, np.subtract(ours, start))
            partners = pick(other, theirs)
            if not (coded and _same_words(paired, partners)):
                partners = plain(partners)
                tally.add(plain(paired).cast(partners.type), partners, ours, theirs)
            start += len(piece)
        return tally

    tallies = in_parallel(work, plan.compared)
    labels = {cell.left_row: text_of(left_key, cell.left_row) for tally in tallies for cell in tally.worst}
    sizes = len(left_key[0]), len(right_key[0])
    return plan.result(tallies, labels, sizes, len(pairing.left), pairing.unpaired)


def memory_needed(plan: Plan) -> int:
    """An estimate in bytes, from the first rows of each file."""
    needed = 0.0
    for side in (plan.left, plan.right):
        if isinstance(side, CsvSource):
            needed += 2 * side.path.stat().st_size + side.rows_about * (PAIRING_BYTES + 16 * len(plan.types))
        elif side.rows:
            width = {name: side.bytes_per_row(name, type_) for name, type_ in plan.types.items()}
            widest = sorted((width[name] for name in plan.compared), reverse=True)[:THREADS]
            needed += side.rows * (
                PAIRING_BYTES + 2 * sum(width[name] for name in plan.key) + 2 * sum(widest)
            )
    return int(needed)


def default_memory() -> int:
    """Half of what the machine, or its container, has."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits) // 2


def _load(source: ParquetSource, name: str, type_: pa.DataType) -> pa.Array:
    """A whole column, in numpy's memory where possible: its huge pages are quicker to fill and pick from."""
    pieces = (piece for [piece] in source.batches({name: type_}))
    if type_ == CODED_TEXT:
        return whole(pa.chunked_array(pieces, type_).unify_dictionaries())
    if type_ not in (pa.int64(), pa.float64(), pa.string()):
        return _joined(pieces, type_)
    is_text = type_ == pa.string()
    words = np.zeros(source.rows + 1, np.int64)  # numbers, or the offsets of text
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


def _same_words(left: pa.DictionaryArray, right: pa.DictionaryArray) -> bool:
    """Without decoding them, which would take ten times as long."""
    recoded = pc.index_in(left.dictionary, value_set=right.dictionary).take(left.indices)
    return bool(recoded.null_count == left.null_count and recoded.equals(right.indices))


def _joined(pieces: Iterable[pa.Array], type_: pa.DataType) -> pa.Array:
    large = _LARGE.get(type_, type_)
    return whole(pa.chunked_array([piece.cast(large) for piece in pieces], large))
