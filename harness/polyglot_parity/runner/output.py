"""Reads what an implementation left in its output folder."""

import os
from pathlib import Path

import msgspec

from polyglot_parity.errors import TableError
from polyglot_parity.model.outcome import Answered, Crashed, Fault, Outcome, Rejected
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.tables import read_table
from polyglot_parity.wording import listed

REJECTED = Schema(
    columns={
        "code": Column("string"),
        "line": Column("string"),
        "column": Column("string"),
        "message": Column("string"),
    }
)


def read_output(folder: Path, schemas: dict[str, Schema]) -> Outcome:
    try:
        names = os.listdir(folder)
        versions = _versions(folder / "versions.json") if "versions.json" in names else {}
        files = sorted(name for name in names if name.endswith((".csv", ".parquet")))
        if "rejected.csv" not in files:
            chosen = _choose(files, schemas)
            tables = {name: read_table(folder / chosen[name], schema) for name, schema in schemas.items()}
            return Answered(tables, versions=versions)
        if len(files) > 1:
            raise TableError(f"it wrote {listed(files)}. Write rejected.csv or the tables, never both")
        return Rejected(_faults(folder / "rejected.csv"), versions=versions)
    except (TableError, FileNotFoundError) as error:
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


def _faults(path: Path) -> tuple[Fault, ...]:
    table = read_table(path, REJECTED)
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


def _versions(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TableError(f'versions.json must be like {{"library": "1.2.3"}}: {error}') from None
