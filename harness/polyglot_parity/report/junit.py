"""JUnit XML: a test for each case, each audit, and each finding that belongs to neither."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from polyglot_parity.model.report import AuditResult, CaseResult, Finding, Report, Status, status_of
from polyglot_parity.report.outline import clipped, plain_text
from polyglot_parity.report.wording import who_ran

PROJECT = "(project)"  # in brackets, like "(audit)", so that no suite or case can have the name
TAGS = {"failed": "failure", "error": "error"}
COUNTERS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    suites: dict[str, list[Element]] = defaultdict(list)
    for test in _tests(report):
        suites[test.attrib["classname"]].append(test)
    every = [test for tests in suites.values() for test in tests]
    root = Element("testsuites", _totals(every), name=f"polyglot-parity {clipped(report.command)}")
    ran = _lines(who_ran(report))
    for name, tests in suites.items():
        suite = SubElement(root, "testsuite", _totals(tests), name=name)
        suite.extend(tests)
        SubElement(suite, "system-out").text = ran
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _tests(report: Report) -> Iterator[Element]:
    for finding in report.findings:
        name = f"{finding.label} {finding.where}".strip()
        yield _test(PROJECT, name, status_of([finding]), [finding], 0, [])
    for case in report.cases:
        suite, _, name = case.id.partition("/")
        yield _test(suite, name, case.status, case.findings, case.seconds, _case_notes(case))
    for audit in report.audits:
        yield _test(audit.suite, "(audit)", audit.status, audit.findings, audit.seconds, _audit_notes(audit))


def _test(
    suite: str, name: str, status: Status, findings: Sequence[Finding], seconds: float, notes: list[str]
) -> Element:
    test = Element("testcase", classname=clipped(suite), name=clipped(name), time=f"{seconds:.3f}")
    details = "\n\n".join(map(plain_text, findings))
    if status == "skipped":
        SubElement(test, "skipped", message=clipped("; ".join(notes)))
    elif status != "passed":
        # CI services show one result for a test, so it holds every finding.
        worst = max(findings, key=lambda finding: finding.exit_code)
        verdict = SubElement(test, TAGS[status], type=clipped(worst.label), message=clipped(worst.title))
        verdict.text, details = details, ""
    if output := "\n\n".join(filter(None, [details, _lines(notes)])):
        SubElement(test, "system-out").text = output
    return test


def _case_notes(case: CaseResult) -> list[str]:
    words = {"stamped": "not run, its stamp holds"}
    notes = [f"{name}: {words.get(standing, standing)}" for name, standing in case.implementations.items()]
    return notes + [f"{name} is known to differ: {why}" for name, why in case.known.items()]


def _audit_notes(audit: AuditResult) -> list[str]:
    if audit.status == "skipped":
        return ["declares no audit, and was not audited"]
    rules = [
        f"{r.rule} ({r.implementation or 'the data'}): {r.status}  {r.detail}".strip() for r in audit.rules
    ]
    return rules + [f"No rerun can see: {blind_spot}" for blind_spot in audit.unseen]


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(clipped, lines))


def _totals(tests: list[Element]) -> dict[str, str]:
    counts = {name: str(sum(test.find(tag) is not None for test in tests)) for name, tag in COUNTERS.items()}
    return {"tests": str(len(tests)), **counts, "time": f"{sum(float(t.attrib['time']) for t in tests):.3f}"}
