"""The `golden/` folder as a whole: its lock, its orphans, and changes that survive being killed."""

import contextlib
import fcntl
import os
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from polyglot_parity.errors import ParityError
from polyglot_parity.golden.record import RECORD, REJECTED, STAMPS, SUMMARY, parse_file_name
from polyglot_parity.model.project import Case, Project


class Store:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.path = project.root / "golden"
        self._journal = self.path / ".update"

    def folder(self, case: Case) -> Path:
        return self.path / case.suite / case.name

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        with self._locked(fcntl.LOCK_SH):
            if self._journal.exists():
                raise ParityError(
                    "An update was interrupted, and left golden/.update. No golden is lost: "
                    "run `polyglot-parity update` again."
                )
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        with self._locked(fcntl.LOCK_EX):
            self._finish()
            yield

    @contextlib.contextmanager
    def _locked(self, mode: int) -> Iterator[None]:
        # The lock is on the project's folder, so that taking it writes nothing and dying releases it.
        descriptor = os.open(self.project.root, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another polyglot-parity in this project.", file=sys.stderr, flush=True)
                fcntl.flock(descriptor, mode)
            yield
        finally:
            os.close(descriptor)

    def orphans(self) -> list[str]:
        """Folders of suites and cases, and tables within them, that are on disk but are not declared."""
        found = []
        for suite_folder in _folders(self.path):
            suite = self.project.suites.get(suite_folder.name)
            if suite is None:
                found.append(suite_folder.name)
                continue
            for folder in _folders(suite_folder):
                case = suite.cases.get(folder.name)
                if case is None:
                    found.append(f"{suite.name}/{folder.name}")
                else:
                    tables = (path for path in _files(folder) if path.endswith(".parquet"))
                    found += [f"{case.id}/{path}" for path in tables if not self.declares(case, path)]
        return found

    def declares(self, case: Case, path: str) -> bool:
        table, known = parse_file_name(path)
        in_place = path.count("/") == 0 or (path.startswith(f"known/{known}/") and known in case.known)
        return in_place and (table == REJECTED or table in self.project.suites[case.suite].tables)

    def files_in(self, entry: str) -> list[str]:
        path = self.path / entry
        return (
            [f"{entry}/{name}" for name in _files(path) if _is_ours(name)]
            if path.is_dir() and not path.is_symlink()
            else [entry]
        )

    def commit(self, write: Mapping[str, bytes], delete: Collection[str]) -> None:
        """Draft every change, make the draft final with one rename, and only then touch a golden."""
        if not write and not delete:
            return
        draft = self._journal / "draft"
        try:
            for folder in {(self.path / path).parent for path in (*write, *delete)}:
                while not folder.exists():
                    folder = folder.parent
                if not os.access(folder, os.W_OK):
                    raise PermissionError(0, f"{folder.relative_to(self.project.root)} is read-only")
            for action, files in ("write", write), ("delete", dict.fromkeys(delete, b"")):
                for path, content in files.items():
                    (draft / action / path).parent.mkdir(parents=True, exist_ok=True)
                    (draft / action / path).write_bytes(content)
        except OSError as error:
            shutil.rmtree(self._journal, ignore_errors=True)
            raise ParityError(f"Cannot write to golden/: {error.strerror}. Nothing was changed.") from None
        draft.rename(self._journal / "final")
        self._finish()

    def _finish(self) -> None:
        """Carry out a final draft and drop any other. Each step can be repeated."""
        final = self._journal / "final"
        for path in _files(final / "delete"):
            target = self.path / path
            target.unlink(missing_ok=True)
            with contextlib.suppress(OSError):  # stops at the first folder that is not empty
                os.removedirs(target.parent)
            (final / "delete" / path).unlink()
        for path in _files(final / "write"):
            (self.path / path).parent.mkdir(parents=True, exist_ok=True)
            os.replace(final / "write" / path, self.path / path)
        if self._journal.exists():
            shutil.rmtree(self._journal)


def _folders(path: Path) -> list[Path]:
    """Those with part of a golden in them: Git leaves empty ones behind, and people keep notes."""
    entries = sorted(path.iterdir()) if path.is_dir() else []
    return [entry for entry in entries if not entry.name.startswith(".") and any(map(_is_ours, _walk(entry)))]


def _is_ours(path: str) -> bool:
    return path.endswith(".parquet") or os.path.basename(path) in (RECORD, SUMMARY, STAMPS)


def _files(folder: Path) -> list[str]:
    return sorted(_walk(folder))


def _walk(folder: Path) -> Iterator[str]:
    top = len(str(folder)) + 1
    return (os.path.join(parent, name)[top:] for parent, _, names in os.walk(folder) for name in names)
