"""Reads the tables that implementations write, and the goldens."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polyglot_parity.arrays import ARROW_TYPES, from_numpy, nulls, stored, string_bytes, strings, whole
from polyglot_parity.errors import TableError
from polyglot_parity.model.schema import ColumnType, Schema
from polyglot_parity.wording import count

MAX_BYTES = 2_000_000_000  # a column of text must fit Arrow's 32-bit offsets
MAX_CELLS = 500_000_000
MAX_ROW_BYTES = 1 << 20
SMALL_BYTES = 2048  # below this, starting Arrow's reader takes longer than splitting the text

_QUOTED_EMPTY = re.compile(rb'""(?![^,\r\n])')  # which the csv module would not tell from a null
_BOOLEANS = strings(["false", "true"])
_EXPECTED = {"float": "a number such as 1.5", "int": "a whole number such as 12", "bool": "true or false"}


def read_table(path: Path, schema: Schema) -> pa.Table:
    return parse_table(path.name, table_bytes(str(path)), schema)


def table_bytes(path: str) -> bytes:
    name = os.path.basename(path)
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise TableError(f"{name} is larger than {MAX_BYTES / 1e9:g} GB; write a smaller table")
            return file.readall()
    except OSError as error:
        raise TableError(f"{name} cannot be read: {error.strerror}") from error


def parse_table(file: str, data: bytes, schema: Schema) -> pa.Table:
    """A CSV or Parquet file, with the declared columns first. `compare.violations` judges the result."""
    read = _remembered_table if len(data) < SMALL_BYTES else _table
    return read(file, data, tuple(schema.types.items()))


def _table(file: str, data: bytes, declared: tuple[tuple[str, ColumnType], ...]) -> pa.Table:
    types = dict(declared)
    columns = (_read_parquet if file.endswith(".parquet") else _read_csv)(file, data, types)
    names = [name for name in types if name in columns] + [name for name in columns if name not in types]
    return pa.Table.from_arrays([columns[name] for name in names], names)


# Small tables come again and again: from each language, and from inputs that differ only in spelling.
_remembered_table = lru_cache(256)(_table)


def open_parquet(source: Any, **options: Any) -> Any:
    import pyarrow.parquet as pq  # which is slow to load, and CSV does without

    return pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True, **options)


def parquet_bytes(table: pa.Table) -> bytes:
    import pyarrow.parquet as pq

    # Splitting numbers by byte lets zstd find their shared high bytes.
    numbers = (ARROW_TYPES["float"], ARROW_TYPES["int"])
    split = [field.name for field in table.schema if field.type in numbers]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        compression="zstd",
        use_dictionary=False,
        use_byte_stream_split=split,
        write_statistics=False,
        store_schema=False,
    )
    return bytes(sink.getvalue())


def widest(type_: pa.DataType) -> pa.DataType:
    """The one type that stands for all of its kind."""
    if pa.types.is_dictionary(type_):
        return widest(type_.value_type)
    if pa.types.is_integer(type_):
        return ARROW_TYPES["int"]
    if pa.types.is_floating(type_):
        return ARROW_TYPES["float"]
    if pa.types.is_large_string(type_) or pa.types.is_string_view(type_):
        return ARROW_TYPES["string"]
    return type_


def parse(text: pa.Array, type_: pa.DataType) -> pa.Array | None:
    """Cells of text as values of a type, or None if any is not one."""
    if type_ == text.type:
        return text
    if pa.types.is_boolean(type_):
        found = pc.index_in(pc.ascii_lower(text), value_set=_BOOLEANS)
        return from_numpy(stored(found) == 1, nulls(found)) if found.null_count == text.null_count else None
    if pa.types.is_integer(type_) and len(text) and string_bytes(text)[1].max(initial=0) > ord("9"):
        return None  # Arrow would read 0x1A as 26
    try:
        return text.cast(type_)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def first_unparsable(text: pa.Array, convert: Callable[[pa.Array], pa.Array | None]) -> int:
    start, stop = 0, len(text)
    while stop - start > 1:
        middle = min((start + stop) // 2, 2 * start + 1)  # cells that fail are slow, so try few at first
        start, stop = (start, middle) if convert(text[start:middle]) is None else (middle, stop)
    return start


def as_text(names: Iterable[str], but: dict[str, pa.DataType] | None = None) -> pyarrow.csv.ConvertOptions:
    """Tells Arrow's CSV reader to guess nothing: only an unquoted empty cell is null."""
    return pyarrow.csv.ConvertOptions(
        check_utf8=False,  # callers do, in bulk: cell by cell it takes a third of the time
        column_types=dict.fromkeys(names, ARROW_TYPES["string"]) | (but or {}),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )


