"""`record.json`: what a case's golden holds, and the tolerances accepted with it."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from polyglot_parity.errors import ParityError
from polyglot_parity.model.schema import Column, Schema

FORMAT = 1
RECORD, SUMMARY, STAMPS = "record.json", "summary.txt", "stamps.json"
REJECTED = "rejected"
SEAL_LINE = "seal "


class DamagedGolden(ParityError):
    """A golden is not as `update` left it."""


class Stored(Struct, frozen=True):
    rows: int
    values: str  # the digest that counts
    file: str  # a shortcut: bytes that still have this digest need no decoding


class Record(Struct, frozen=True):
    format: int
    reason: str
    source: str  # the implementation that supplied the values
    versions: dict[str, str]  # of its libraries
    known: dict[str, str]
    schemas: dict[str, Schema]
    files: dict[str, Stored]  # by path within the case's folder

    @property
    def digest(self) -> str:
        return digest_of({path: stored.values for path, stored in self.files.items()})

    def covers(self, table: str, schema: Schema) -> bool:
        """Whether the table was recorded with the columns and types that it is declared with now."""
        return table in self.schemas and self.schemas[table].types == schema.types


def file_name(table: str, known: str | None = None) -> str:
    return f"known/{known}/{table}.parquet" if known else f"{table}.parquet"


def parse_file_name(path: str) -> tuple[str, str | None]:
    """The table, and the implementation whose known outcome it is part of."""
    *folders, name = path.split("/")
    return name.removesuffix(".parquet"), folders[-1] if folders else None


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of(value: Any) -> str:
    return digest_bytes(msgspec.json.encode(value, order="sorted"))


def pretty_json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def seal(record_json: bytes, summary: str) -> str:
    """Ties the summary to the record, and so to the values. Neither's line ends nor JSON layout count."""
    return digest_of([msgspec.json.decode(record_json), summary])


def read_record(folder: Path) -> Record | None:
    """The record, verified against its summary. None where the case has no golden at all."""
    if not folder.is_dir() or not any(not entry.name.startswith(".") for entry in folder.iterdir()):
        return None
    data, summary = read_part(folder, RECORD), read_part(folder, SUMMARY)
    try:
        version = msgspec.json.decode(data, type=_Versioned).format
        if version > FORMAT:
            raise ParityError(
                f"its golden has format {version}; this release reads {FORMAT}. Upgrade polyglot-parity"
            )
        record = msgspec.json.decode(data, type=Record)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedGolden(f"{RECORD} cannot be read: {error}") from None
    body, _, found = summary.decode(errors="replace").replace("\r\n", "\n").rpartition(SEAL_LINE)
    if found.strip() != seal(data, body):
        raise DamagedGolden(f"{SUMMARY} and {RECORD} do not belong together: one was edited or merged")
    return record


class _Versioned(Struct):
    format: int


def read_part(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise DamagedGolden(f"{name} cannot be read: {error.strerror}") from None


def loosened(recorded: dict[str, Schema], declared: dict[str, Schema]) -> list[str]:
    """Each way in which the declared tables would pass something that the recorded ones would not."""
    changes = []
    for table in [name for name in declared if name in recorded]:
        was, now = recorded[table], declared[table]
        if now.allow_empty and not was.allow_empty:
            changes.append(f"{table} may now be empty")
        if now.key and not was.key:
            changes.append(f"{table} may now come in any row order")
        for name, column in (was.key | was.columns).items():
            if change := _loosened_column(column, (now.key | now.columns).get(name)):
                changes.append(f"{table}.{name} {change}")
    return changes


def _loosened_column(was: Column, now: Column | None) -> str | None:
    if now is None:
        return "is no longer compared"
    # Error bars can allow anything up to the cap, and never more.
    wider = now.abs > was.abs or now.rel > was.rel
    wider |= (now.error != was.error or (now.cap or 0) > (was.cap or 0)) if now.error else False
    wider |= was.cap is not None and now.cap is None and (now.rel > 0 or now.abs > was.cap)
    if wider:
        return f"was {was.allowance}, is now {now.allowance}"
    if now.nullable and not was.nullable:
        return "may now be null"
    return "may now be NaN or infinite" if was.finite and not now.finite else None
