"""What the three ways of pairing two files share."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa

from polyglot_parity.compare.tally import Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.jobs.diff.csv_body import Types
from polyglot_parity.jobs.diff.csv_source import CsvSource
from polyglot_parity.jobs.diff.parquet_source import ParquetSource
from polyglot_parity.model.diff import Keys, TableDiff
from polyglot_parity.model.schema import Column

Source = CsvSource | ParquetSource
Labels = dict[int, tuple[str, ...]]  # a row's key as text
Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds pieces of two columns, so their number bounds memory.
THREADS = min(4, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@dataclass(frozen=True)
class Plan:
    left: Source
    right: Source
    types: Types  # of the columns that both files have
    key: Sequence[str]
    tolerance: Column
    worst: int

    @property
    def compared(self) -> list[str]:
        return [name for name in self.types if name not in self.key]

    def typed(self, names: Iterable[str]) -> Types:
        return {name: self.types[name] for name in names}

    def tally(self, name: str) -> Tally:
        return Tally(name, self.tolerance, worst=self.worst)

    def labels(self, source: Source, rows: Iterable[int]) -> Labels:
        """Read the keys of a few rows."""
        if not self.key:
            return {row: key_text((), row) for row in rows}
        wanted = sorted(set(rows))

        def search(part: tuple[int, Iterator[list[pa.Array]], list[int]]) -> Labels:
            start, batches, pending = part
            found = {}
            while pending:
                batch = next(batches)
                while pending and pending[0] < start + len(batch[0]):
                    row = pending.pop(0)
                    found[row] = key_text(batch, row - start)
                start += len(batch[0])
            return found

        parts = source.parts_with(wanted, self.typed(self.key))
        return {row: label for found in in_parallel(search, parts) for row, label in found.items()}

    def result(
        self,
        tallies: Sequence[Tally],
        labels: Mapping[int, tuple[str, ...]],
        sizes: Sequence[int],
        paired: int,
        unpaired: Sequence[Keys],
    ) -> TableDiff:
        """`labels` holds those of the left file that are known already."""
        unknown = (cell.left_row for tally in tallies for cell in tally.worst if cell.left_row not in labels)
        labels = {**labels, **self.labels(self.left, unknown)}
        missing, extra, duplicated = unpaired
        return TableDiff(
            sizes[0],
            sizes[1],
            paired,
            tuple(tally.result(labels.__getitem__) for tally in tallies),
            missing,
            extra,
            duplicated,
            missing_columns=tuple(name for name in self.left.names if name not in self.types),
            extra_columns=tuple(name for name in self.right.names if name not in self.types),
        )


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))  # which cancels the rest when one raises
