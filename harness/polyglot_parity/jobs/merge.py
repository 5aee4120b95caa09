"""`merge`: joins the reports of shards, and proves that together they cover the selection."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from polyglot_parity.cases import selection_digest
from polyglot_parity.errors import Exit, ParityError
from polyglot_parity.model.report import REPORT_FORMAT, Finding, Report, make_report
from polyglot_parity.wording import listed


def merge(paths: Sequence[Path]) -> Report:
    reports = [_read(path) for path in paths]
    cases = sorted((case for report in reports for case in report.cases), key=lambda case: case.id)
    audits = [audit for report in reports for audit in report.audits]
    findings = list(dict.fromkeys(finding for report in reports for finding in report.findings))
    if gap := _gap(reports, [case.id for case in cases]):
        fix = ("Fix", "give `merge` the JSON report of each shard of one run, once")
        findings.append(Finding("SHARDS", Exit.UNVERIFIED, "", gap, facts=(fix,)))
    return make_report("check", cases=cases, audits=audits, findings=findings)


def _read(path: Path) -> Report:
    try:
        report = msgspec.json.decode(path.read_bytes(), type=Report)
    except OSError as error:
        raise ParityError(f"{path}: {error.strerror}. A shard without a report is not verified.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ParityError(f"{path} is not a report that --json wrote: {error}.") from None
    if report.format != REPORT_FORMAT:
        raise ParityError(
            f"{path} has report format {report.format}. Merge it with the release that wrote it."
        )
    return report


def _gap(reports: list[Report], case_ids: list[str]) -> str | None:
    shards = [report.shard for report in reports if report.shard]
    if not shards:
        whole = sum(report.command == "check" for report in reports) == 1
        return None if whole else "these reports hold neither one whole check nor its shards"
    if len({(shard.count, shard.selection) for shard in shards}) > 1:
        return "these shards divide different selections, or divide them differently"
    total, given = shards[0].count, Counter(shard.index for shard in shards)
    if len(given) < total:
        missing = [
            f"{index}/{total}" for index in range(1, min(total, len(given) + 1000) + 1) if index not in given
        ]
        return (
            f"shard {listed(missing)} is missing"
            if len(missing) == 1
            else f"shards {listed(missing)} are missing"
        )
    if repeated := [f"{index}/{total}" for index, times in given.items() if times > 1]:
        return f"shard {listed(repeated)} is given twice"
    if selection_digest(case_ids) != shards[0].selection:
        return "the reports do not hold each selected case exactly once"
    if len({shard.state for shard in shards}) > 1 and all(
        reports
    ):  # a failure stands, whichever code it is of
        return "these shards ran on different sources, inputs or goldens"
    return None
