"""Chooses cases, and turns each into a job."""

import hashlib
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from polyglot_parity import sheet
from polyglot_parity.errors import UsageError
from polyglot_parity.model.outcome import Input, Job
from polyglot_parity.model.project import Case, Edit, Project
from polyglot_parity.model.report import Shard
from polyglot_parity.wording import suggestion


def matches(case_id: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern names `suite/case` or its suite. No pattern names everything."""
    names = (case_id, case_id.partition("/")[0])
    return not patterns or any(fnmatchcase(name, p.rstrip("/")) for p in patterns for name in names)


def select(project: Project, patterns: Sequence[str], *, also: Sequence[str] = ()) -> list[Case]:
    """The cases that the patterns name. Each pattern must name one, or one of the ids in `also`."""
    cases = [case for suite in project.suites.values() for case in suite.cases.values()]
    ids = [*(case.id for case in cases), *also]
    if not cases and not patterns:
        raise UsageError("The configuration declares no case, so there is nothing to verify.")
    for pattern in patterns:
        if not any(matches(case_id, [pattern]) for case_id in ids):
            known = ids if "/" in pattern else project.suites
            raise UsageError(f'"{pattern}" selects no case. {suggestion(pattern, known)}')
    return [case for case in cases if matches(case.id, patterns)]


def take_shard(cases: Sequence[Case], index: int, count: int, state: str) -> tuple[list[Case], Shard]:
    """Deal the cases out in the order of their ids, which no file order or machine changes."""
    ids = sorted(case.id for case in cases)
    dealt = set(ids[index - 1 :: count])
    shard = Shard(index, count, selection_digest(ids), len(ids), state)
    return [case for case in cases if case.id in dealt], shard


def selection_digest(ids: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(sorted(ids)).encode()).hexdigest()[:16]


def require_inputs(project: Project, cases: Sequence[Case]) -> None:
    uses = {path: (case, name) for case in reversed(cases) for name, path in case.inputs.items()}
    for path, (case, name) in uses.items():
        if not path.is_file():
            shown = os.path.relpath(path, project.root)
            raise UsageError(
                f'{case.id}: the input "{name}" is not a file: {shown}. '
                "Paths are relative to the configuration file that gives them."
            )


def job_for(project: Project, case: Case) -> Job:
    inputs = {name: Input(path) for name, path in case.inputs.items()}
    for name in dict.fromkeys(str(edit.input) for edit in case.edits):
        path = case.inputs[name]
        try:
            inputs[name] = Input(
                path, apply_edits(path.read_bytes(), [e for e in case.edits if e.input == name])
            )
        except UsageError as error:
            raise UsageError(f"{case.id}: cannot edit {path.name}: {error}.") from None
    return Job(project.suites[case.suite], inputs, case.params, case.id)


def apply_edits(data: bytes, edits: Sequence[Edit]) -> bytes:
    """Replace cells or lines, and no other byte. Lines and columns are those of the unedited file."""
    lines = data.splitlines(keepends=True)
    columns = {edit.column for edit in edits if edit.column is not None}
    layout = sheet.find_layout(data, columns) if columns else None
    for edit in edits:
        if not 1 <= edit.line <= len(lines):
            raise UsageError(f"it has lines 1 to {len(lines)}, and no line {edit.line}")
        line = lines[edit.line - 1].decode(errors="surrogateescape")
        body = line.rstrip("\r\n")
        start = "\ufeff" if body.startswith("\ufeff") else ""
        text = edit.text
        if layout and edit.column is not None:
            cells = sheet.split_cells(body.removeprefix(start), layout.separator)
            position = layout.position(edit.column)
            if position is None or position >= len(cells):
                raise UsageError(f'line {edit.line} has no cell in the column "{edit.column}"')
            cells[position] = sheet.quote(edit.text, layout.separator)
            text = layout.separator.join(cells)
        lines[edit.line - 1] = (start + text + line[len(body) :]).encode(errors="surrogateescape")
    return b"".join(lines)
