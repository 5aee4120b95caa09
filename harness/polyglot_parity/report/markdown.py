"""Markdown for a job summary or a pull request.

Whatever a user wrote goes in a code span or a fence: only there are links, mentions and HTML all inert.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator

from polyglot_parity.errors import Exit
from polyglot_parity.model.report import AuditResult, Finding, Report
from polyglot_parity.report import outline
from polyglot_parity.report.wording import VERDICTS, totals, unseen, who_ran
from polyglot_parity.wording import count, listed

# Bytes for each part. Together they stay under the 65,536 characters that GitHub allows a comment.
ROOM = {
    "ran": 3_000,
    "findings": 28_000,
    "headlines": 10_000,
    "cases": 9_000,
    "audits": 9_000,
    "unseen": 4_000,
}
MARKS = {Exit.VERIFIED: "✅", Exit.FINDING: "❌", Exit.USAGE: "⚠️", Exit.UNVERIFIED: "⚠️"}
ALARMS = {"failed", "not verified", "differs", "error", "unverified", "not run", "broken", "inconclusive"}


def render(report: Report) -> str:
    findings = outline.leading(report)
    detailed = _fitting(map(_finding, findings), ROOM["findings"])
    headlines = [f"- {_headline(finding)}" for finding in findings[len(detailed) :]]
    blind_spots = [f"- {_code(blind_spot)}" for blind_spot in unseen(report)]
    blocks = [
        f"## {MARKS[report.exit_code]} {VERDICTS[report.exit_code]}: {totals(report)}",
        _part("", [f"- {_code(line)}" for line in who_ran(report)], "ran"),
        *detailed,
        _part("More findings", headlines, "headlines"),
        _part("Cases", list(_cases(report)), "cases"),
        _part("Audits", [line for audit in report.audits for line in _audit(audit)], "audits"),
        _part("What no rerun can see", blind_spots, "unseen"),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fitting(blocks: Iterable[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        if (room := room - len(block.encode()) - 2) < 0:
            break
        kept.append(block)
    return kept


def _part(title: str, lines: list[str], name: str) -> str:
    kept = _fitting(lines, ROOM[name])
    if left := len(lines) - len(kept):
        kept.append(f"\n*No room for {count(left, 'more line')}. The JSON and JUnit reports are complete.*")
    return "\n".join([f"### {title}\n", *kept] if title and kept else kept).rstrip()


def _headline(finding: Finding) -> str:
    return f"**{_code(finding.label)}** {_code(outline.headline(finding))}"


def _finding(finding: Finding) -> str:
    evidence = textwrap.dedent(outline.plain_text(finding).partition("\n")[2]).strip("\n")
    fence = _backticks(evidence, least=3)
    return _headline(finding) + (evidence and f"\n\n{fence}text\n{evidence}\n{fence}")


def _cases(report: Report) -> Iterator[str]:
    names = outline.implementations(report)
    if report.cases:
        yield _header(["Result", "Suite", "Cases", *map(_code, names), "Note"])
    for group in outline.case_groups(report):
        standings = [_word(group.implementations.get(name, "")) for name in names]
        cases = listed(map(_code, group.names), 6)
        yield _row(
            [_word(outline.STATUSES[group.status]), _code(group.suite), cases, *standings, _code(group.note)]
        )


def _audit(audit: AuditResult) -> Iterator[str]:
    status = (
        "declares no audit, and was not audited"
        if audit.status == "skipped"
        else outline.STATUSES[audit.status]
    )
    yield f"{_code(audit.suite)}: {_word(status)}\n"
    columns, rules = outline.rule_matrix(audit)
    if rules:
        yield _header(["Rule", *map(_code, columns)])
        for rule, cells in rules.items():
            yield _row([_code(rule), *(", ".join(_word(result.status) for result in cell) for cell in cells)])
        yield ""


def _header(cells: list[str]) -> str:
    return f"{_row(cells)}\n{'|---' * len(cells)}|"


def _row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _word(word: str) -> str:
    return f"**{word}**" if word in ALARMS else "stamped, not run" if word == "stamped" else word


def _code(text: str) -> str:
    text = outline.clipped(text).strip()
    ticks = _backticks(text, least=1)
    padding = " " if "`" in text else ""
    return text and f"{ticks}{padding}{text}{padding}{ticks}"


def _backticks(text: str, least: int) -> str:
    """A run that the text cannot close."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
