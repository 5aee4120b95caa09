"""A configuration, checked and with its paths resolved."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from polyglot_parity.model.audit import Audit
from polyglot_parity.model.schema import Schema


class Implementation(Struct, frozen=True):
    name: str
    command: tuple[str, ...]
    warm: bool
    fork: bool
    sources: tuple[str, ...]  # globs, relative to `sources_folder`
    sources_folder: Path
    timeout: float
    start_timeout: float
    env: dict[str, str]


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    line: int
    text: str
    column: str | None = None  # without one, the text replaces the whole line
    input: str | None = None


class Case(Struct, frozen=True):
    suite: str
    name: str
    inputs: dict[str, Path]
    params: dict[str, Any]
    edits: tuple[Edit, ...]
    rejects: tuple[str, ...]
    known: dict[str, str]  # implementation: why it differs

    @property
    def id(self) -> str:
        return f"{self.suite}/{self.name}"


class Suite(Struct, frozen=True):
    name: str
    declared_in: Path
    implementations: tuple[str, ...]
    golden_from: str
    inputs: dict[str, Path]
    params: dict[str, Any]
    tables: dict[str, Schema]  # in the order of the pipeline's stages
    cases: dict[str, Case]
    audit: Audit | None

    @property
    def default_case(self) -> Case:
        """The suite's own inputs and params. It has no name and no golden."""
        return Case(self.name, "", self.inputs, self.params, (), (), {})

    def expected_to_agree(self, case: Case) -> list[str]:
        """The implementations with no known difference in this case. The first supplies the golden."""
        start = self.implementations.index(self.golden_from)
        in_turn = self.implementations[start:] + self.implementations[:start]
        return [name for name in in_turn if name not in case.known]


class Project(Struct, frozen=True):
    root: Path
    files: tuple[Path, ...]  # polyglot-parity.toml and all that it includes
    implementations: dict[str, Implementation]
    suites: dict[str, Suite]
