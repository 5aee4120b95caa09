"""What the report files share: findings in order and of bounded size, and results laid out as matrices."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import click
from msgspec import structs

from polyglot_parity.errors import Exit
from polyglot_parity.model.report import AuditResult, Finding, Grid, Report, RuleResult, Standing, Status
from polyglot_parity.report.terminal import findings_text
from polyglot_parity.report.wording import grouped
from polyglot_parity.text import printable

LONGEST_CELL, LONGEST_LINE, MOST_LINES = 120, 1000, 40
STATUSES: dict[Status, str] = {
    "error": "not verified",
    "failed": "failed",
    "passed": "passed",
    "skipped": "skipped",
}


class CaseGroup(NamedTuple):
    """Cases of one suite that ended alike. Thousands of cases make only a few of these."""

    suite: str
    status: Status
    implementations: dict[str, Standing]
    note: str
    names: list[str]


def clipped(text: str, most: int = LONGEST_LINE) -> str:
    """One printable line. A long one keeps both its ends."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


def headline(finding: Finding) -> str:
    return clipped(": ".join(filter(None, [finding.where, finding.title])))


def bounded(finding: Finding) -> Finding:
    """A finding whose size does not depend on what the cells and logs held."""

    def cells(row: Iterable[str]) -> tuple[str, ...]:
        return tuple(clipped(cell, LONGEST_CELL) for cell in row)

    def lines(text: str) -> str:
        found = text.split("\n")
        cut = [f"and {len(found) - MOST_LINES:,} more"] if len(found) > MOST_LINES else []
        return "\n".join([*map(clipped, found[:MOST_LINES]), *cut])

    return structs.replace(
        finding,
        where=clipped(finding.where),
        title=clipped(finding.title),
        grids=tuple(
            Grid(clipped(g.caption), cells(g.header), tuple(map(cells, g.rows))) for g in finding.grids
        ),
        facts=tuple((clipped(name, LONGEST_CELL), lines(text)) for name, text in finding.facts),
        log="\n".join(map(clipped, finding.log.expandtabs().splitlines()[-MOST_LINES:])),
    )


def plain_text(finding: Finding) -> str:
    """As the terminal shows it."""
    return click.unstyle(findings_text([bounded(finding)]))


def leading(report: Report) -> list[Finding]:
    """Grouped findings, the gravest first. The project's own lead, since no row of a matrix shows them."""
    results = [finding for result in report.cases for finding in result.findings]
    results += [finding for result in report.audits for finding in result.findings]
    parts = [sorted(grouped(part), key=lambda f: -f.exit_code) for part in (report.findings, results)]
    return sorted(parts[0] + parts[1], key=lambda finding: finding.exit_code == Exit.VERIFIED)


def case_groups(report: Report) -> list[CaseGroup]:
    """The gravest first."""
    groups: dict[object, CaseGroup] = {}
    for case in report.cases:
        suite, _, name = case.id.partition("/")
        labels = ", ".join(dict.fromkeys(finding.label for finding in case.findings))
        first = " in ".join(filter(None, [labels, case.first_difference]))
        note = "; ".join(
            filter(None, [first, *(f"known of {who}: {why}" for who, why in case.known.items())])
        )
        alike = (suite, case.status, frozenset(case.implementations.items()), note)
        groups.setdefault(alike, CaseGroup(suite, case.status, case.implementations, note, [])).names.append(
            name
        )
    return sorted(groups.values(), key=lambda group: list(STATUSES).index(group.status))


def implementations(report: Report) -> list[str]:
    return list(dict.fromkeys(name for case in report.cases for name in case.implementations))


def rule_matrix(audit: AuditResult) -> tuple[list[str], dict[str, list[list[RuleResult]]]]:
    """The names of the columns, and for each rule its results in each column."""
    cells: dict[str, dict[str, list[RuleResult]]] = defaultdict(lambda: defaultdict(list))
    for result in audit.rules:
        cells[result.rule][result.implementation or "the data"].append(result)
    columns = list(dict.fromkeys(name for row in cells.values() for name in row))
    return columns, {rule: [row[name] for name in columns] for rule, row in cells.items()}
