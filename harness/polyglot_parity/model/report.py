"""The result model. `--json` writes it, and every other report is a view of it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from polyglot_parity.errors import Exit
from polyglot_parity.model.diff import TableDiff

REPORT_FORMAT = 1
GOLDEN = "(golden)"  # stands where an implementation's name would, and cannot be one

Status = Literal["passed", "failed", "error", "skipped"]
Standing = Literal["matched", "known", "stamped", "differs", "error", "unverified", "not run"]
RuleStatus = Literal["held", "broken", "warning", "inconclusive", "not checked"]


class Grid(Struct, frozen=True):
    caption: str
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


class Finding(Struct, frozen=True):
    """One thing to tell the user: `LABEL  where: title`, then its evidence."""

    label: str
    exit_code: Exit  # VERIFIED for a warning or a note
    where: str
    title: str
    grids: tuple[Grid, ...] = ()
    facts: tuple[tuple[str, str], ...] = ()
    log: str = ""
    kind: str = ""  # findings with the same label, title and kind are one failure, shown once


class Comparison(Struct, frozen=True):
    left: str
    right: str
    same_outcome: bool  # both answered, or both refused for the same faults
    tables: dict[str, TableDiff] = {}

    @property
    def equal(self) -> bool:
        return self.same_outcome and all(table.equal for table in self.tables.values())

    @property
    def differing(self) -> dict[str, TableDiff]:
        return {name: table for name, table in self.tables.items() if not table.equal}


class Series(Struct, frozen=True):
    """One implementation's float column against the golden: a sample that includes the worst cell."""

    table: str
    column: str
    implementation: str
    allowance: str
    tolerance_used: float | None  # the largest gap / allowance; None where no allowance would be enough
    golden: tuple[float, ...] = ()
    value: tuple[float, ...] = ()
    allowed: tuple[float, ...] = ()
    rows: int = 0  # all that pair with the golden's, sampled or not
    differing: int = 0


class CaseResult(Struct, frozen=True):
    id: str
    status: Status
    implementations: dict[str, Standing]
    findings: tuple[Finding, ...] = ()
    moved: tuple[str, ...] = ()
    first_difference: str | None = None
    comparisons: tuple[Comparison, ...] = ()  # those that differ
    known: dict[str, str] = {}
    series: tuple[Series, ...] = ()
    seconds: float = 0.0


class RuleResult(Struct, frozen=True):
    rule: str
    implementation: str | None  # None for a rule on the data
    status: RuleStatus
    detail: str = ""


class AuditResult(Struct, frozen=True):
    suite: str
    status: Status
    rules: tuple[RuleResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    unseen: tuple[str, ...] = ()  # what no rerun can see
    runs: dict[str, int] = {}
    seconds: float = 0.0
    splits: tuple[str, ...] = ()  # what was held out, where that is not just the suite's own holdout


class Shard(Struct, frozen=True):
    index: int
    count: int
    selection: str  # a digest of all the case ids that the shards divide
    cases: int
    state: str = ""  # a digest of the code, inputs and goldens of all those cases


class Report(Struct, frozen=True, kw_only=True):
    format: int = REPORT_FORMAT
    command: str
    exit_code: Exit
    cases: tuple[CaseResult, ...] = ()
    audits: tuple[AuditResult, ...] = ()
    findings: tuple[Finding, ...] = ()  # those that belong to no case or audit
    shard: Shard | None = None

    def __bool__(self) -> bool:
        """True only when verified, so that `assert check()` means what it says."""
        return self.exit_code == Exit.VERIFIED

    @property
    def all_findings(self) -> list[Finding]:
        results: list[CaseResult | AuditResult] = [*self.cases, *self.audits]
        return [finding for result in results for finding in result.findings] + list(self.findings)


def worst_exit(findings: Iterable[Finding]) -> Exit:
    return max((finding.exit_code for finding in findings), default=Exit.VERIFIED)


def status_of(findings: Iterable[Finding]) -> Status:
    worst = worst_exit(findings)
    return "passed" if worst == Exit.VERIFIED else "failed" if worst == Exit.FINDING else "error"


def make_report(
    command: str,
    *,
    cases: Iterable[CaseResult] = (),
    audits: Iterable[AuditResult] = (),
    findings: Iterable[Finding] = (),
    shard: Shard | None = None,
) -> Report:
    """A report whose exit code follows from its findings."""
    cases, audits, findings = tuple(cases), tuple(audits), tuple(findings)
    results: list[CaseResult | AuditResult] = [*cases, *audits]
    exit_code = max([worst_exit(findings), *(worst_exit(result.findings) for result in results)])
    return Report(
        command=command, exit_code=exit_code, cases=cases, audits=audits, findings=findings, shard=shard
    )
