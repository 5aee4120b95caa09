"""The rows under a CSV file's header, parsed by Arrow a block at a time."""

import mmap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from polyglot_parity.jobs.diff.csv_numbers import may_be_padded, may_be_rounded
from polyglot_parity.tables import as_text

ASCII = 127
BLOCK_BYTES = 1 << 20  # and so the longest row
RELEASE_BYTES = 8 << 20


class CsvBody:
    def __init__(self, path: Path, offset: int, header: Sequence[str], separator: str) -> None:
        with path.open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._bytes = pa.py_buffer(self._file)[offset:]
        self._offset, self._header = offset, header
        # In a table of one column, an empty line is a null.
        self._parsing = pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=len(header) > 1
        )

    def blocks(self, numbers: dict[str, pa.DataType]) -> Iterator[pa.RecordBatch]:
        """Every column as text, but these as numbers until there is a doubt: Arrow would take 007 for 7.

        Raises ArrowInvalid at a row that cannot be read as text either.
        """
        if not self._bytes:
            return
        done, scanned = 0, self._offset
        if numbers:
            with suppress(pa.ArrowInvalid):
                for block, reached in self._parse(numbers):
                    if may_be_padded(self._file, scanned, reached) or any(map(may_be_rounded, block.columns)):
                        break
                    yield block
                    done, scanned = done + len(block), reached
                else:
                    return
        for block, _ in self._parse({}):
            if done < len(block):
                yield block.slice(done)
            done = max(0, done - len(block))

    def _parse(self, numbers: dict[str, pa.DataType]) -> Iterator[tuple[pa.RecordBatch, int]]:
        """Each block, and a place in the file by which it has ended."""
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=BLOCK_BYTES, column_names=self._header
        )
        texts = [n for n, name in enumerate(self._header) if name not in numbers]
        stream, released = pa.BufferReader(self._bytes), 0
        reader = pyarrow.csv.open_csv(stream, reading, self._parsing, as_text(self._header, but=numbers))
        for number, block in enumerate(reader):
            for column in map(block.column, texts):
                if np.frombuffer(column.buffers()[2] or b"", np.uint8).max(initial=0) > ASCII:
                    column.validate(full=True)
            if number * BLOCK_BYTES >= released + RELEASE_BYTES:  # or memory would grow with the file
                self._file.madvise(mmap.MADV_DONTNEED, released, RELEASE_BYTES)
                released += RELEASE_BYTES
            yield block, self._offset + stream.tell()
