"""The report as text. Colours are dropped wherever the output is not a terminal."""

import os
from collections.abc import Iterable

import click

from polyglot_parity.errors import Exit
from polyglot_parity.model.report import AuditResult, Finding, Grid, Report
from polyglot_parity.report.wording import grouped, totals, unseen, who_ran
from polyglot_parity.text import grid, printable

COLOURS = {Exit.VERIFIED: "cyan", Exit.FINDING: "red", Exit.USAGE: "yellow", Exit.UNVERIFIED: "yellow"}
LOG_LINES = 15


def render(report: Report, closing: str | None = None) -> str:
    blocks = [audit_text(audit) for audit in report.audits if audit.rules and report.command != "update"]
    blocks += [
        f"{a.suite} declares no audit, and was not audited" for a in report.audits if a.status == "skipped"
    ]
    if (spots := unseen(report)) and report.command != "update":
        blocks.append("\n".join(["No rerun can see:", *(f"  {printable(spot)}" for spot in spots)]))
    blocks += [findings_text(report.all_findings)]
    colour = "green" if report.exit_code == Exit.VERIFIED else COLOURS[report.exit_code]
    blocks.append("\n".join([*map(printable, who_ran(report)), _styled(closing or totals(report), colour)]))
    return "\n\n".join(filter(None, blocks))


def findings_text(findings: Iterable[Finding]) -> str:
    return "\n\n".join(map(_finding_text, grouped(findings)))


def _finding_text(finding: Finding) -> str:
    headline = printable(": ".join(filter(None, [finding.where, finding.title])))
    parts = [grid_lines(shown) for shown in finding.grids]
    if log := finding.log.expandtabs().splitlines()[-LOG_LINES:]:
        parts.append([f"| {printable(line)}" for line in log])
    if finding.facts:
        width = max(len(name) for name, _ in finding.facts)
        lines = [
            ("" if n else name, line)
            for name, text in finding.facts
            for n, line in enumerate(text.split("\n"))
        ]
        parts.append([f"{printable(name):{width}}  {printable(line)}" for name, line in lines])
    body = "\n\n".join("\n".join(f"  {line}" for line in part) for part in parts)
    gap = "\n\n" if finding.grids or finding.log else "\n"
    return f"{_styled(finding.label, COLOURS[finding.exit_code])}  {headline}{gap}{body}".rstrip()


def grid_lines(shown: Grid) -> list[str]:
    return [printable(shown.caption), *(f"  {line}" for line in grid(shown.header, shown.rows) if shown.rows)]


def audit_text(audit: AuditResult) -> str:
    alike: dict[tuple[str, str, str], list[str]] = {}
    for rule in audit.rules:
        alike.setdefault((rule.rule, rule.status, rule.detail), []).append(rule.implementation or "data")
    rows = [(rule, ", ".join(names), status, detail) for (rule, status, detail), names in alike.items()]
    lines = grid(("rule", "on", "result", ""), rows)
    title = printable(": ".join(filter(None, [audit.suite, ", ".join(audit.splits)])))
    return "\n".join([f"{_styled('AUDIT', 'cyan')}  {title}", "", *(f"  {line}".rstrip() for line in lines)])


def _styled(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=True)
