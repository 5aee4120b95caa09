"""`update`: records goldens and stamps. It writes everything that it was asked to, or nothing."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, structs

from polyglot_parity.cases import job_for, require_inputs, select
from polyglot_parity.errors import Exit, ParityError
from polyglot_parity.golden.content import Golden, load_golden
from polyglot_parity.golden.record import STAMPS, DamagedGolden, pretty_json
from polyglot_parity.golden.stamps import Stamper, read_stamps
from polyglot_parity.golden.store import Store
from polyglot_parity.golden.summary import text_files
from polyglot_parity.jobs.check import Progress
from polyglot_parity.jobs.plan import damage_finding, orphan_finding, orphan_id, selected_orphans
from polyglot_parity.jobs.revise import Revision, revise
from polyglot_parity.judge.confirm import as_unstable, repeat_first_cases, rerun_fresh, unstable
from polyglot_parity.judge.verdict import judge
from polyglot_parity.leakage import audit_suite
from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.model.project import Case, Project
from polyglot_parity.model.report import CaseResult, Finding, Grid, Report, make_report, status_of
from polyglot_parity.runner import Pending, Runner, results
from polyglot_parity.wording import listed


class Change(Struct, frozen=True):
    result: CaseResult
    effect: str = "unchanged"  # or "new", "changed", "restamped"
    write: dict[str, bytes] = {}
    delete: list[str] = []


def update(
    project: Project,
    patterns: Sequence[str] = (),
    *,
    reason: str | None = None,
    dry_run: bool = False,
    prune: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> tuple[Report, Counter[str]]:
    """The report, and how many cases are new, changed, restamped, unchanged or pruned."""
    store = Store(project)
    with store.reading() if dry_run else store.writing():
        orphans = selected_orphans(store, patterns)
        cases = select(project, patterns, also=[orphan_id(path) for path in orphans])
        require_inputs(project, cases)
        suites = [project.suites[name] for name in dict.fromkeys(case.suite for case in cases)]
        workload = Counter(name for case in cases for name in project.suites[case.suite].implementations)
        # Digested before anything runs, so that an edit meanwhile leaves a stale stamp, not a false one.
        stamper = Stamper(project)
        for name in workload:
            stamper.sources(name)
        with Runner(project, workload, jobs=jobs) as runner:
            recorder = Recorder(runner, stamper, reason, prune=prune)
            changes = []
            # A lone case meets no earlier one's state. Run fresh, it leaves a worker that forks unused.
            lone = len(cases) == 1
            for change in runner.stream(map(recorder.prepare, cases), recorder.settle, fresh=lone):
                changes.append(change)
                progress(len(changes), len(cases))
            verdicts = {change.result.id: change.result for change in changes}
            repeat_first_cases(runner, verdicts)
            sound = all(result.status != "error" for result in verdicts.values())
            audits = [audit_suite(runner, suite) for suite in suites if suite.audit and sound]
        notes = [_pruned(path) if prune else _left(path) for path in orphans]
        report = make_report("update", cases=verdicts.values(), audits=audits, findings=notes)
        if report.exit_code == Exit.VERIFIED and not dry_run:
            delete = {path for change in changes for path in change.delete}
            delete |= {path for orphan in orphans if prune for path in store.files_in(orphan)}
            store.commit({path: data for change in changes for path, data in change.write.items()}, delete)
    return report, Counter(change.effect for change in changes) + Counter(pruned=len(orphans) * prune)


def _pruned(path: str) -> Finding:
    return Finding("PRUNE", Exit.VERIFIED, f"golden/{path}", "nothing declares this golden")


def _left(path: str) -> Finding:
    return structs.replace(orphan_finding(path), exit_code=Exit.VERIFIED)


class Recorder:
    """Decides, case by case, what would be written."""

    def __init__(self, runner: Runner, stamper: Stamper, reason: str | None, *, prune: bool) -> None:
        self._runner, self._stamper, self._store = runner, stamper, Store(runner.project)
        self._reason, self._prune = reason, prune

    def prepare(self, case: Case) -> tuple[Case, Job, Sequence[str]]:
        self._stamper.case(case)
        job = job_for(self._runner.project, case)
        return case, job, job.suite.implementations

    def settle(self, case: Case, job: Job, pending: Pending) -> Change:
        old, damage = None, []
        try:
            old = load_golden(self._store.folder(case))
        except ParityError as error:
            if not (isinstance(error, DamagedGolden) and self._reason):
                return Change(CaseResult(case.id, "error", {}, (damage_finding(case, error),)))
            damage = [Grid(f"it replaces a damaged golden: {error}")]
        outcomes = results(pending)
        result = judge(job.suite, case, outcomes, None, {})
        suspects = [name for name, standing in result.implementations.items() if standing == "differs"]
        revision = None
        if not result.findings:
            staying = [
                p
                for p in (old.tables if old and not self._prune else ())
                if not self._store.declares(case, p)
            ]
            answers = {
                name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, Crashed)
            }
            revision = revise(job.suite, case, answers, old, staying, self._reason)
            suspects = list(outcomes) if revision.parquet else []
            if case.known:
                result = judge(job.suite, case, outcomes, revision.golden, {})
        fresh = rerun_fresh(self._runner, job, outcomes, suspects)
        if shifting := unstable(job, outcomes, fresh):
            return Change(as_unstable(result, fresh, shifting))
        if result.findings or not revision:
            return Change(result)
        return self._change(case, result, outcomes, old, revision, damage + revision.needs_reason)

    def _change(
        self,
        case: Case,
        result: CaseResult,
        outcomes: dict[str, Outcome],
        old: Golden | None,
        revision: Revision,
        needs_reason: list[Grid],
    ) -> Change:
        folder, golden = self._store.folder(case), revision.golden
        write = revision.parquet | (text_files(golden) if not old or old.record != golden.record else {})
        effect = "unchanged" if not write else "changed" if old or needs_reason else "new"
        before, stamps = read_stamps(folder), {}
        for name in sorted(outcomes):
            stale = self._stamper.why_stale(name, case, golden.record, before.get(name))
            if (
                stamp := self._stamper.stamp(name, case, golden.record, outcomes[name].versions)
                if stale
                else before[name]
            ):
                stamps[name] = stamp
        if stamps != before:
            write[STAMPS] = pretty_json(stamps)
            effect = "restamped" if effect == "unchanged" else effect
        # A case that now answers where it refused, or the reverse, leaves the other kind of file behind.
        on_disk = [path.removeprefix(f"{case.id}/") for path in self._store.files_in(case.id)]
        tables = [path for path in on_disk if path.endswith(".parquet") and self._store.declares(case, path)]
        delete = [f"{case.id}/{path}" for path in tables if path not in golden.tables]
        findings = tuple(self._announce(case, effect, revision, needs_reason))
        result = structs.replace(result, findings=findings, status=status_of(findings))
        return Change(result, effect, {f"{case.id}/{path}": data for path, data in write.items()}, delete)

    def _announce(
        self, case: Case, effect: str, revision: Revision, needs_reason: list[Grid]
    ) -> list[Finding]:
        grids = tuple(needs_reason)
        kind = "" if any(grid.rows for grid in grids) else str(grids)
        if grids and self._reason:
            facts = (("Reason", self._reason),)
            return [
                Finding(
                    "CHANGED",
                    Exit.VERIFIED,
                    case.id,
                    "its golden changes",
                    grids,
                    facts,
                    kind=kind or case.id,
                )
            ]
        if grids:
            facts = (("Fix", 'if this is intended, run it again with --reason "what changed, and why"'),)
            title = "changing a value or loosening a tolerance needs a reason"
            return [Finding("REFUSED", Exit.FINDING, case.id, title, grids, facts, kind=kind or case.id)]
        if effect == "new":
            return [
                Finding(
                    "NEW", Exit.VERIFIED, case.id, f"a first golden, from {revision.golden.record.source}"
                )
            ]
        if effect == "changed":
            title = (
                f"its golden gains {listed(revision.parquet)}"
                if revision.parquet
                else "its declarations change"
            )
            return [Finding("CHANGED", Exit.VERIFIED, case.id, title)]
        return []
