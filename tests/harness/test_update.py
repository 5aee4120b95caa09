"""The life of a golden: recorded, kept, changed with a reason, orphaned, pruned."""

import shutil

import pyarrow.parquet as pq
import pytest

from twins import TOML


def values(project, table="scores"):
    return pq.read_table(project / f"golden/s/base/{table}.parquet").to_pydict()


def test_goldens_are_parquet_with_a_summary_and_hold_nothing_of_the_machine(twins, unrecorded_elsewhere):
    assert values(twins) == {"id": ["007", "k2", "k3"], "p": [0.1, 0.25, 0.43]}
    assert "007   0.1" in (twins / "golden/s/base/summary.txt").read_text()
    unrecorded_elsewhere.parity("update").expect(0)
    assert unrecorded_elsewhere.snapshot() == twins.snapshot()


@pytest.fixture
def unrecorded_elsewhere(twins, tmp_path):
    return type(twins)(tmp_path / "é lsewhere").create()


def test_noise_rewrites_nothing_so_drift_cannot_creep(twins):
    twins.tweak("ab", "scores[1][1] += 0.0007").parity("update").expect(0, "3 restamped")
    assert values(twins)["p"][0] == 0.1
    twins.tweak("ab", "scores[1][1] += 0.0014").parity("update").expect(1, "needs a reason")


def test_a_changed_value_needs_a_reason_and_only_its_column_is_replaced(twins):
    before = twins.snapshot()
    twins.tweak("ab", "stats[1][1] *= 1 + 1e-12", "stats[1][2] = 9")
    twins.parity("update").expect(1, "needs a reason", "x 3 9 +6", "nothing was written")
    twins.parity("update", "--reason", " ").expect(1)
    twins.parity("update", "--dry-run", "--reason", "count more").expect(
        0, "x 3 9 +6", "count more", "dry run"
    )
    assert twins.snapshot() == before
    twins.parity("update", "--reason", "count more").expect(0, "2 changed")
    assert values(twins, "stats") == {"feature": ["x"], "mean": [26.0], "n": [9]}
    assert twins.snapshot()["s/base/scores.parquet"] == before["s/base/scores.parquet"]
    assert "Reason: count more" in (twins / "golden/s/base/summary.txt").read_text()
    twins.parity("check").expect(0)


@pytest.mark.parametrize(
    ("tweak", "code", "why"),
    [
        ("stats[1][1] += request['params']['scale'] - 1", 1, "a and b disagree"),
        ("1 / (request['params']['scale'] - 2)", 3, "ZeroDivisionError"),
    ],
)
def test_one_bad_case_stops_the_whole_update(unrecorded, tweak, code, why):
    unrecorded.tweak("b", tweak).parity("update", "--reason", "x").expect(code, why, "nothing was written")
    assert not (unrecorded / "golden").exists()


@pytest.mark.parametrize(
    ("tweak", "why"),
    [
        ("faults = []", "rejects missing_value, but it answers"),
        ("faults.append(['odd', '', '', ''])", 'add rejects = "odd"'),
    ],
)
def test_rejects_must_be_met_and_a_refusal_must_be_declared(unrecorded, tweak, why):
    unrecorded.tweak("ab", tweak).parity("update").expect(1, why)
    assert not (unrecorded / "golden").exists()


def test_ci_may_not_write_and_there_is_no_force(unrecorded):
    unrecorded.parity("update", CI="true").expect(2, "--allow-ci")
    unrecorded.parity("update", "--force").expect(2)
    assert not (unrecorded / "golden").exists()
    unrecorded.parity("update", "--allow-ci", CI="true").expect(0)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("abs = 1e-3", "abs = 1e-2", "scores.p was abs 0.001, is now abs 0.01"),
        ("abs = 1e-3", "abs = 1e-4, rel = 0.1", "is now abs 0.0001 + rel 0.1"),
        ("abs = 1e-3", "abs = 1e-3, nullable = true", "may now be null"),
        ("abs = 1e-3", "abs = 1e-3, finite = false", "may now be NaN"),
        ("[suites.s.tables.scores]", "[suites.s.tables.scores]\nallow_empty = true", "may now be empty"),
    ],
)
def test_a_looser_rule_fails_until_it_is_accepted_with_a_reason(twins, old, new, said):
    twins.configure(old, new).parity("check").expect(1, "LOOSENED", said)
    twins.parity("update").expect(1, "needs a reason")
    twins.parity("update", "--reason", "agreed").expect(0)
    twins.parity("check").expect(0)


def test_dropping_a_column_is_loosening(twins):
    twins.configure(', n = "int"', "").tweak("ab", "[row.pop() for row in stats]")
    twins.parity("check").expect(1, "stats.n is no longer compared")
    twins.parity("update").expect(1, "needs a reason")
    twins.parity("update", "--reason", "unused").expect(0)
    assert list(values(twins, "stats")) == ["feature", "mean"]


def test_a_tighter_tolerance_needs_no_reason_and_then_binds(twins):
    twins.configure("abs = 1e-3", "abs = 1e-6").parity("check").expect(0)
    twins.parity("update").expect(0)
    twins.configure("abs = 1e-6", "abs = 1e-3").parity("check").expect(1, "LOOSENED")


