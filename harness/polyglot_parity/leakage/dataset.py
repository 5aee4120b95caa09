"""An input as columns of text, which can be written again in the form in which it was saved."""

import io
import itertools
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from polyglot_parity import sheet
from polyglot_parity.arrays import Floats, Mask, strings
from polyglot_parity.errors import UsageError
from polyglot_parity.model.outcome import Input
from polyglot_parity.wording import count

MOST_BYTES = 200 * 2**20  # a probe is up to five times as long, and is held in memory
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
GAPS = {"", "na", "n/a", "nan", "null", "none", "nil", "?", "-", "#n/a"}

Cells = NDArray[Any]  # of str objects
Columns = dict[str, Cells]  # by folded name


@dataclass(frozen=True)
class Dataset:
    file: str
    columns: Columns
    lines: NDArray[np.int64]
    write: Callable[[Columns], bytes]

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return sheet.fold(name) in self.columns

    def __getitem__(self, name: str) -> Cells:
        return self.columns[sheet.fold(name)]

    def where(self, rows: Mask) -> "Dataset":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return Dataset(self.file, columns, self.lines[rows], self.write)

    def place(self, row: int | np.integer) -> str:
        return f"{self.file}, line {self.lines[row]}"


def cells(texts: Collection[str]) -> Cells:
    return np.fromiter(texts, object, len(texts))


def cells_of(column: pa.ChunkedArray) -> Cells:
    """As text, in which a null is empty."""
    return cells([text or "" for text in column.cast(pa.string()).to_pylist()])


def translated(column: Cells, convert: Callable[[str], object]) -> Cells:
    """Each distinct text is converted once."""
    table = {text: convert(text) for text in set(column)}
    return np.fromiter(map(table.__getitem__, column), object, len(column))


def numbers(column: Cells) -> Floats:
    """NaN wherever the text is not a number."""
    return translated(column, lambda text: float(text) if NUMBER.fullmatch(text) else np.nan).astype(float)


def meaning(text: str) -> str:
    """Equal for two spellings of one value: `Train` and `train`, `1.0` and `1`."""
    whole, point, fraction = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not fraction.strip("0") else text.casefold()


def read_dataset(source: Input, required: Collection[str]) -> Dataset:
    data, file = source.read(), source.path.name
    try:
        if len(data) > MOST_BYTES:
            raise UsageError(f"it is over {MOST_BYTES >> 20} MiB. Audit a sample of it, as one of `cases`")
        names, columns, lines, write = (_parquet if data.startswith(b"PAR1") else _delimited)(data, required)
        folded = [sheet.fold(name) for name in names]
        for name in required:
            if (times := folded.count(sheet.fold(name))) != 1:
                raise UsageError(f'it has {count(times, "column")} named "{name}"')
    except (UsageError, pa.ArrowException) as error:
        raise UsageError(f"{file}: {error}") from None
    keys = [name if folded.index(name) == n else f"{name} #{n + 1}" for n, name in enumerate(folded)]
    by_name = dict(zip(keys, columns, strict=True))
    return Dataset(file, by_name, np.array(lines, np.int64), lambda new: write([new[key] for key in keys]))


Parts = tuple[Sequence[str], list[Cells], Sequence[int], Callable[[list[Cells]], bytes]]


def _delimited(data: bytes, required: Collection[str]) -> Parts:
    layout = sheet.find_layout(data, required)
    width, lines, rows = len(layout.names), [], []
    needed = max(n for n, name in enumerate(layout.names, 1) if name)
    for line, row in sheet.read_rows(data, layout):
        if len(row) < needed or any(row[width:]):
            raise UsageError(f"line {line} has {count(len(row), 'cell')} under a header of {width}")
        lines.append(line)
        rows.append(row if len(row) == width else [*row, *[""] * width][:width])
    if not rows:
        raise UsageError("it has no row below its header")
    columns = [cells(column) for column in zip(*rows, strict=True)]
    commas = layout.separator != "," and any(_has_decimals(column, ",") for column in columns)
    with_points = {n for n, column in enumerate(columns) if not commas or _has_decimals(column, ".")}
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    head = "".join(itertools.islice(text, layout.line))
    end = head[len(head.rstrip("\r\n")) :]
    first_row = next(itertools.islice(text, lines[0] - layout.line - 1, None))
    quoted = {n for n, cell in enumerate(sheet.split_cells(first_row, layout.separator)) if cell[:1] == '"'}

    def marked(columns: list[Cells], old: str, new: str) -> list[Cells]:
        remark = partial(_remark, old=old, new=new)
        return [c if n in with_points else translated(c, remark) for n, c in enumerate(columns)]

    def write(columns: list[Cells]) -> bytes:
        written = [_quoted(c, layout.separator, n in quoted) for n, c in enumerate(marked(columns, ".", ","))]
        return (head + end.join(map(layout.separator.join, zip(*written, strict=True))) + end).encode()

    return layout.names, marked(columns, ",", "."), lines, write


def _quoted(column: Cells, separator: str, always: bool) -> list[str]:
    texts: list[str] = column.tolist()
    if always:
        return [text and '"' + text.replace('"', '""') + '"' for text in texts]
    joined = "".join(texts)
    return (
        [sheet.quote(t, separator) for t in texts] if any(c in joined for c in separator + '"\r\n') else texts
    )


def _has_decimals(column: Cells, mark: str) -> bool:
    return any(mark in text and NUMBER.fullmatch(text.replace(mark, ".")) for text in set(column))


def _remark(text: str, old: str, new: str) -> str:
    return text.replace(old, new) if NUMBER.fullmatch(text.replace(old, ".")) else text


def _parquet(data: bytes, required: Collection[str]) -> Parts:
    table = pq.ParquetFile(pa.BufferReader(data)).read()
    if nested := [field.name for field in table.schema if pa.types.is_nested(field.type)]:
        raise UsageError(f'"{nested[0]}" is nested, and probes have flat columns only')
    texts = [cells_of(column) for column in table.columns]
    # A column's gaps are nulls, unless its own are empty strings.
    gaps = ["" if not c.null_count and "" in t else None for c, t in zip(table.columns, texts, strict=True)]

    def write(columns: list[Cells]) -> bytes:
        arrays = [
            strings([text or gap for text in column]) for column, gap in zip(columns, gaps, strict=True)
        ]
        sink = pa.BufferOutputStream()
        try:
            pq.write_table(pa.Table.from_arrays(arrays, table.column_names).cast(table.schema), sink)
        except (pa.ArrowException, ValueError) as error:
            raise UsageError(
                f"the declared values, or more ids, do not fit the Parquet types: {error}"
            ) from None
        return bytes(sink.getvalue())

    return table.column_names, texts, range(1, table.num_rows + 1), write
