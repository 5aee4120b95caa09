"""`doctor`: the state of the set-up, and the slack in each tolerance."""

import math
import os
import shutil
import sys
from collections import Counter
from collections.abc import Sequence

from polyglot_parity.cases import job_for, matches, require_inputs
from polyglot_parity.errors import Exit, UsageError
from polyglot_parity.golden.stamps import Stamper
from polyglot_parity.golden.store import Store
from polyglot_parity.jobs.check import Progress, check
from polyglot_parity.jobs.plan import plan_case
from polyglot_parity.judge.outcomes import crash_finding
from polyglot_parity.model.outcome import Crashed
from polyglot_parity.model.project import Implementation, Project
from polyglot_parity.model.report import Finding, Grid, Report, Series, make_report
from polyglot_parity.runner import Runner
from polyglot_parity.wording import count


def diagnose(project: Project, patterns: Sequence[str], progress: Progress) -> tuple[list[Grid], Report]:
    has_cases = bool(patterns) or any(suite.cases for suite in project.suites.values())
    checked = check(project, patterns, series=True, progress=progress) if has_cases else make_report("check")
    store, stamper = Store(project), Stamper(project)
    cases = [
        case
        for suite in project.suites.values()
        for case in suite.cases.values()
        if matches(case.id, patterns)
    ]
    findings, rows = _try_audited(project, patterns), []
    try:
        plans = [plan_case(store, stamper, case, without=(), changed=True) for case in cases]
    except UsageError as error:
        findings.append(Finding("SOURCES", error.exit_code, "", str(error)))
        plans = []
    stale = Counter(name for plan in plans for name in plan.live)
    for name, implementation in project.implementations.items():
        standings = [case.implementations[name] for case in checked.cases if name in case.implementations]
        program = _program(project, implementation)
        if not program and not standings:
            title = f'"{implementation.command[0]}" is not installed. Install it, or correct the command'
            findings.append(Finding("RUNTIME", Exit.UNVERIFIED, f"implementations.{name}", title))
        worked = f"{len(standings) - standings.count('error')} of {count(len(standings), 'case')}"
        stamps = (
            f"{stale[name]} stale: run `update`"
            if stale[name]
            else "fresh"
            if plans and standings
            else "not checked"
        )
        kind = "warm worker" if implementation.warm else "script"
        rows.append(
            (
                name,
                program or "NOT FOUND",
                kind,
                worked,
                stamps if implementation.sources else "none: no `sources`",
            )
        )
    labels = [{finding.label for finding in case.findings} for case in checked.cases]
    damaged, missing = (sum(label in found for found in labels) for label in ("GOLDEN", "MISSING"))
    goldens = f"{len(labels) - damaged - missing} sound, {missing} missing, {damaged} damaged"
    grids = [
        Grid("Implementations", ("name", "runtime", "runs as", "completed", "stamps"), tuple(rows)),
        Grid(f"Goldens: {goldens}, {sum(f.label == 'ORPHAN' for f in checked.findings)} orphaned"),
        *_tolerance_use(checked),
    ]
    return grids, make_report("doctor", cases=checked.cases, findings=[*checked.findings, *findings])


def _try_audited(project: Project, patterns: Sequence[str]) -> list[Finding]:
    """A suite that is only audited has no case for `check` to run, so its own inputs are tried."""
    suites = [suite for suite in project.suites.values() if not suite.cases and matches(suite.name, patterns)]
    require_inputs(project, [suite.default_case for suite in suites])
    with Runner(project, {name: 1 for suite in suites for name in suite.implementations}) as runner:
        return [
            crash_finding(suite.name, name, outcome)
            for suite in suites
            for name, outcome in runner.run(
                suite.implementations, job_for(project, suite.default_case)
            ).items()
            if isinstance(outcome, Crashed)
        ]


def _program(project: Project, implementation: Implementation) -> str | None:
    program = implementation.command[0].replace("{python}", sys.executable)
    return shutil.which(
        str(project.root / program) if os.sep in program else program, path=implementation.env.get("PATH")
    )


def _tolerance_use(report: Report) -> list[Grid]:
    uses: dict[str, list[tuple[float, str, Series]]] = {}
    for case in report.cases:
        for series in case.series:
            used = math.inf if series.tolerance_used is None else series.tolerance_used
            if series.allowance != "exact":
                column = f"{case.id.partition('/')[0]}: {series.table}.{series.column}"
                uses.setdefault(column, []).append((used, case.id, series))
    rows = []
    for column, found in uses.items():
        used, case_id, series = max(found, key=lambda use: use[0])
        worst = f"{series.implementation} in {case_id.partition('/')[2]}" if used else ""
        rows.append((column, series.allowance, f"{100 * used:.3g}%" if used < 1e4 else "over", worst))
    header = ("column", "allowed", "in use", "most by")
    return [
        Grid(
            "Tolerance in use: the largest gap from a golden, as a share of what is allowed",
            header,
            tuple(rows),
        )
    ] * bool(rows)
