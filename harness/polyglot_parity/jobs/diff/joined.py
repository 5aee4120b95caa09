"""Compares two files whose rows are in different orders, holding their keys and a few columns in memory."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import Rows
from polyglot_parity.compare.cells import plain
from polyglot_parity.compare.pairing import by_key, pick
from polyglot_parity.compare.tally import Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.jobs.diff.csv_source import CsvSource
from polyglot_parity.jobs.diff.parquet_source import CODED_TEXT, ParquetSource
from polyglot_parity.jobs.diff.plan import THREADS, Plan, Source, in_parallel
from polyglot_parity.jobs.diff.short_text import ShortText, load_short_text
from polyglot_parity.jobs.diff.whole_column import join_pieces, load_column
from polyglot_parity.model.diff import TableDiff

PAIRING_BYTES = 60  # for each row of either file
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def compare_joined(plan: Plan) -> TableDiff:
    return _Join(plan).compare()


class _Join:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        sides = (plan.left, plan.right)
        self._parquet = [side for side in sides if isinstance(side, ParquetSource)]
        self._short = {name: found for name in plan.key if (found := self._short_text(name))}
        self._held = in_parallel(self._hold, sides)
        self._key, right_key = (
            [part for name in plan.key for part in self._key_parts(name, n)] for n in (0, 1)
        )
        self._sizes = len(self._key[0]), len(right_key[0])
        self._pairing = by_key(self._key, right_key, plan.worst, in_parallel, self._key_text)
        # The right file's key has done its work, and the columns can use its memory.
        self._short = {name: replace(text, sides=text.sides[:1]) for name, text in self._short.items()}
        self._held[1] = {name: cells for name, cells in self._held[1].items() if name not in plan.key}
        self._spare: list[Rows] = []

    def compare(self) -> TableDiff:
        tallies = in_parallel(self._compare_column, self._plan.compared)
        rows = {cell.left_row for tally in tallies for cell in tally.worst}
        labels = {row: self._key_text(self._key, row) for row in rows}
        return self._plan.result(
            tallies, labels, self._sizes, len(self._pairing.left), self._pairing.unpaired
        )

    def _hold(self, side: Source) -> dict[str, pa.Array]:
        """Its key. A CSV file can only be read whole."""
        types = self._plan.types
        if isinstance(side, ParquetSource):
            return {
                name: load_column(side, name, types[name])
                for name in self._plan.key
                if name not in self._short
            }
        batches, held = list(side.batches(types)), {}
        for i, (name, type_) in enumerate(types.items()):
            pieces = [batch[i] for batch in batches]
            picked_from = name in self._plan.key or side is self._plan.right
            held[name] = join_pieces(pieces, type_) if picked_from else pa.chunked_array(pieces, type_)
        return held

    def _key_parts(self, name: str, side: int) -> list[pa.Array]:
        return self._short[name].sides[side] if name in self._short else [self._held[side][name]]

    def _key_text(self, key: Sequence[pa.Array], row: int) -> tuple[str, ...]:
        parts, cells = iter(key), []
        for name in self._plan.key:
            own = list(islice(parts, len(self._key_parts(name, 0))))
            cells.append(
                self._short[name].cells(own, np.array([row]))
                if name in self._short
                else own[0][row : row + 1]
            )
        return key_text(cells, 0)

    def _is_parquet_text(self, name: str) -> bool:
        return self._plan.types[name] == pa.string() and len(self._parquet) == 2

    def _short_text(self, name: str) -> ShortText | None:
        return load_short_text(self._parquet, name) if self._is_parquet_text(name) else None

    def _compare_column(self, name: str) -> Tally:
        plan, tally = self._plan, self._plan.tally(name)
        coded = self._is_parquet_text(name) and all(side.few_words(name) for side in self._parquet)
        if not coded and (text := self._short_text(name)):
            return text.add_to(tally, self._pairing)
        type_ = CODED_TEXT if coded else plan.types[name]
        if isinstance(plan.right, CsvSource):
            return self._add_to(tally, self._left_pieces(name, type_), self._held[1][name])
        # Memory that another column has used is far quicker to fill than new memory.
        try:
            words = self._spare.pop()
        except IndexError:
            words = np.empty(plan.right.rows + 1, np.int64)
        self._add_to(tally, self._left_pieces(name, type_), load_column(plan.right, name, type_, words))
        self._spare.append(words)
        return tally

    def _left_pieces(self, name: str, type_: pa.DataType) -> Iterable[pa.Array]:
        if name in self._held[0]:
            return list(self._held[0][name].chunks)
        return (piece for [piece] in self._plan.left.batches({name: type_}))

    def _add_to(self, tally: Tally, pieces: Iterable[pa.Array], right: pa.Array) -> Tally:
        pairing, start = self._pairing, 0
        for piece in pieces:
            inside = slice(bisect_left(pairing.left, start), bisect_left(pairing.left, start + len(piece)))
            ours, theirs = pairing.left[inside], pairing.right[inside]
            paired = piece if len(ours) == len(piece) else pick(piece, np.subtract(ours, start))
            partners = pick(right, theirs)
            if not (right.type == CODED_TEXT and _same_words(paired, partners)):
                partners = plain(partners)
                tally.add(plain(paired).cast(partners.type), partners, ours, theirs)
            start += len(piece)
        return tally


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


def _same_words(left: pa.DictionaryArray, right: pa.DictionaryArray) -> bool:
    """Without decoding them, which would take ten times as long."""
    recoded = pc.index_in(left.dictionary, value_set=right.dictionary).take(left.indices)
    return bool(recoded.null_count == left.null_count and recoded.equals(right.indices))
