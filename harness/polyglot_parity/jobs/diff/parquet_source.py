"""A Parquet file, read a piece at a time."""

import io
import re
import threading
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa

from polyglot_parity.errors import TableError
from polyglot_parity.tables import open_parquet, require_distinct

BATCH_ROWS = 1 << 16
BATCH_BYTES = 8 << 20
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_READ_BYTES = 1 << 18
_UNDERSTATES_CHUNKS = re.compile(r"parquet-mr($| version 1\.[0-2]\.)")  # PARQUET-816

Batches = Iterator[list[pa.Array]]


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() in (".parquet", ".pq") or file.read(5) == b"PAR1\x15"


class _Unread(io.FileIO):
    asked = False

    def read(self, size: int | None = -1) -> bytes:
        self.asked = True
        return b""


def _vet_chunks(path: Path, metadata: Any) -> None:
    """Raise if the footer's entry for any chunk is damaged: asking pyarrow for one aborts the process.

    A reader checks a row group's entries before it asks for its first byte, which is where this one stops.
    """
    with _Unread(path) as file:
        reader = open_parquet(file, metadata=metadata, buffer_size=64)
        for group in range(metadata.num_row_groups):
            file.asked = False
            try:
                next(reader.iter_batches(1, [group], use_threads=False), None)
            except (pa.ArrowException, OSError):
                if not file.asked:
                    raise


class ParquetSource:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers = threading.local()
        with self._reading("its footer"):
            self._file = pa.OSFile(str(path))
            parquet = open_parquet(self._file)
            self.schema = parquet.schema_arrow
            self._metadata = parquet.metadata
            _vet_chunks(path, self._metadata)
            self._groups = [self._metadata.row_group(i) for i in range(self._metadata.num_row_groups)]
            leaves = [parquet.schema.column(i) for i in range(self._metadata.num_columns)]
            self.names: list[str] = self.schema.names
            self._flat = {leaf.name: (i, leaf) for i, leaf in enumerate(leaves) if leaf.path == leaf.name}
            self._nested = [i for i, leaf in enumerate(leaves) if leaf.path != leaf.name]
            self._exact_sizes = not _UNDERSTATES_CHUNKS.match(self._metadata.created_by or "")
            self.starts = list(accumulate((group.num_rows for group in self._groups), initial=0))
            self.rows: int = self._metadata.num_rows
            if self.starts != sorted(self.starts) or self.starts[-1] != self.rows:
                raise OSError("its row counts do not add up")
        require_distinct(str(path), self.names)

    def groups_within(self, rows: range) -> list[int]:
        """The row groups that hold these rows, which start and stop at their edges."""
        groups = range(bisect_left(self.starts, rows.start), bisect_left(self.starts, rows.stop))
        return [group for group in groups if self._groups[group].num_rows]

    def batches(self, types: dict[str, pa.DataType], rows: range | None = None) -> Batches:
        rows = range(self.rows) if rows is None else rows
        names, groups, read = list(types), self.groups_within(rows), 0
        if not groups:
            return
        with self._reading(f"column {', '.join(names)}"):
            size = self._batch_rows(names, groups)
            coded = tuple(name for name, type_ in types.items() if type_ == CODED_TEXT)
            for batch in self._reader(coded).iter_batches(size, groups, names, use_threads=False):
                read += batch.num_rows
                columns = ((batch.column(name), type_) for name, type_ in types.items())
                yield [column if column.type == type_ else column.cast(type_) for column, type_ in columns]
            if read != len(rows):
                raise OSError(f"it holds {read:,} rows where the footer promises {len(rows):,}")

    def parts_with(
        self, rows: Sequence[int], types: dict[str, pa.DataType]
    ) -> Iterator[tuple[int, Batches, list[int]]]:
        """For each row group that holds any of these sorted rows: its start, its batches, and those."""
        for start, stop in pairwise(self.starts):
            if inside := rows[bisect_left(rows, start) : bisect_left(rows, stop)]:
                yield start, self.batches(types, range(start, stop)), list(inside)

    def bytes_per_row(self, name: str, type_: pa.DataType) -> float:
        """Once decoded, judged by the first rows and by the stored size."""
        if pa.types.is_primitive(type_) or not self.rows:
            return 8
        [first] = next(self.batches({name: type_}))
        return float(max(first.nbytes / len(first), self.stored_bytes(name) / self.rows))

    def stored_bytes(self, name: str) -> int:
        """Of a flat column, encoded but not compressed."""
        leaves = [self._flat[name][0]] if name in self._flat else []
        groups = (group for group in self._groups if group.num_rows)
        return sum(group.column(i).total_uncompressed_size for group in groups for i in leaves)

    def few_words(self, name: str) -> bool:
        """Whether a column of text is stored in under a byte a row, and so as codes."""
        return 0 < self.stored_bytes(name) < self.rows and self.schema.field(name).type == pa.string()

    def same_bytes(self, other: "ParquetSource", name: str, rows: range) -> bool:
        """Whether both files store these rows of a flat column identically, so that they need no decoding."""
        if name not in self._flat or name not in other._flat:
            return False
        if self.schema.field(name) != other.schema.field(name):
            return False
        if not self._flat[name][1].equals(other._flat[name][1]):  # physical and logical type, and levels
            return False
        ours, theirs = self._chunks(name, rows), other._chunks(name, rows)
        if [chunk[1:] for chunk in ours] != [chunk[1:] for chunk in theirs]:
            return False
        # Each page's header, which names its encoding, is among the bytes.
        for (start, size, *_), (other_start, *_) in zip(ours, theirs, strict=True):
            if min(start, other_start, size) <= 0:
                return False
            for done in range(0, size, _READ_BYTES):
                count = min(_READ_BYTES, size - done)
                if self._bytes(start + done, count) != other._bytes(other_start + done, count):
                    return False
        return True

    def _chunks(self, name: str, rows: range) -> list[tuple[int, int, int, str]]:
        chunks = []
        for group in (self._groups[i] for i in self.groups_within(rows)):
            chunk = group.column(self._flat[name][0])
            start = min(chunk.data_page_offset, chunk.dictionary_page_offset or chunk.data_page_offset)
            sound = self._exact_sizes and not chunk.file_path and chunk.num_values == group.num_rows
            size = chunk.total_compressed_size if sound and chunk.compression != "UNKNOWN" else 0
            chunks.append((start, size, group.num_rows, chunk.compression))
        return chunks

    def _bytes(self, start: int, count: int) -> bytes:
        with self._reading(f"byte {start:,}"):
            data: bytes = self._file.read_at(count, start)
            if len(data) < count:
                raise OSError("the file ends too soon")
        return data

    def _batch_rows(self, names: Sequence[str], groups: Sequence[int]) -> int:
        group = self._groups[groups[0]]
        leaves = [self._flat[name][0] for name in names if name in self._flat]
        leaves += self._nested if len(leaves) < len(names) else []
        row_bytes = sum(8 + group.column(i).total_uncompressed_size // group.num_rows for i in leaves)
        return int(max(1, min(BATCH_ROWS, BATCH_BYTES // row_bytes)))

    def _reader(self, coded: tuple[str, ...]) -> Any:
        readers = vars(self._readers).setdefault("files", {})  # each thread has its own
        if coded not in readers:
            readers[coded] = open_parquet(
                self._file, metadata=self._metadata, buffer_size=_READ_BYTES, read_dictionary=list(coded)
            )
        return readers[coded]

    @contextmanager
    def _reading(self, place: str) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise TableError(
                f"{self.path} is not readable Parquet, at {place}: {str(error).strip()}. Write it again"
            ) from error
