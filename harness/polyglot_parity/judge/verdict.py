"""The verdict on one case: each implementation against the golden, and against each other one."""

import itertools

from msgspec import structs

from polyglot_parity.compare import violations
from polyglot_parity.errors import Exit
from polyglot_parity.golden.content import Golden
from polyglot_parity.golden.record import Record
from polyglot_parity.judge.evidence import evidence
from polyglot_parity.judge.outcomes import agree, compare_results, crash_finding, describe_outcome, reproduce
from polyglot_parity.model.outcome import Answered, Crashed, Outcome, Rejected, Result
from polyglot_parity.model.project import Case, Suite
from polyglot_parity.model.report import GOLDEN, CaseResult, Comparison, Finding, Standing, status_of
from polyglot_parity.wording import listed

Versions = dict[str, dict[str, str]]


def judge(
    suite: Suite, case: Case, outcomes: dict[str, Outcome], golden: Golden | None, versions: Versions
) -> CaseResult:
    """Without a golden, the implementations are still held to each other and to the declared rules."""
    findings = [crash_finding(case.id, n, o) for n, o in outcomes.items() if isinstance(o, Crashed)]
    standings: dict[str, Standing] = {n: "error" for n, o in outcomes.items() if isinstance(o, Crashed)}
    results = {name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, Crashed)}
    live = {name: results[name] for name in suite.expected_to_agree(case) if name in results}
    expected = comparable(suite, golden.record, golden.result()) if golden else None

    parties = live if expected is None else {GOLDEN: expected} | live
    comparisons = [compare_results(suite, parties, *pair) for pair in itertools.combinations(parties, 2)]
    differing = [comparison for comparison in comparisons if not comparison.equal]
    moved = [comparison.right for comparison in differing if comparison.left == GOLDEN]
    blamed = set(moved or (name for c in differing for name in (c.left, c.right)))
    broken = {name: rules for name, result in live.items() if (rules := _broken_rules(suite, case, result))}
    place = None
    if differing:
        shown = evidence(suite, parties, differing, versions)
        breaks = (("Breaks a rule", "\n".join(broken[shown.name])),) if shown.name in broken else ()
        facts = (*shown.facts, *breaks, reproduce(case.id, shown.name))
        title = _who_moved(list(live), moved, differing, has_golden=expected is not None)
        findings.append(Finding("DRIFT", Exit.FINDING, case.id, title, (shown.grid,), facts, kind=shown.kind))
        place = shown.place
    elif broken:
        first = next(iter(broken))
        facts = (("Rule", "\n".join(broken[first])), reproduce(case.id, first))
        title = f"{listed(broken)} broke what the suite declares"
        findings.append(Finding("INVALID", Exit.FINDING, case.id, title, facts=facts, kind=broken[first][0]))
    for name in live:
        standings[name] = (
            "differs" if name in blamed or name in broken else "matched" if golden else "unverified"
        )

    for name in [name for name in results if name in case.known]:
        finding = _judge_known(
            suite, case, name, results[name], golden, next(iter(parties.values()), None), versions
        )
        standings[name] = "differs" if finding else "known"
        findings += [finding] if finding else []
    return CaseResult(
        id=case.id,
        status=status_of(findings),
        implementations={name: standings[name] for name in outcomes},
        findings=tuple(findings),
        moved=tuple(moved),
        first_difference=place,
        comparisons=tuple(structs.replace(c, tables=c.differing) for c in differing),
        known=case.known,
        seconds=max((outcome.seconds for outcome in outcomes.values()), default=0),
    )


def comparable(suite: Suite, record: Record, result: Result | None) -> Result | None:
    """A recorded outcome, less the tables that are declared otherwise by now. `check` reports those."""
    if not isinstance(result, Answered):
        return result
    alike = [name for name, schema in suite.tables.items() if record.covers(name, schema)]
    return structs.replace(
        result, tables={name: result.tables[name] for name in alike if name in result.tables}
    )


def _broken_rules(suite: Suite, case: Case, result: Result) -> list[str]:
    if isinstance(result, Rejected) and not case.rejects:
        code, _, _, message = result.faults[0]
        return [f'it {describe_outcome(result)}: {message}. If that is intended, add rejects = "{code}"']
    if case.rejects and not (isinstance(result, Rejected) and {*case.rejects} <= {*result.codes}):
        return [f"the case rejects {listed(case.rejects)}, but it {describe_outcome(result)}"]
    tables = result.tables if isinstance(result, Answered) else {}
    return [
        f"{name}: {rule}" for name, table in tables.items() for rule in violations(suite.tables[name], table)
    ]


def _who_moved(names: list[str], moved: list[str], differing: list[Comparison], *, has_golden: bool) -> str:
    apart = [f"{c.left} and {c.right}" for c in differing if c.left != GOLDEN]
    if not has_golden:
        return f"{'; '.join(apart)} disagree"
    if not moved:
        return f"none moved from the golden, but {'; '.join(apart)} disagree"
    if steady := [name for name in names if name not in moved]:
        return (
            f"{listed(moved)} moved; {listed(steady)} still {'match' if steady[1:] else 'matches'} the golden"
        )
    if len(moved) == 1:
        return f"{moved[0]} moved from the golden"
    if apart:
        return f"{listed(moved)} all moved apart: they differ from the golden and from each other"
    return f"{listed(moved)} all moved together; if that is intended, run `update --reason`"


def _judge_known(
    suite: Suite,
    case: Case,
    name: str,
    result: Result,
    golden: Golden | None,
    right: Result | None,
    versions: Versions,
) -> Finding | None:
    was = ("Declared", case.known[name])
    if right is not None and agree(suite, right, result) and not _broken_rules(suite, case, result):
        facts = (
            was,
            ("Fix", f"remove {name} from `known`, then run: polyglot-parity update {case.id} --prune"),
        )
        return Finding(
            "KNOWN", Exit.FINDING, case.id, f"{name} agrees now, but is declared to differ", facts=facts
        )
    recorded = comparable(suite, golden.record, golden.result(name)) if golden else None
    if recorded is None:
        return None
    parties = {GOLDEN: recorded, name: result}
    if (comparison := compare_results(suite, parties, GOLDEN, name)).equal:
        return None
    shown = evidence(suite, parties, [comparison], versions)
    title = f"{name} no longer does what was recorded of its known difference"
    changed = (*shown.facts, was, reproduce(case.id, name))
    return Finding("KNOWN", Exit.FINDING, case.id, title, (shown.grid,), changed, kind=shown.kind)
