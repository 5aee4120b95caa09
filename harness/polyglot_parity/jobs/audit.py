"""`audit`: checks the leakage rules of whole suites."""

from collections import Counter
from collections.abc import Sequence

from polyglot_parity.cases import matches
from polyglot_parity.errors import UsageError
from polyglot_parity.jobs.check import Progress
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import AuditResult, Report, make_report
from polyglot_parity.runner import Runner
from polyglot_parity.wording import suggestion

RUNS_OF_A_CLEAN_AUDIT = 9


def audit(
    project: Project,
    patterns: Sequence[str] = (),
    *,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> Report:
    """With no pattern, a suite that declares no audit is listed as skipped. Naming one is an error."""
    for pattern in patterns:
        named = [suite for name, suite in project.suites.items() if matches(name, [pattern])]
        if not named:
            raise UsageError(f'"{pattern}" selects no suite. {suggestion(pattern, project.suites)}')
        if not any(suite.audit for suite in named):
            raise UsageError(
                f"{named[0].name} declares no audit. Add a [suites.{named[0].name}.audit] table."
            )
    suites = [suite for name, suite in project.suites.items() if matches(name, patterns)]
    workload = Counter(
        name for suite in suites if suite.audit for name in suite.implementations * RUNS_OF_A_CLEAN_AUDIT
    )
    if not workload:
        raise UsageError(
            "No suite declares an audit, so there is nothing to verify. Add [suites.NAME.audit]."
        )
    audits = []
    with Runner(project, workload, jobs=jobs) as runner:
        from polyglot_parity.leakage import audit_suite  # only now: it loads while the workers start

        for suite in suites:
            audits.append(audit_suite(runner, suite) if suite.audit else AuditResult(suite.name, "skipped"))
            progress(len(audits), len(suites))
    return make_report("audit", audits=audits)