def records(lines: Iterable[str], separator: str = ",") -> Iterator[tuple[int, list[str]]]:
    """Each CSV record with the line on which it starts, which Arrow does not tell."""
    csv.field_size_limit(MAX_BYTES)
    reader, line = csv.reader(lines, delimiter=separator), 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def require_distinct(file: str, names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise TableError(f"{file} has {times} columns named {name!r}; give each column its own name")


def _read_parquet(file: str, data: bytes, types: dict[str, ColumnType]) -> dict[str, pa.Array]:
    try:
        parquet = open_parquet(pa.BufferReader(data))
        if parquet.metadata.num_rows * parquet.metadata.num_columns > MAX_CELLS:
            raise TableError(f"{file} has more than {MAX_CELLS:,} cells; write a smaller table")
        table = parquet.read(use_threads=len(data) > 1 << 20)
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise TableError(f"{file} is not a readable Parquet file ({error}); write it again") from error
    require_distinct(file, table.column_names)
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in types and column.null_count == len(column):
            columns[name] = pa.nulls(len(column), ARROW_TYPES[types[name]])
            continue
        try:
            columns[name] = whole(column.cast(widest(column.type)))
        except pa.ArrowException as error:
            raise TableError(f"{file}, column {name}: {error}; write smaller values") from error
    return columns


def _read_csv(file: str, data: bytes, types: dict[str, ColumnType]) -> dict[str, pa.Array]:
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(f"{file}, line {line}: the text is not UTF-8; write the file as UTF-8") from error
    plain = len(data) < SMALL_BYTES and not _QUOTED_EMPTY.search(data) and not data.count(b'"') % 2
    names, cells = (plain and _split_plain(data.decode("utf-8-sig"))) or _split(file, data)
    require_distinct(file, names)
    columns = {}
    for name, column in zip(names, cells, strict=True):
        type_ = types.get(name, "string")
        columns[name] = parse(column, ARROW_TYPES[type_])
        if columns[name] is None:
            row = first_unparsable(column, partial(parse, type_=ARROW_TYPES[type_]))
            line = [line for line, fields in _records(data) if fields or len(names) == 1][row + 1]
            raise TableError(
                f"{file}, line {line}, column {name}: {column[row].as_py()[:60]!r} is not of type {type_}; "
                f"write {_EXPECTED[type_]}, or nothing for null"
            )
    return columns


def _split_plain(text: str) -> tuple[list[str], list[pa.Array]] | None:
    """The header and columns of a CSV file, or None if anything about it is irregular."""
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), strict=True))
    except csv.Error:
        return None
    if not rows or not rows[0] or len(set(map(len, rows))) > 1:
        return None
    return rows[0], [strings([cell or None for cell in column[1:]]) for column in zip(*rows, strict=True)]


def _split(file: str, data: bytes) -> tuple[list[str], list[pa.Array]]:
    _, names = next(_records(data), (1, []))
    if not names:
        raise TableError(f"{file}, line 1: there is no header; write the column names first")
    quoted = b'"' in data
    if quoted and data.count(b'"') % 2:  # Arrow would read the rest of the file as one cell
        raise TableError(f'{file}, line {_open_quote(data)}: a quote is never closed; write a quote as ""')
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
            pyarrow.csv.ReadOptions(use_threads=len(data) > MAX_ROW_BYTES, block_size=MAX_ROW_BYTES),
            # In a table of one column, an empty line is a null.
            pyarrow.csv.ParseOptions(newlines_in_values=quoted, ignore_empty_lines=len(names) > 1),
            as_text(names),
        )
    except pa.ArrowInvalid as error:
        for line, fields in _records(data):
            if fields and len(fields) != len(names):
                raise TableError(
                    f"{file}, line {line}: {count(len(fields), 'cell')} under a header of {len(names)}; "
                    "write one cell for each column, and quote any that holds a comma"
                ) from error
        raise TableError(f"{file} is not CSV with rows under {MAX_ROW_BYTES >> 20} MB: {error}") from error
    return names, [whole(column) for column in table.columns]


def _records(data: bytes) -> Iterator[tuple[int, list[str]]]:
    return records(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline=""))


def _open_quote(data: bytes) -> int:
    opened = 0
    for number, line in enumerate(data.split(b"\n"), 1):
        if line.count(b'"') % 2:
            opened = 0 if opened else number
    return opened
