"""What every view says in the same words: grouped findings, who ran, and the totals."""

from collections import Counter
from collections.abc import Iterable

from msgspec import structs

from polyglot_parity.errors import Exit
from polyglot_parity.model.report import AuditResult, CaseResult, Finding, Report
from polyglot_parity.wording import count, listed

VERDICTS = {
    Exit.VERIFIED: "Verified",
    Exit.FINDING: "Failed",
    Exit.USAGE: "Wrong usage or configuration",
    Exit.UNVERIFIED: "Could not verify",
}


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """Findings that fail in the same way as one, which names the others. The gravest come last."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.label, finding.title, finding.kind), []).append(finding)
    merged = []
    for first, *rest in groups.values():
        same = (("Same in", listed((finding.where for finding in rest), 6)),) if rest else ()
        merged.append(structs.replace(first, facts=first.facts + same))
    return sorted(merged, key=lambda finding: finding.exit_code)


def who_ran(report: Report) -> list[str]:
    standings = [pair for case in report.cases for pair in case.implementations.items()]
    absent = {"stamped": "its stamps hold for", "not run": "nothing vouches for it in"}
    live = [name for name, standing in standings if standing not in absent]
    live += [name for audit in report.audits for name in audit.runs]
    lines = [f"ran live: {', '.join(dict.fromkeys(live)) or 'nothing'}"] if standings or live else []
    for (name, standing), cases in Counter(pair for pair in standings if pair[1] in absent).items():
        lines.append(f"not run: {name} ({absent[standing]} {count(cases, 'case')})")
    for name, cases in Counter(name for name, standing in standings if standing == "known").items():
        lines.append(f"known to differ: {name} (as recorded, in {count(cases, 'case')})")
    if shard := report.shard:
        lines.append(
            f"shard {shard.index}/{shard.count}: {len(report.cases):,} of {count(shard.cases, 'case')}"
        )
    return lines


def totals(report: Report) -> str:
    results: list[CaseResult | AuditResult] = [*report.cases, *report.audits]
    statuses = Counter(result.status for result in results)
    exits = Counter(finding.exit_code for finding in report.findings)
    failed, errors = (
        statuses["failed"] + exits[Exit.FINDING],
        statuses["error"] + exits[Exit.USAGE] + exits[Exit.UNVERIFIED],
    )
    optional = [
        f"{number} {word}"
        for number, word in ((errors, "not verified"), (statuses["skipped"], "skipped"))
        if number
    ]
    return ", ".join([f"{statuses['passed']} passed", f"{failed} failed", *optional])


def unseen(report: Report) -> list[str]:
    return list(dict.fromkeys(blind_spot for audit in report.audits for blind_spot in audit.unseen))