def test_a_case_may_go_from_answered_to_refused(twins):
    twins.configure("base = {}", 'base = { edit = [{ line = 2, text = "007," }], rejects = "missing_value" }')
    twins.parity("update").expect(1, "needs a reason")
    twins.parity("update", "--reason", "now blank").expect(0)
    assert [path.name for path in (twins / "golden/s/base").glob("*.parquet")] == ["rejected.parquet"]
    twins.parity("check").expect(0)


def test_an_orphan_fails_and_only_prune_deletes_it(twins):
    twins.configure("double = { params = { scale = 2 } }", "")
    shutil.copytree(twins / "golden/s", twins / "golden/gone")
    twins.parity("check").expect(1, "ORPHAN golden/gone", "golden/s/double")
    before = twins.snapshot()
    twins.parity("update").expect(0)
    twins.parity("update", "s/base", "--prune").expect(0)
    twins.parity("update", "--prune", "--dry-run").expect(0, "2 pruned")
    assert twins.snapshot() == before
    twins.parity("update", "--prune").expect(0, "2 pruned")
    assert sorted(path.name for path in (twins / "golden").glob("*/*")) == ["base", "blank"]
    twins.parity("check").expect(0)


def test_an_undeclared_table_is_an_orphan(twins):
    twins.configure('[suites.s.tables.scores]\nkey = { id = "string" }\ncolumns = { p = { abs = 1e-3 } }', "")
    twins.tweak("ab", "del tables['scores']").parity("update").expect(0)
    twins.parity("check").expect(1, "ORPHAN golden/s/base/scores.parquet")
    twins.parity("update", "--prune").expect(0)
    twins.parity("check").expect(0)


def test_cases_that_did_not_run_are_not_orphans(twins):
    before = twins.snapshot()
    twins.parity("check", "s/base").expect(0)
    twins.parity("update", "s/base", "--prune").expect(0, "1 unchanged")
    assert twins.snapshot() == before


def test_a_known_difference_is_recorded_and_must_neither_change_nor_vanish(twins):
    twins.configure("base = {}", 'base = { known = { b = "half done" } }')
    differ = "request['params']['scale'] == 1 and scores[1].__setitem__(1, {!r})"
    twins.tweak("b", differ.format("nan")).parity("check").expect(1, "does not hold what b is known to do")
    twins.parity("update").expect(0)
    twins.parity("check").expect(0, "known to differ: b")
    twins.parity("check", "--without", "b").expect(0)
    twins.tweak("b", differ.format(0.7)).parity("check").expect(1, "b no longer does what was recorded")
    twins.parity("update").expect(1, "needs a reason")
    twins.tweak("b", "").parity("check").expect(1, "b agrees now")
    twins.parity("update", "--reason", "x").expect(1, "b agrees now")
    twins.configure(' known = { b = "half done" } ', "").parity("update", "--prune").expect(0)
    twins.parity("check").expect(0)


def test_where_the_source_is_known_the_next_implementation_supplies_the_golden(unrecorded):
    unrecorded.configure("base = {}", 'base = { known = { a = "refuses" } }')
    unrecorded.tweak("a", "faults.append(['not_converged', '', '', ''])").parity("update", "s/base").expect(
        0, "from b"
    )
    assert values(unrecorded)["p"] == [0.1, 0.25, 0.43]
    unrecorded.parity("check", "s/base").expect(0)


def test_a_crash_cannot_be_known(unrecorded):
    unrecorded.configure("base = {}", 'base = { known = { b = "crashes" } }')
    unrecorded.tweak("b", "1 / 0").parity("update", "s/base").expect(3)


def test_show_prints_goldens_and_fails_without_one(twins):
    twins.parity("show", "s/base", "s/blank").expect(0, "k3 0.43", "missing_value 3 x")
    twins.parity("show", "golden/s/base/stats.parquet").expect(0, "x 26.0 3")
    twins.append(TOML, "new = {}\n")
    twins.parity("show").expect(1, "s/new: no golden")


def test_prune_leaves_the_user_s_own_files(twins):
    notes = [twins.write(f"golden/{name}", "mine") for name in ("notes/2024/a.txt", "s/double/why.md")]
    twins.configure("double = {", "# {").parity("update", "--prune").expect(0, "1 pruned")
    assert all(path.is_file() for path in notes)
    twins.parity("check").expect(0)


def test_a_new_golden_is_confirmed_in_a_fresh_process_of_every_implementation(unrecorded):
    unrecorded.tweak("b", "stats[1][1] += len(served) == 1 and request['params']['scale'] == 2")
    unrecorded.parity("update").expect(3, "UNSTABLE s/double: b gives one result in a warm worker")


def test_what_json_cannot_hold_never_reaches_a_golden(twins):
    twins.tweak("ab", "stats[1][2] = 9").parity("update", "--reason", "caf\udce9").expect(0)
    twins.parity("show", "s/base").expect(0, "Reason: caf?")
    for threshold in ("inf", "nan"):
        twins.create().configure("abs = 1e-3", f"abs = 1e-3, thresholds = [{threshold}]")
        twins.parity("update").expect(2, "thresholds")
