"""`stamps.json`: that an implementation, with these sources, matched this golden on this case."""

import functools
import glob
import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from polyglot_parity.errors import UsageError
from polyglot_parity.golden.record import RECORD, STAMPS, Record, digest_bytes, digest_of
from polyglot_parity.model.project import Case, Project


class Stamp(Struct, frozen=True):
    sources: str
    case: str
    golden: str
    versions: dict[str, str] = {}  # as reported then; they explain drift, and do not make a stamp stale


def read_stamps(folder: Path) -> dict[str, Stamp]:
    """Stamps that cannot be read, as after a merge conflict, vouch for nothing."""
    try:
        return msgspec.json.decode((folder / STAMPS).read_bytes(), type=dict[str, Stamp])
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return {}


class Stamper:
    """Works out what stamps should say today. Each file is read once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.sources = functools.cache(self._digest_sources)
        self._input = functools.cache(_digest_input)
        self._tables = functools.cache(self._digest_tables)

    def stamp(self, name: str, case: Case, record: Record, versions: dict[str, str]) -> Stamp | None:
        sources = self.sources(name)
        return Stamp(sources, self.case(case), record.digest, versions) if sources else None

    def why_stale(self, name: str, case: Case, record: Record, stamp: Stamp | None) -> str | None:
        today = self.stamp(name, case, record, {})
        if today is None:
            return "it declares no `sources`, so it cannot be stamped"
        if stamp is None:
            return "it has no stamp"
        if stamp.sources != today.sources:
            return "its sources or its command have changed since it was stamped"
        if stamp.case != today.case:
            return "the case's input, params or tolerances have changed since it was stamped"
        return "the golden has changed since it was stamped" if stamp.golden != today.golden else None

    def case(self, case: Case) -> str:
        inputs = {name: [path.suffix, self._input(path)] for name, path in case.inputs.items()}
        expected = [case.rejects, sorted(case.known), self._tables(case.suite)]
        return digest_of([case.suite, inputs, case.edits, case.params, expected])

    def state(self, cases: Sequence[Case], folders: Iterable[Path]) -> str:
        """Of everything that decides these cases: sources, inputs, declarations and goldens."""
        names = {name for case in cases for name in self._project.suites[case.suite].implementations}
        records = (folder / RECORD for folder in folders)
        goldens = [digest_bytes(b"".join(path.read_bytes().split())) for path in records if path.is_file()]
        sources = {name: self.sources(name) for name in names}
        return digest_of([sources, sorted(map(self.case, cases)), sorted(goldens)])

    def _digest_tables(self, suite: str) -> str:
        rules = {}
        for table, schema in self._project.suites[suite].tables.items():
            columns = {name: structs.replace(column, why="") for name, column in schema.columns.items()}
            rules[table] = structs.replace(schema, columns=columns)
        return digest_of(rules)

    def _digest_sources(self, name: str) -> str | None:
        implementation, root = self._project.implementations[name], self._project.root
        if not implementation.sources:
            return None
        folder = implementation.sources_folder
        # A script that the command names is a source, whether or not it is listed.
        files = {root / part for part in implementation.command if not os.path.isabs(part)}
        program = root / implementation.command[0]
        if program.is_symlink() and not program.resolve().is_relative_to(root):
            files.discard(program)  # an interpreter, which differs from machine to machine
        files = {path for path in files if os.path.isfile(path)}
        for pattern in implementation.sources:
            found = [folder / match for match in glob.glob(pattern, root_dir=folder, recursive=True)]
            found = [path for path in found if path.is_file() and not _generated(path, root)]
            if not found:
                raise UsageError(
                    f'implementations.{name}.sources: "{pattern}" matches no file, so a change could go '
                    "unseen. Correct or remove it."
                )
            files.update(found)
        digests = {
            os.path.relpath(f, root): digest_bytes(f.read_bytes().replace(b"\r\n", b"\n")) for f in files
        }
        return digest_of([implementation.command, implementation.env, digests])


def _generated(path: Path, root: Path) -> bool:
    return "__pycache__" in path.parts or any(
        path.is_relative_to(root / top) for top in ("golden", ".parity")
    )


def _digest_input(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
