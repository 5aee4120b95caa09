"""The views of results that are made up, to reach any text, number and size."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from polyglot_parity.errors import Exit
from polyglot_parity.model.diff import CellDiff, ColumnDiff, TableDiff
from polyglot_parity.model.report import (
    GOLDEN,
    AuditResult,
    CaseResult,
    Comparison,
    Finding,
    Grid,
    RuleResult,
    Series,
    make_report,
)
from polyglot_parity.report import html, junit, markdown, plot

PIECES = [
    *"`|\\\n\r\x00\x1b\ud800\ufffe\u2028<>&\"'*_ é",
    "```",
    "<b>",
    "</pre>",
    "]]>",
    "[a](b)",
    "@a",
    "# ",
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "".join(pieces) + "USER")
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def failed_case(name, text):
    finding = Finding(
        "DRIFT", Exit.FINDING, name, text, (Grid(text, (text,), ((text,),)),), ((text, text),), text
    )
    cells = (CellDiff((text,), 0, 0, text, text, None),)
    comparison = Comparison(
        GOLDEN, text, True, {text: TableDiff(1, 1, 1, (ColumnDiff(text, 1, worst=cells),))}
    )
    series = Series(text, text, text, text, 2.0, (1.0,), (3.0,), (1.0,), 1, 1)
    place = f"{text}.{text}"
    return CaseResult(
        name, "failed", {text: "differs"}, (finding,), (), place, (comparison,), {text: text}, (series,)
    )


def report_of(text):
    audit = AuditResult(text, "passed", (RuleResult(text, text, "held", text),), (), (text,), {text: 1})
    return make_report("check", cases=[failed_case(f"{text}/{text}", text)], audits=[audit])


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parser.feed(page)
    return found


@given(texts)
def test_junit_is_well_formed(text):
    root = ElementTree.fromstring(junit.render(report_of(text)).encode())
    assert "USER" in root.find(".//failure").text


@given(texts)
@example("a\\|b`USER")
def test_markdown_holds_user_text_only_as_code(text):
    tokens = GITHUB.parse(markdown.render(report_of(text)))
    assert [t.type for t in tokens] == [t.type for t in GITHUB.parse(markdown.render(report_of("USER")))]
    inline = [child for token in tokens for child in token.children or []]
    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert {token.type for token in inline if "USER" in token.content} == {"code_inline"}


def without_lines(page):
    return [element for element in elements(page) if element != ("div", [])]


@settings(max_examples=15)
@given(texts)
@example('"><script>alert(1)</script>USER')
@example("' onclick='x' \" onclick=\"x\" USER")
def test_user_text_adds_nothing_to_the_page(text):
    page = html.render(report_of(text))
    assert without_lines(page) == without_lines(html.render(report_of("USER")))
    assert page.replace("\n", "").isprintable()


finite = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(finite, finite, finite.map(abs)), min_size=1, max_size=5))
def test_points_stay_on_the_plot(cells):
    cells = [cell for cell in cells if abs(cell[0] - cell[1]) < float("inf")] or [(0.0, 0.0, 0.0)]
    [panel] = plot.panels([Series("t", "c", "i", "", 0, *zip(*cells, strict=True))])
    for point, (golden, value, allowed) in zip(panel.points, sorted(cells), strict=True):
        assert plot.LEFT <= point.x <= plot.RIGHT
        assert abs(point.y - plot.MIDDLE) <= plot.REACH
        assert (point.y - plot.MIDDLE) * (value - golden) <= 0
        assert point.outside == (abs(value - golden) > allowed)
    assert re.fullmatch(r"[\d., ]+", panel.band)


def test_thousands_of_different_failures_stay_small_and_are_counted():
    findings = [Finding("DRIFT", Exit.FINDING, f"suite/case_{n}", f"fault {n}") for n in range(5000)]
    cases = [CaseResult(finding.where, "failed", {"a": "differs"}, (finding,)) for finding in findings]
    orphan = Finding("ORPHAN", Exit.FINDING, "golden/gone", "nothing declares this golden")
    report = make_report("check", cases=cases, findings=[orphan])
    page, comment = html.render(report), markdown.render(report)
    assert len(page.encode()) < 200_000
    assert "No room for 4,781 more findings" in page
    assert "case_4999" in page
    assert "No room for" in comment
    assert all("golden/gone" in text and "5001 failed" in text for text in (page, comment))
    assert len(ElementTree.fromstring(junit.render(report).encode()).findall(".//failure")) == 5001


def test_markdown_fits_a_comment_when_its_parts_overflow():
    parts = [report_of(f"{n}{'é' * 300}") for n in range(200)]
    report = make_report("check", cases=[p.cases[0] for p in parts], audits=[p.audits[0] for p in parts])
    comment = markdown.render(report)
    assert len(comment.encode()) < 65_536
    assert comment.count("No room for") == 4  # findings, cases, audits and blind spots


def test_a_huge_cell_is_clipped():
    for view in (html, junit, markdown):
        assert len(view.render(report_of("x" * 1_000_000))) < 60_000


def test_a_failed_audit_shows_its_rules_and_blind_spots():
    rules = (RuleResult("fit on training rows", "a", "broken"), RuleResult("duplicates", None, "held"))
    leak = Finding("LEAK", Exit.FINDING, "suite", "a looks at the holdout")
    audits = [
        AuditResult("suite", "failed", rules, (leak,), ("features picked by eye",)),
        AuditResult("b", "skipped"),
    ]
    for view in (html, junit, markdown):
        text = view.render(make_report("audit", audits=audits))
        for phrase in (
            "a looks at",
            "fit on training rows",
            "broken",
            "the data",
            "by eye",
            "was not audited",
        ):
            assert phrase in text
