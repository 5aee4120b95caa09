"""A column of short text, held as whole numbers, which are ten times quicker to pick from random places."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Rows, from_numpy, stored
from polyglot_parity.compare.cells import BLOCK
from polyglot_parity.compare.keys import Words, split_text
from polyglot_parity.compare.pairing import Pairing, pick
from polyglot_parity.compare.tally import Tally
from polyglot_parity.jobs.diff.parquet_source import ParquetSource
from polyglot_parity.jobs.diff.plan import in_parallel

PLACES = 5  # words of eight bytes: enough for a UUID


@dataclass(frozen=True)
class ShortText:
    """For each file, the cells' lengths, and then their words at each place where not all are alike."""

    sides: list[list[pa.Array]]
    first: Words  # every word is stored as its difference from the first cell's
    places: list[int]

    def cells(self, parts: Sequence[pa.Array], rows: Rows) -> pa.Array:
        """Some rows of such parts, as text again."""
        lengths, *varying = (stored(part)[rows] for part in parts)
        words = np.tile(self.first, (len(rows), 1))
        for place, differences in zip(self.places, varying, strict=True):
            words[:, place] ^= differences
        text = words.view(np.uint8)[np.arange(8 * PLACES) < lengths[:, None]]
        bounds = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
        return pa.Array.from_buffers(pa.string(), len(rows), [None, pa.py_buffer(bounds), pa.py_buffer(text)])

    def add_to(self, tally: Tally, pairing: Pairing) -> Tally:
        """Only the cells that differ become text again."""
        for start in range(0, len(pairing.left), BLOCK):
            rows = [side[start : start + BLOCK] for side in (pairing.left, pairing.right)]
            pairs = zip(*self.sides, strict=True)
            differs = [stored(pick(a, rows[0])) != stored(pick(b, rows[1])) for a, b in pairs]
            if (found := np.logical_or.reduce(differs)).any():
                ours, theirs = (np.asarray(side)[found] for side in rows)
                tally.add(self.cells(self.sides[0], ours), self.cells(self.sides[1], theirs), ours, theirs)
        return tally


def load_short_text(sources: Sequence[ParquetSource], name: str) -> ShortText | None:
    """None if any cell is null or too long."""
    head = next(sources[0].batches({name: pa.string()}), None)
    if not head or head[0].null_count:
        return None
    start_of_first = head[0][0].as_buffer().to_pybytes()[: 8 * PLACES].ljust(8 * PLACES, b"\0")
    first = np.frombuffer(start_of_first, "<u8")
    varying: set[int] = set()

    def load(source: ParquetSource) -> tuple[np.ndarray, Words] | None:
        # A prefix that all keys share leaves zeros, whose memory is never touched.
        lengths, store, start = np.empty(source.rows, np.uint8), np.zeros((PLACES, source.rows), np.uint64), 0
        for [piece] in source.batches({name: pa.string()}):
            sizes, pieces = split_text(piece)
            if piece.null_count or sizes.max() > 8 * PLACES:
                return None
            rows = slice(start, start := start + len(piece))
            lengths[rows] = sizes
            for place, words in zip_longest(range(PLACES), pieces, fillvalue=np.uint64(0)):
                if np.any(difference := words ^ first[place]):
                    store[place, rows] = difference
                    varying.add(int(place))
        return lengths, store

    loaded = [found for found in in_parallel(load, sources) if found]
    if len(loaded) < len(sources):
        return None
    places = sorted(varying)
    sides = [[from_numpy(lengths), *(from_numpy(store[at]) for at in places)] for lengths, store in loaded]
    return ShortText(sides, first, places)
