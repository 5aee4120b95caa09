"""A golden's tables: read, verified and digested."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from polyglot_parity.arrays import nulls, string_bytes, strings, to_numpy, whole
from polyglot_parity.errors import TableError
from polyglot_parity.golden.record import (
    REJECTED,
    DamagedGolden,
    Record,
    digest_bytes,
    file_name,
    parse_file_name,
    read_part,
    read_record,
)
from polyglot_parity.model.outcome import Answered, Fault, Rejected, Result
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.tables import read_table

FAULTS = Schema(
    columns={
        "code": Column("string"),
        "line": Column("int", nullable=True),
        "column": Column("string", nullable=True),
    }
)


class Golden(Struct, frozen=True):
    record: Record
    tables: dict[str, pa.Table]  # by path within the case's folder

    def result(self, known: str | None = None) -> Result | None:
        """The expected outcome, or the one recorded for an implementation with a known difference."""
        parts = {path: parse_file_name(path) for path in self.tables}
        tables = {table: self.tables[path] for path, (table, owner) in parts.items() if owner == known}
        if REJECTED in tables:
            rows = zip(*(column.to_pylist() for column in tables[REJECTED].columns), strict=True)
            return Rejected(tuple(Fault(*row) for row in rows), versions=self.record.versions)
        return Answered(tables, versions=self.record.versions) if tables else None


def load_golden(folder: Path) -> Golden | None:
    record = read_record(folder)
    if record is None:
        return None
    tables = {}
    for path, stored in record.files.items():
        table, _ = parse_file_name(path)
        intact = digest_bytes(read_part(folder, path)) == stored.file
        try:
            tables[path] = read_table(folder / path, FAULTS if table == REJECTED else record.schemas[table])
        except TableError as error:
            raise DamagedGolden(str(error).rstrip(".")) from None
        if not intact and digest_values(tables[path]) != stored.values:
            raise DamagedGolden(f"{path} does not hold the values that its summary shows")
    return Golden(record, tables)


def as_files(result: Result, known: str | None = None) -> dict[str, pa.Table]:
    if isinstance(result, Answered):
        return {file_name(name, known): table for name, table in result.tables.items()}
    return {file_name(REJECTED, known): faults_table(result)}


def faults_table(result: Rejected) -> pa.Table:
    """Without the messages, which are never compared and may hold paths."""
    codes, lines, columns, _ = zip(*result.faults, strict=True)
    line_texts = strings([None if line is None else str(line) for line in lines])
    arrays = [strings(list(codes)), line_texts.cast(pa.int64()), strings(list(columns))]
    return pa.Table.from_arrays(arrays, names=list(FAULTS.columns))


def digest_values(table: pa.Table) -> str:
    """Depends on names, types, nulls and values alone: not on chunks, encodings or the bits of a NaN."""
    digest = hashlib.sha256()
    for name, column in zip(table.column_names, table.columns, strict=True):
        digest.update(f"{name!r} {column.type} {len(column)} {column.null_count}\n".encode())
        if column.null_count:
            digest.update(np.packbits(nulls(column)).tobytes())
        present = pc.drop_null(column)
        if not len(present):
            continue
        if column.type == pa.float64():
            numbers = to_numpy(present)
            digest.update(np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes())
        elif column.type in (pa.int64(), pa.bool_()):
            digest.update(to_numpy(present).astype("<i8").tobytes())
        elif column.type == pa.string():
            for part in string_bytes(whole(present)):
                digest.update(part.astype(part.dtype.newbyteorder("<")).tobytes())
        else:
            digest.update(repr(present.to_pylist()).encode())
    return digest.hexdigest()[:32]
