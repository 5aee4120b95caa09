"""Reads what an implementation left in its output folder."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from polyglot_parity.errors import TableError
from polyglot_parity.model.outcome import Answered, Crashed, Fault, Outcome, Rejected
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.tables import parse_table, table_bytes
from polyglot_parity.wording import listed

REJECTED = Schema(
    columns={
        "code": Column("string"),
        "line": Column("string"),
        "column": Column("string"),
        "message": Column("string"),
    }
)


def take_output(folder: Path, schemas: dict[str, Schema]) -> Callable[[], Outcome]:
    """Read the files now, and return what parses them."""
    try:
        names = os.listdir(folder)
        files = sorted(name for name in names if name.endswith((".csv", ".parquet")))
        if "rejected.csv" in files and len(files) > 1:
            raise TableError(f"it wrote {listed(files)}. Write rejected.csv or the tables, never both")
        chosen = {} if "rejected.csv" in files else _choose(files, schemas)
        wanted = files + ["versions.json"] * ("versions.json" in names)
        contents = {name: table_bytes(f"{folder}/{name}") for name in wanted}
    except (TableError, FileNotFoundError) as error:
        return partial(_malformed, error)
    return partial(_parse, contents, chosen, schemas)


def _parse(contents: dict[str, bytes], chosen: dict[str, str], schemas: dict[str, Schema]) -> Outcome:
    try:
        versions = _versions(contents.get("versions.json", b"{}"))
        if "rejected.csv" in contents:
            return Rejected(_faults(contents["rejected.csv"]), versions=versions)
        tables = {
            name: parse_table(chosen[name], contents[chosen[name]], schema)
            for name, schema in schemas.items()
        }
        return Answered(tables, versions=versions)
    except TableError as error:
        return _malformed(error)


def _malformed(error: Exception) -> Crashed:
    return Crashed("output", f"left malformed output: {str(error).rstrip('.')}")


def _choose(files: list[str], schemas: dict[str, Schema]) -> dict[str, str]:
    chosen = {file.rpartition(".")[0]: file for file in files}
    if missing := [f"{name}.csv" for name in schemas if name not in chosen]:
        written = f"only {listed(files)}" if files else "no table"
        raise TableError(f"it wrote {written} into the output folder. It must write {listed(missing)}")
    if undeclared := [file for name, file in chosen.items() if name not in schemas]:
        raise TableError(f"nothing would compare {listed(undeclared)}. Declare the table, or do not write it")
    if len(chosen) < len(files):
        raise TableError(f"it wrote a table in two formats, among {listed(files)}. Write one")
    return chosen


def _faults(data: bytes) -> tuple[Fault, ...]:
    table = parse_table("rejected.csv", data, REJECTED)
    if table.column_names != list(REJECTED.columns) or not table.num_rows:
        raise TableError("rejected.csv needs the header code,line,column,message and a row for every fault")
    faults: list[Fault] = []
    for code, line, column, message in zip(*(column.to_pylist() for column in table.columns), strict=True):
        if not code or (line and not (line.isascii() and line.isdigit() and len(line) < 19)):
            raise TableError(
                f"rejected.csv, fault {len(faults) + 1}: it needs a code, and a whole line or none"
            )
        faults.append(Fault(code, int(line) if line else None, column or None, message or ""))
    return tuple(
        sorted(
            faults, key=lambda fault: (fault.line or -1, fault.line is None, fault.column or "", fault.code)
        )
    )


def _versions(data: bytes) -> dict[str, str]:
    try:
        return msgspec.json.decode(data, type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TableError(f'versions.json must be like {{"library": "1.2.3"}}: {error}') from None
