"""What `check` can tell about a case without running it: the golden's state, and who must run."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from polyglot_parity.cases import matches
from polyglot_parity.errors import Exit, ParityError
from polyglot_parity.golden.record import (
    REJECTED,
    DamagedGolden,
    Record,
    digest_bytes,
    file_name,
    loosened,
    read_part,
    read_record,
)
from polyglot_parity.golden.stamps import Stamp, Stamper, read_stamps
from polyglot_parity.golden.store import Store
from polyglot_parity.model.project import Case, Project, Suite
from polyglot_parity.model.report import Finding, Standing
from polyglot_parity.wording import listed


class Plan(Struct, frozen=True):
    case: Case
    record: Record | None
    stamps: dict[str, Stamp]
    live: list[str]
    absent: dict[str, Standing]
    findings: list[Finding]


def plan_case(store: Store, stamper: Stamper, case: Case, *, without: Collection[str], changed: bool) -> Plan:
    suite, folder = store.project.suites[case.suite], store.folder(case)
    record, stamps = None, read_stamps(folder)
    try:
        record = read_record(folder)
        findings = _unaccepted(suite, case, record)
    except ParityError as error:
        findings = [damage_finding(case, error)]
    live: list[str] = []
    absent: dict[str, Standing] = {}
    for name in suite.implementations:
        stale: str | None = "there is no sound golden for it to have matched"
        if record and (changed or name in without):
            stale = stamper.why_stale(name, case, record, stamps.get(name))
        if not stale:
            absent[name] = "stamped"
        elif name not in without:
            live.append(name)
        else:
            absent[name] = "not run"
            if record:
                fix = ("Fix", f"where {name} can run, run `polyglot-parity update` and commit golden/")
                findings.append(
                    Finding("STALE", Exit.UNVERIFIED, case.id, f"{name} was not run, and {stale}", (), (fix,))
                )
    return Plan(case, record, stamps, live, absent, findings)


def bytes_unchanged(store: Store, plan: Plan) -> bool:
    """Whether the golden can be vouched for without decoding it."""
    files, folder = plan.record.files if plan.record else {}, store.folder(plan.case)
    try:
        return all(digest_bytes(read_part(folder, path)) == stored.file for path, stored in files.items())
    except DamagedGolden:
        return False


def missing_finding(case: Case, title: str = "no golden is recorded") -> Finding:
    return Finding(
        "MISSING", Exit.FINDING, case.id, title, facts=(("Fix", f"polyglot-parity update {case.suite}"),)
    )


def damage_finding(case: Case, error: ParityError) -> Finding:
    if not isinstance(error, DamagedGolden):
        return Finding("GOLDEN", Exit.UNVERIFIED, case.id, str(error))
    fix = f"git restore golden/{case.id}\nor record it anew: polyglot-parity update {case.id} --reason TEXT"
    return Finding(
        "GOLDEN", Exit.UNVERIFIED, case.id, f"its golden is damaged: {error}", facts=(("Fix", fix),)
    )


def _unaccepted(suite: Suite, case: Case, record: Record | None) -> list[Finding]:
    """Whatever the configuration asks for that `update` has not accepted."""
    if record is None:
        return [missing_finding(case)]
    findings = []
    if looser := loosened(record.schemas, suite.tables):
        facts = (
            ("Loosened", "\n".join(looser)),
            ("Fix", f"polyglot-parity update {suite.name} --reason TEXT"),
        )
        title = "a tolerance is looser than the one accepted with the golden"
        findings.append(Finding("LOOSENED", Exit.FINDING, case.id, title, facts=facts, kind=str(looser)))
    for known in (None, *case.known):
        if file_name(REJECTED, known) not in record.files:
            tables = suite.tables.items()
            lacking = [
                n for n, s in tables if file_name(n, known) not in record.files or not record.covers(n, s)
            ]
            if lacking:
                what = (
                    f"what {known} is known to do"
                    if known
                    else f"{listed(lacking)} with the columns declared now"
                )
                findings.append(missing_finding(case, f"the golden does not hold {what}"))
    return findings


def dropped(project: Project, plans: Sequence[Plan]) -> list[Finding]:
    """So that no language falls out of a suite unnoticed."""
    gone = {
        (plan.case.suite, name): None
        for plan in plans
        for name in plan.stamps
        if name not in project.suites[plan.case.suite].implementations
    }
    fix = (("Fix", "list it in `implementations` again or, if that is intended, run `update`"),)
    title = "{} was stamped here, but has left the suite and was not run"
    return [Finding("DROPPED", Exit.VERIFIED, suite, title.format(name), facts=fix) for suite, name in gone]


def selected_orphans(store: Store, patterns: Sequence[str]) -> list[str]:
    return [path for path in store.orphans() if matches(orphan_id(path), patterns)]


def orphan_id(path: str) -> str:
    return "/".join(path.split("/")[:2])


def orphan_finding(path: str) -> Finding:
    fix = ("Fix", "declare it again, or delete it with: polyglot-parity update --prune")
    return Finding("ORPHAN", Exit.FINDING, f"golden/{path}", "nothing declares this golden", facts=(fix,))
