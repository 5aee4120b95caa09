"""`run`: one implementation on one case, raw."""

from pathlib import Path

from msgspec import structs

from polyglot_parity.cases import job_for, require_inputs
from polyglot_parity.errors import Exit, UsageError
from polyglot_parity.golden.summary import table_lines
from polyglot_parity.model.outcome import Answered, Job, Rejected
from polyglot_parity.model.project import Project
from polyglot_parity.runner import Runner
from polyglot_parity.text import grid, printable
from polyglot_parity.wording import count, suggestion


def job_named(project: Project, target: str, inputs: dict[str, Path]) -> Job:
    """A case, or a suite with its defaults, and with any of its inputs replaced."""
    cases = {name: suite.default_case for name, suite in project.suites.items()}
    cases |= {case.id: case for suite in project.suites.values() for case in suite.cases.values()}
    if target not in cases:
        raise UsageError(f'"{target}" is not a suite/case. {suggestion(target, cases)}')
    case = cases[target]
    for name, path in inputs.items():
        if name not in case.inputs:
            raise UsageError(
                f'--input: "{name}" is not an input of {target}. {suggestion(name, case.inputs)}'
            )
        if not path.is_file():
            raise UsageError(f"--input: {path} is not a file.")
    edits = tuple(edit for edit in case.edits if edit.input not in inputs)
    case = structs.replace(case, inputs=case.inputs | inputs, edits=edits)
    require_inputs(project, [case])
    return job_for(project, case)


def run_once(
    project: Project, job: Job, name: str, keep: Path | None, most_rows: int
) -> tuple[list[str], Exit]:
    if name not in job.suite.implementations:
        raise UsageError(
            f'"{name}" does not implement {job.suite.name}. {suggestion(name, job.suite.implementations)}'
        )
    if keep and keep.exists() and any(keep.iterdir()):
        raise UsageError(f"{keep} is not empty. Name a new folder, so that nothing is overwritten.")
    with Runner(project, {name: 1}, isolate=True) as runner:
        outcome = runner.submit(name, job, keep=keep).result()
    lines = [f"| {printable(line)}" for line in outcome.log.expandtabs().splitlines()]
    if isinstance(outcome, Answered):
        for table, content in outcome.tables.items():
            lines += [f"{table}: {count(content.num_rows, 'row')}", *table_lines(content, most_rows), ""]
    elif isinstance(outcome, Rejected):
        faults = [
            ["" if part is None else str(part) for part in fault] for fault in outcome.faults[:most_rows]
        ]
        lines += [f"rejected: {count(len(outcome.faults), 'fault')}"]
        lines += [*(f"  {line}" for line in grid(("code", "line", "column", "message"), faults)), ""]
    else:
        return [*lines, printable(f"{name} {outcome.message}.")], Exit.UNVERIFIED
    return [*lines, f"{name} ran {job.case_id.rstrip('/')}; nothing was compared"], Exit.VERIFIED
