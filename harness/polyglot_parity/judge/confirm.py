"""Keeps the state of a warm worker out of verdicts."""

from collections.abc import Iterable

from msgspec import structs

from polyglot_parity.judge.outcomes import agree, crash_finding, unstable_finding
from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.model.report import CaseResult, Finding, Standing, status_of
from polyglot_parity.runner import Runner


def rerun_fresh(
    runner: Runner, job: Job, outcomes: dict[str, Outcome], names: Iterable[str]
) -> dict[str, Outcome]:
    """Those of the named outcomes that came from a used worker, run again in a fresh process."""
    warm = [name for name in names if not outcomes[name].fresh and not isinstance(outcomes[name], Crashed)]
    return runner.run(warm, job, fresh=True)


def unstable(job: Job, warm: dict[str, Outcome], fresh: dict[str, Outcome]) -> list[str]:
    return [name for name in fresh if not agree(job.suite, warm[name], fresh[name])]


def as_unstable(result: CaseResult, outcomes: dict[str, Outcome], names: Iterable[str]) -> CaseResult:
    """The case's verdict withdrawn: its comparisons rest on results that do not repeat."""
    findings: list[Finding] = []
    standings: dict[str, Standing] = dict(result.implementations)
    for name in names:
        outcome = outcomes[name]
        explain = crash_finding(result.id, name, outcome) if isinstance(outcome, Crashed) else None
        findings.append(explain or unstable_finding(result.id, name, outcome))
        standings[name] = "error"
    findings += [finding for finding in result.findings if finding.label not in ("DRIFT", "INVALID", "KNOWN")]
    return structs.replace(
        result, status=status_of(findings), findings=tuple(findings), implementations=standings, moved=()
    )


def repeat_first_cases(runner: Runner, results: dict[str, CaseResult]) -> None:
    """Run each worker's first case once more, last, and withdraw its verdict if the result has changed."""
    for name, job, then, now in runner.repeat_first_jobs():
        if job.case_id in results and not isinstance(then, Crashed) and not agree(job.suite, then, now):
            results[job.case_id] = as_unstable(results[job.case_id], {name: now}, [name])
