"""`check`: runs and compares. It never writes."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from msgspec import structs

from polyglot_parity.cases import job_for, require_inputs, select, take_shard
from polyglot_parity.errors import ParityError, UsageError
from polyglot_parity.golden.stamps import Stamper
from polyglot_parity.golden.store import Store
from polyglot_parity.jobs.plan import (
    Plan,
    bytes_unchanged,
    damage_finding,
    dropped,
    orphan_finding,
    orphan_id,
    plan_case,
    selected_orphans,
)
from polyglot_parity.model.outcome import Job
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import CaseResult, Finding, Report, make_report, status_of
from polyglot_parity.runner import Pending, Runner, results
from polyglot_parity.wording import suggestion

if TYPE_CHECKING:
    from polyglot_parity.golden.content import Golden

Progress = Callable[[int, int], None]


def check(
    project: Project,
    patterns: Sequence[str] = (),
    *,
    without: Collection[str] = (),
    changed: bool = False,
    isolate: bool = False,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    series: bool = False,
    progress: Progress = lambda done, total: None,
) -> Report:
    """`series` adds what plots and `doctor` need: a sample of the values, and the tolerance in use."""
    store, stamper = Store(project), Stamper(project)
    with store.reading():
        orphans = selected_orphans(store, patterns)
        cases = select(project, patterns, also=[orphan_id(path) for path in orphans])
        check_without(project, without)
        require_inputs(project, cases)
        share = None
        if shard:
            cases, share = take_shard(cases, *shard, stamper.state(cases, map(store.folder, cases)))
        plans = [plan_case(store, stamper, case, without=without, changed=changed) for case in cases]
        done = {p.case.id: _completed(p, None, []) for p in plans if not p.live and bytes_unchanged(store, p)}
        if to_run := [plan for plan in plans if plan.case.id not in done]:
            workload = Counter(name for plan in to_run for name in plan.live)
            with Runner(project, workload, jobs=jobs, isolate=isolate) as runner:
                from polyglot_parity.judge.confirm import repeat_first_cases

                work = ((plan, job_for(project, plan.case), plan.live) for plan in to_run)
                for result in runner.stream(work, lambda *ran: settle(runner, *ran, series=series)):
                    done[result.id] = result
                    progress(len(done), len(plans))
                repeat_first_cases(runner, done)
    ordered = [done[case.id] for case in cases]
    return make_report(
        "check",
        cases=ordered,
        findings=[*map(orphan_finding, orphans), *dropped(project, plans)],
        shard=share,
    )


def check_without(project: Project, without: Collection[str]) -> None:
    for name in without:
        if name not in project.implementations:
            raise UsageError(
                f'--without: "{name}" is not declared. {suggestion(name, project.implementations)}'
            )


def settle(runner: Runner, plan: Plan, job: Job, pending: Pending, *, series: bool = False) -> CaseResult:
    """Judge a case once its implementations finish. A failure counts only if a fresh process repeats it."""
    # These load pyarrow, which a run that finds everything stamped never needs.
    from polyglot_parity.golden.content import load_golden
    from polyglot_parity.judge.confirm import as_unstable, rerun_fresh, unstable
    from polyglot_parity.judge.series import series_of
    from polyglot_parity.judge.verdict import comparable, judge

    case = plan.case
    golden: Golden | None = None
    damage = []
    try:
        golden = load_golden(Store(runner.project).folder(case)) if plan.record else None
    except ParityError as error:
        damage.append(damage_finding(case, error))
    outcomes = results(pending)
    versions = {name: stamp.versions for name, stamp in plan.stamps.items()}
    if golden:
        versions.setdefault(golden.record.source, golden.record.versions)
    result = judge(job.suite, case, outcomes, golden, versions)
    suspects = [name for name, standing in result.implementations.items() if standing == "differs"]
    if fresh := rerun_fresh(runner, job, outcomes, suspects):
        shifting = unstable(job, outcomes, fresh)
        if shifting or judge(job.suite, case, outcomes | fresh, golden, versions).status != result.status:
            result = as_unstable(result, fresh, shifting or fresh)
    if series and golden:
        agreeing = {name: outcome for name, outcome in outcomes.items() if name not in case.known}
        expected = comparable(job.suite, golden.record, golden.result())
        result = structs.replace(result, series=tuple(series_of(job.suite, expected, agreeing)))
    return _completed(plan, result, damage)


def _completed(plan: Plan, result: CaseResult | None, damage: list[Finding]) -> CaseResult:
    """A verdict on the live implementations, if any, joined with what was known beforehand."""
    result = result or CaseResult(plan.case.id, "skipped", {}, known=plan.case.known)
    findings = (*damage, *plan.findings, *result.findings)
    status = status_of(findings) if findings or plan.live else "skipped"
    standings = result.implementations | plan.absent
    return structs.replace(result, status=status, findings=findings, implementations=standings)
