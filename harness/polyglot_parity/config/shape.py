"""The shape of a configuration file, as it is written."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from polyglot_parity.model.audit import Audit
from polyglot_parity.model.project import Edit
from polyglot_parity.model.schema import ColumnType

Tolerance = Annotated[float, Meta(ge=0, le=1e300)]
Seconds = Annotated[float, Meta(gt=0, le=1e6)]


class Section(Struct, forbid_unknown_fields=True):
    pass


class ImplementationSection(Section):
    """A program that runs the pipeline."""

    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    warm: bool = False
    fork: bool = False
    sources: tuple[str, ...] = ()
    timeout: Seconds = 60
    start_timeout: Seconds = 60
    env: dict[str, str] = {}


class ColumnSection(Section):
    """A column's type and tolerance. With no tolerance it is exact."""

    type: Literal["float", "int", "string", "bool"] = "float"
    abs: Tolerance = 0.0
    rel: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    error: str | None = None
    cap: Tolerance | None = None
    nullable: bool = False
    finite: bool = True
    thresholds: tuple[Annotated[float, Meta(ge=-1e300, le=1e300)], ...] = ()
    why: str = ""


class TableSection(Section):
    """One table that every implementation writes. Without a key, rows pair by position."""

    key: dict[str, ColumnType | ColumnSection] = {}
    columns: dict[str, ColumnType | ColumnSection] = {}
    allow_empty: bool = False


class CaseSection(Section):
    """What one case changes in the suite's inputs and params, and what it expects."""

    inputs: dict[str, str] = {}
    params: dict[str, Any] = {}
    edit: tuple[Edit, ...] = ()
    rejects: str | tuple[str, ...] = ()
    known: dict[str, Annotated[str, Meta(min_length=1)]] = {}


class SuiteSection(Section):
    """One pipeline: its implementations, tables and cases."""

    implementations: tuple[str, ...] = ()
    golden_from: str | None = None
    inputs: dict[str, str] = {}
    params: dict[str, Any] = {}
    tables: dict[str, TableSection] = {}
    cases: dict[str, CaseSection] = {}
    audit: Audit | None = None


class ConfigFile(Section):
    """polyglot-parity.toml, or a file that it includes."""

    include: tuple[str, ...] = ()
    implementations: dict[str, ImplementationSection] = {}
    suites: dict[str, SuiteSection] = {}
