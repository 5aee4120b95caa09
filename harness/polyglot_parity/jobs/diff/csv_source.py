"""A CSV file as people save it, read a piece at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from polyglot_parity import sheet
from polyglot_parity.arrays import from_numpy, nulls, type_name
from polyglot_parity.errors import TableError, UsageError
from polyglot_parity.jobs.diff.csv_body import BLOCK_BYTES, CsvBody, Types
from polyglot_parity.jobs.diff.csv_numbers import to_numbers
from polyglot_parity.jobs.diff.parquet_source import Batches
from polyglot_parity.model.diff import TableDiff
from polyglot_parity.tables import first_unparsable, parse, records, require_distinct
from polyglot_parity.wording import count

CSV_TYPES = [pa.null(), pa.int64(), pa.float64(), pa.bool_(), pa.string()]  # narrowest first
SAMPLE_BLOCKS = 12

_LIKE_A_NUMBER = re.compile(r'"?\s*[-+]?[\d.,]*\d([eE][-+]?\d+)?\s*"?')


class MisfitError(UsageError):
    """A cell is not of its column's type."""


class CsvSource:
    def __init__(self, path: Path, key: Sequence[str], decimal_comma: bool) -> None:
        self.path = path
        self._keyed = bool(key)
        with path.open("rb") as file:
            head = file.read(BLOCK_BYTES)
        lines = head.splitlines(keepends=True)
        try:
            layout = sheet.find_layout(head)
            self._separator = layout.separator
            first, below, header = _find_header(lines[: sheet.HEADER_WITHIN + 10], layout)
        except UsageError as error:
            raise TableError(f"{path}: {error}") from error
        self.titles = [title for line in lines[: first - 1] if (title := line.strip(b',;\t "\r\n'))]
        self._first_line = below
        self._header = [name.strip() or f"column {number}" for number, name in enumerate(header, 1)]
        require_distinct(str(path), self._header)
        # A spreadsheet may pad every line with separators.
        self.names = self._header[: max(number for number, name in enumerate(header, 1) if name)]
        self.rows_about = path.stat().st_size * len(lines) // len(head)
        self._decimal_comma = decimal_comma and (self._separator != "," or len(header) == 1)
        if len(header) == 1 and decimal_comma:
            self._separator = ";"
        self._not_numbers: dict[str, str] = {}
        self._empty_rows = False
        self._body = CsvBody(path, sum(map(len, lines[: below - 1])), self._header, self._separator)

    def batches(self, types: Types) -> Batches:
        numbers = {name: type_ for name, type_ in types.items() if type_ in (pa.int64(), pa.float64())}
        for batch in self._sound(self._body.batches({} if self._decimal_comma else numbers)):
            columns = []
            for name, type_ in types.items():
                text = batch.column(name)
                columns.append(self._convert(text, type_))
                if columns[-1] is None:
                    raise MisfitError(
                        f"the types differ: {name} is {type_name(type_)} in the other file, but {self.path} "
                        f"holds {self._misfit(text, type_)!r}. Write both files with the same types"
                    )
            yield columns

    def text(self, *, whole: bool) -> Iterator[pa.RecordBatch]:
        """All of it in long batches, or else its first blocks, each as soon as it is read."""
        return self._sound(self._body.batches({}) if whole else islice(self._body.blocks({}), SAMPLE_BLOCKS))

    def parts_with(self, rows: Sequence[int], types: Types) -> list[tuple[int, Batches, list[int]]]:
        return [(0, self.batches(types), list(rows))]

    def fits(self, name: str, text: pa.Array, type_: pa.DataType) -> bool:
        # Cells that fail are slow, so a few go first.
        fits = all(self._convert(part, type_) is not None for part in (text[:8], text))
        if not fits and type_ == pa.float64():
            self._not_numbers[name] = self._misfit(text, type_)
        return fits

    def notes(self, found: TableDiff) -> Iterator[str]:
        if self.titles:
            yield f"{self.path}: {count(len(self.titles), 'line')} above the header went uncompared"
        if self._empty_rows and not self._keyed and not found.equal:
            yield f"{self.path} has empty rows, which count as rows of nulls unless you give --key"
        for column in found.differing:
            cell = self._not_numbers.get(column.name)
            texts = (
                text for worst in column.worst if worst.gap is None for text in (worst.left, worst.right)
            )
            if cell is not None and any(map(_LIKE_A_NUMBER.fullmatch, texts)):
                fix = "; if that is a decimal comma, give --decimal-comma" * (
                    "," in cell and not self._decimal_comma
                )
                yield f"{column.name} is compared as text, because {self.path} holds {cell!r}{fix}"

    def _sound(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            for batch in batches:
                for name in self._header[len(self.names) :]:
                    if batch.column(name).null_count < len(batch):
                        raise TableError(f"{self.path}: {name} has values but no name; name it in the header")
                if len(batch := self._without_empty_rows(batch)):
                    yield batch
        except pa.ArrowInvalid as error:
            raise TableError(f"{self.path}{self._fault() or f': {error}'}") from error

    def _without_empty_rows(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        if not all(column.null_count for column in batch.columns):
            return batch
        empty = np.logical_and.reduce([nulls(column) for column in batch.columns])
        self._empty_rows |= bool(empty.any())
        return batch.filter(from_numpy(~empty)) if self._keyed and len(self.names) > 1 else batch

    def _fault(self) -> str | None:
        """Find the line that Arrow refused."""
        with self.path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            for line, cells in records(file, self._separator):
                text = "".join(cells)
                if re.search("[\udc80-\udcff]", text):
                    return f", line {line}: the text is not UTF-8. Save it as CSV UTF-8"
                if len(text.encode()) + len(cells) > BLOCK_BYTES:
                    return (
                        f", line {line}: a quote is never closed, or the row is over 1 MB and needs Parquet"
                    )
                if line >= self._first_line and cells and len(cells) != len(self._header):
                    return (
                        f", line {line}: {count(len(cells), 'cell')} under a header of {len(self._header)}. "
                        f"Remove the line, or quote any cell that holds {self._separator!r}"
                    )
        return None

    def _convert(self, text: pa.Array, type_: pa.DataType) -> pa.Array | None:
        if type_ == text.type:
            return text
        if text.null_count == len(text):
            return pa.nulls(len(text), type_)
        if pa.types.is_integer(type_) or pa.types.is_floating(type_):
            return to_numbers(text, type_, decimal_comma=self._decimal_comma)
        return parse(text, type_)

    def _misfit(self, text: pa.Array, type_: pa.DataType) -> str:
        return str(text[first_unparsable(text, lambda part: self._convert(part, type_))].as_py()[:60])


def _find_header(lines: list[bytes], layout: sheet.Layout) -> tuple[int, int, list[str]]:
    """The header's line, the line below it, and its cells. Nothing that looks like a table is skipped."""
    text = (line.decode("utf-8-sig", "surrogateescape") for line in lines)
    found = [*islice(records(text, layout.separator), len(lines)), (len(lines) + 1, [])]
    for (line, cells), (below, following) in pairwise(found):
        if any(cells) and (line >= layout.line or (any(cells[1:]) and len(following) == len(cells))):
            if re.search("[\udc80-\udcff]", "".join(cells)):
                raise UsageError(f"line {line} is not UTF-8 text. Give Parquet, or save it as CSV UTF-8")
            return line, below, cells
    raise UsageError("no header was found; write the column names on the first line")
