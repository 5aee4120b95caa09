"""`show`: goldens as text, and how they have changed since a commit."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from polyglot_parity.cases import matches, select
from polyglot_parity.errors import Exit, ParityError, UsageError
from polyglot_parity.golden.content import Golden, load_golden
from polyglot_parity.golden.record import RECORD, loosened
from polyglot_parity.golden.store import Store
from polyglot_parity.golden.summary import describe, table_lines
from polyglot_parity.jobs.plan import damage_finding, missing_finding
from polyglot_parity.jobs.revise import FIRST_REASON
from polyglot_parity.judge.changes import changed_values
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import Finding, Grid
from polyglot_parity.model.schema import Schema
from polyglot_parity.tables import read_table


def file_lines(path: Path, most_rows: int) -> list[str]:
    return table_lines(read_table(path, Schema()), most_rows)


def golden_lines(
    project: Project, patterns: Sequence[str], most_rows: int
) -> tuple[list[str], list[Finding]]:
    """The text of each golden, and a finding for each that cannot be shown."""
    store = Store(project)
    lines: list[str] = []
    findings: list[Finding] = []
    with store.reading():
        for case in select(project, patterns):
            try:
                if golden := load_golden(store.folder(case)):
                    lines += [f"== {case.id}", *describe(golden, most_rows), ""]
                else:
                    findings.append(missing_finding(case))
            except ParityError as error:
                findings.append(damage_finding(case, error))
    return lines, findings


def changes_since(project: Project, patterns: Sequence[str], ref: str) -> list[Finding]:
    store = Store(project)
    with store.reading(), tempfile.TemporaryDirectory() as scratch:
        past = _export_goldens(project.root, ref, Path(scratch))
        recorded = {
            "/".join(path.parts[-3:-1]) for top in (past, store.path) for path in top.glob(f"*/*/{RECORD}")
        }
        select(project, patterns, also=sorted(recorded))
        findings: list[Finding] = []
        for case_id in sorted(case_id for case_id in recorded if matches(case_id, patterns)):
            try:
                old, new = load_golden(past / case_id), load_golden(store.path / case_id)
            except ParityError as error:
                raise ParityError(f"{case_id}: a golden is damaged, now or at {ref}: {error}.") from None
            findings += _changes(case_id, old, new)
    return findings


def _changes(case_id: str, old: Golden | None, new: Golden | None) -> Iterator[Finding]:
    if new is None:
        yield Finding("REMOVED", Exit.VERIFIED, case_id, "its golden is gone")
    elif old is None:
        yield Finding("NEW", Exit.VERIFIED, case_id, f"a first golden, from {new.record.source}")
    else:
        grids = [Grid(change) for change in loosened(old.record.schemas, new.record.schemas)]
        grids += [Grid(f"{path} is gone") for path in old.tables if path not in new.tables]
        grids += [Grid(f"{path} is new") for path in new.tables if path not in old.tables]
        for name, why in new.record.known.items():
            if old.record.known.get(name) != why:
                grids.append(Grid(f"{name} is now known to differ: {why}"))
        for known in (None, *new.record.known):
            if (was := old.result(known) or old.result()) and (now := new.result(known)):
                grids += changed_values(new.record.schemas, was, now, known)
        if not grids and (old.record.schemas, old.record.digest) != (new.record.schemas, new.record.digest):
            grids.append(Grid("its declarations changed, and no value that was compared before"))
        if grids:
            facts = (("Reason", new.record.reason),) if new.record.reason != FIRST_REASON else ()
            yield Finding(
                "CHANGED", Exit.VERIFIED, case_id, "its golden changed", tuple(grids), facts, kind=case_id
            )


def _export_goldens(root: Path, ref: str, folder: Path) -> Path:
    def git(*arguments: str, given: bytes = b"") -> bytes:
        done = subprocess.run(["git", *arguments], cwd=root, input=given, capture_output=True, check=False)
        if done.returncode:
            raise UsageError(
                f'--against: Git cannot read "{ref}": {done.stderr.decode(errors="replace").strip()}'
            )
        return done.stdout

    commit = git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    # Not `git archive`, which obeys export-ignore.
    entries = [entry.split(None, 3) for entry in git("ls-tree", "-rz", commit, "golden").split(b"\0")[:-1]]
    blobs = [(os.fsdecode(path), name) for _, kind, name, path in entries if kind == b"blob"]
    contents = io.BytesIO(git("cat-file", "--batch", given=b"".join(name + b"\n" for _, name in blobs)))
    for path, _ in blobs:
        content = contents.read(int(contents.readline().split()[2]) + 1)[:-1]
        if ".." not in path.split("/"):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
    return folder / "golden"
