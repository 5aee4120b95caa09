"""The rows under a CSV file's header, parsed by Arrow a piece at a time."""

import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from polyglot_parity.errors import ParityError
from polyglot_parity.jobs.diff.csv_numbers import may_be_rounded, padded_in_file, padded_in_text
from polyglot_parity.tables import as_text

ASCII = 127
BLOCK_BYTES = 1 << 20  # and so the longest row
BATCH_ROWS, BATCH_BLOCKS = 20_000, 12  # whichever comes first

Types = dict[str, pa.DataType]


class ReadAgainError(ParityError):
    """What has been read of a file may have lost something. From now on it gives only text."""


class CsvBody:
    def __init__(self, path: Path, offset: int, header: Sequence[str], separator: str) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._bytes = pa.py_buffer(self._file)[offset:]
        self._offset, self._header, self._separator = offset, header, separator
        self._doubted = False
        # In a table of one column, an empty line is a null.
        self._parsing = pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=len(header) > 1
        )

    def batches(self, numbers: Types) -> Iterator[pa.RecordBatch]:
        """Text, though these columns may come as numbers, which hold only once the last has been read.

        Arrow's reader converts numbers quickest, but takes 007 for 7. So the file's bytes are scanned for
        such cells, and every one must turn up in a column of text.
        """
        if self._doubted or not numbers:
            yield from _joined(self.blocks({}))
            return
        scanned, padded, explained = self._offset, 0, 0

        def scanning() -> Iterator[pa.RecordBatch]:
            nonlocal scanned, padded
            for block in self.blocks(numbers):  # in step with Arrow, so that the bytes are in the cache
                padded += padded_in_file(self._file, scanned, scanned + BLOCK_BYTES, self._separator)
                scanned += BLOCK_BYTES
                yield block

        try:
            for batch in _joined(scanning()):
                if any(map(may_be_rounded, batch.columns)):
                    raise self._doubt()
                if padded:
                    explained += sum(padded_in_text(c) for c in batch.columns if c.type == pa.string())
                yield batch
        except pa.ArrowInvalid:
            raise self._doubt() from None
        if padded + padded_in_file(self._file, scanned, len(self._file), self._separator) != explained:
            raise self._doubt()

    def blocks(self, numbers: Types) -> Iterator[pa.RecordBatch]:
        """As Arrow reads them, which raises ArrowInvalid at a row that it cannot."""
        if not self._bytes:
            return
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=BLOCK_BYTES, column_names=self._header
        )
        texts = [n for n, name in enumerate(self._header) if name not in numbers]
        types = as_text(self._header, but=numbers)
        reader = pyarrow.csv.open_csv(pa.BufferReader(self._bytes), reading, self._parsing, types)
        for behind, block in enumerate(reader, -BATCH_BLOCKS - 1):
            if behind >= 0:  # or memory would grow with the file
                start = behind * BLOCK_BYTES
                self._file.madvise(mmap.MADV_DONTNEED, start - start % mmap.PAGESIZE, BLOCK_BYTES)
            for column in map(block.column, texts):
                if np.frombuffer(column.buffers()[2] or b"", np.uint8).max(initial=0) > ASCII:
                    column.validate(full=True)
            yield block

    def _doubt(self) -> ReadAgainError:
        self._doubted = True
        return ReadAgainError()


def _joined(blocks: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Batches long enough to be worth a call, however wide the rows are."""
    held: list[pa.RecordBatch] = []
    for block in blocks:
        held.append(block)
        if sum(map(len, held)) >= BATCH_ROWS or len(held) >= BATCH_BLOCKS:
            yield pa.concat_batches(held)
            held = []
    if held:
        yield pa.concat_batches(held)
