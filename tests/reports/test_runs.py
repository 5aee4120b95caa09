"""The report files of real runs."""

import json
from xml.etree import ElementTree

import pytest

VIEWS = ["xml", "md", "html"]


def junit(folder):
    return ElementTree.parse(folder / "r.xml").getroot()


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


@pytest.mark.parametrize("view", VIEWS)
def test_every_finding_is_shown(broken, view):
    text = broken.read(view)
    for phrase in ["golden/scores/gone", "port moved", "scores.score", "123.900", "last words", "@octocat"]:
        assert phrase in text
    assert "\x1b" not in text
    assert "\x00" not in text


def test_junit_has_a_test_for_each_case_and_for_the_orphan(broken):
    root = junit(broken)
    results = {test.get("name"): test[0].tag for test in root.iter("testcase")}
    assert results == {
        "ORPHAN golden/scores/gone": "failure",
        "close": "system-out",
        "spike": "failure",
        "nan": "failure",
        "text": "failure",
        "crash": "error",
    }
    assert counts(root) == [6, 4, 1, 0]
    assert [counts(suite) for suite in root] == [[1, 1, 0, 0], [5, 3, 1, 0]]


def test_the_page_leads_with_what_failed(broken):
    page = broken.read("html")
    marks = ["<strong>Could not verify", ">ORPHAN<", ">ERROR<", ">DRIFT<", 'id="cases"', 'id="plots"']
    places = [page.index(mark) for mark in marks]
    assert places == sorted(places)


def test_series_measure_the_tolerance_and_keep_the_worst_row(broken):
    cases = json.loads(broken.read("json"))["cases"]
    port = {case["id"]: s for case in cases for s in case["series"] if s["implementation"] == "port"}
    close, spike, nan = (port[f"scores/{name}"] for name in ("close", "spike", "nan"))
    assert (close["tolerance_used"], close["differing"]) == (pytest.approx(0.4), 0)
    assert (spike["tolerance_used"], spike["differing"], spike["rows"]) == (pytest.approx(500), 1, 2000)
    assert 123.9 in spike["value"]
    assert len(spike["value"]) <= 32
    assert (nan["tolerance_used"], nan["differing"], len(nan["value"])) == (None, 1, 4)


def test_a_pass_says_who_was_not_run(sound):
    sound.publish("check", "--without", "port").expect(0)
    for view in VIEWS:
        assert "not run: port (its stamps hold for 5 cases)" in sound.read(view)
    assert counts(junit(sound)) == [5, 0, 0, 0]
    assert sound.read("md").startswith("## ✅ Verified: 5 passed, 0 failed")


def test_stamped_cases_are_skipped_not_passed(sound):
    sound.publish("check", "--changed").expect(0)
    assert counts(junit(sound)) == [5, 0, 0, 5]


def test_a_usage_error_replaces_green_reports(sound):
    sound.publish("check", "scores/close").expect(0)
    sound.publish("check", "scoers").expect(2)
    assert counts(junit(sound)) == [1, 0, 1, 0]
    for view in VIEWS:
        assert "scoers" in sound.read(view)
        assert "Verified" not in sound.read(view)


def test_a_missing_shard_is_red_though_every_case_passed(sound):
    sound.parity("check", "--shard", "1/2", "--json", "one.json").expect(0)
    sound.publish("merge", "one.json").expect(3)
    assert counts(junit(sound))[1:] == [0, 1, 0]
    for view in VIEWS:
        assert "shard 2/2 is missing" in sound.read(view)
    assert "<svg" in sound.read("html")
