"""What `check` passes, what it fails, and whom it blames."""

import pytest

from twins import TOML


def test_agreement_passes_and_writes_nothing(twins):
    before = twins.snapshot(".")
    twins.parity("check").expect(0, "ran live: a, b", "3 passed, 0 failed")
    assert twins.snapshot(".") == before


def test_drift_names_who_moved_the_first_stage_the_rows_and_a_command_that_works(twins):
    twins.tweak("b", "stats[1][1] += 1", "scores[2][1] += 0.5")
    twins.parity("check", "s/base").expect(
        1,
        "DRIFT s/base: b moved; a still matches the golden",
        "First difference: stats.mean, 1 of 1 row (allowed: rel 1e-09)",
        "x 26.0000 26.0000 27.0000 +1 (+3.85%)",
        "Also differs scores.p (1 of 3 rows, worst 0.5)",
        "Reproduce polyglot-parity run s/base b",
    )
    twins.parity("run", "s/base", "b").expect(0, "x 27.0 3")
    report = twins.report("check", "s/base")
    [case] = report["cases"]
    assert (report["exit_code"], case["moved"], case["first_difference"]) == (1, ["b"], "stats.mean")
    assert case["implementations"] == {"a": "matched", "b": "differs"}


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        (0.1, 0, "a moved; b still matches the golden"),
        (0.1, 0.1, "a and b all moved together"),
        (0.1, 0.2, "a and b all moved apart"),
        (0.0008, -0.0008, "none moved from the golden, but a and b disagree"),
    ],
)
def test_who_moved(twins, a, b, verdict):
    twins.tweak("a", f"scores[1][1] += {a}").tweak("b", f"scores[1][1] += {b}")
    twins.parity("check", "s/base").expect(1, verdict)


def test_cases_that_fail_alike_are_shown_once(twins):
    ran = (
        twins.tweak("b", "stats[1][1] *= 3")
        .parity("check")
        .expect(1, "Same in s/double", "1 passed, 2 failed")
    )
    assert ran.text.count("DRIFT") == 1


@pytest.mark.parametrize(
    ("tweak", "evidence"),
    [
        ("scores[1][0] = '7'", "b lacks 1 row (007); b adds 1 row (7)"),
        ("scores.pop()", "b lacks 1 row (k3)"),
        ("scores.append(['k9', 0.5])", "b adds 1 row (k9)"),
        ("scores.append(scores[1])", "duplicate"),
        ("[row.pop() for row in stats]", "b lacks the column n"),
        ("[row.append('more') for row in stats]", "b adds the column more"),
        ("scores[1][1] = 'NaN'", "007 0.100000 0.100000 nan"),
        ("scores[1][1] = ''", "007 0.100000 0.100000 null"),
        ("scores[1][1] = 'inf'", "007 0.100000 0.100000 inf"),
        ("stats[1][2] += 1", "stats.n, 1 of 1 row (allowed: exact)"),
        ("del scores[1:]", "b lacks 3 rows"),
        ("faults.append(['odd', '', '', 'no'])", "b refuses the input (odd)"),
    ],
)
def test_each_kind_of_difference_fails(twins, tweak, evidence):
    twins.tweak("b", tweak).parity("check", "s/base").expect(1, "b moved", evidence)


@pytest.mark.parametrize(
    "tweak",
    [
        "scores[1:] = scores[:0:-1]",
        "[row.reverse() for row in scores]",
        "scores[1][1] += 0.0009",
        "faults and faults[0].__setitem__(3, 'other words')",
        "print('stray', end=''); sys.stdin.read(); (out / 'plot.png').write_text('')",
    ],
)
def test_harmless_differences_pass(twins, tweak):
    twins.tweak("b", tweak).parity("check").expect(0)


@pytest.mark.parametrize(
    "tweak",
    ["faults[0][0] = 'not_a_number'", "faults[0][1] = 2", "faults[0][2] = ''", "faults *= 2", "faults = []"],
)
def test_refusals_are_compared_fault_by_fault(twins, tweak):
    twins.tweak("b", tweak).parity("check", "s/blank").expect(1, "b moved", "rejected inputs")


def test_rejects_is_held_to_even_when_the_golden_matches(twins):
    twins.configure('rejects = "missing_value"', 'rejects = "ragged_row"')
    twins.parity("check").expect(1, "the case rejects ragged_row, but it refuses the input (missing_value)")


@pytest.mark.parametrize(
    ("tweak", "old", "new"),
    [
        ("scores[1][1] = ''", "abs = 1e-3", "abs = 1e-3, nullable = true"),
        ("scores[1][1] = 'nan'", "abs = 1e-3", "abs = 1e-3, finite = false"),
        ("del scores[1:]", 'key = { id = "string" }', 'key = { id = "string" }\nallow_empty = true'),
    ],
)
def test_nulls_nans_and_empty_tables_must_be_declared_even_when_both_sides_have_them(
    unrecorded, tweak, old, new
):
    unrecorded.tweak("ab", tweak).parity("update").expect(1, "INVALID", "a and b broke")
    unrecorded.configure(old, new).parity("update").expect(0)
    unrecorded.parity("check").expect(0)


def test_null_is_not_nan(unrecorded):
    unrecorded.configure("abs = 1e-3", "abs = 1e-3, nullable = true, finite = false")
    unrecorded.tweak("a", "scores[1][1] = ''").tweak("b", "scores[1][1] = 'nan'")
    unrecorded.parity("update").expect(1, "a and b disagree", "007 null nan")


def test_a_float_has_no_default_tolerance_and_zero_has_no_sign(unrecorded):
    unrecorded.configure("{ abs = 1e-3 }", '"float"').tweak("a", "scores[1][1] = 0.0")
    unrecorded.tweak("b", "scores[1][1] = 5e-324").parity("update").expect(1, "allowed: exact")
    unrecorded.tweak("b", "scores[1][1] = -0.0").parity("update").expect(0)


def test_rows_without_a_key_pair_by_position(unrecorded):
    unrecorded.configure('key = { id = "string" }\ncolumns = {', 'columns = { id = "string",')
    unrecorded.parity("update").expect(0)
    unrecorded.tweak("b", "scores[1:] = scores[:0:-1]").parity("check").expect(1, "scores.id, 2 of 3 rows")


def test_a_changed_parquet_type_fails(twins):
    twins.configure('"-S", "b.py"', '"b.py"').tweak(
        "b",
        "import pyarrow as pa, pyarrow.parquet as pq",
        "table = pa.table({'feature': ['x'], 'mean': [26.0], 'n': [3.0]})",
        "pq.write_table(table, out / 'stats.parquet'); del tables['stats']",
    )
    twins.parity("check", "s/base").expect(1, "n is int in the golden and float in b")


@pytest.mark.parametrize(
    ("gap", "error", "code"),
    [(0.004, 0.005, 0), (0.004, 0.003, 1), (0.02, 5, 1), (0, "nan", 1), (0, -1, 1)],
)
def test_error_bars_widen_the_tolerance_up_to_the_cap(unrecorded, gap, error, code):
    unrecorded.configure("abs = 1e-3", 'abs = 1e-9, error = "e", cap = 0.01')
    report = "scores[0].append('e'); [row.append({!r}) for row in scores[1:]]"
    unrecorded.tweak("ab", report.format(0)).parity("update", "s/base").expect(0)
    unrecorded.tweak("b", report.format(error), f"scores[1][1] += {gap}").parity("check", "s/base").expect(
        code
    )


def test_a_missing_golden_fails_on_every_run(unrecorded):
    for _ in range(2):
        unrecorded.parity("check").expect(1, "no golden is recorded", "polyglot-parity update s")
    assert not (unrecorded / "golden").exists()


def test_a_table_or_column_that_the_golden_lacks_fails(twins):
    twins.tweak("ab", "tables['more'] = [['n'], [1]]")
    twins.configure("[suites.s.cases]", '[suites.s.tables.more]\ncolumns = { n = "int" }\n[suites.s.cases]')
    twins.parity("check").expect(1, "the golden does not hold more")
    twins.parity("update").expect(0, "gains more.parquet")
    twins.parity("check").expect(0)


def test_not_verified_outranks_drift(twins):
    twins.tweak("a", "stats[1][1] += 1").tweak("b", "assert request['params']['scale'] == 1")
    twins.parity("check").expect(3, "DRIFT", "b raised an error", "AssertionError")


@pytest.mark.parametrize(("patterns", "cases"), [(["s"], 3), (["s/base"], 1), (["s/b*", "*/base"], 2)])
def test_patterns(twins, patterns, cases):
    twins.parity("check", *patterns).expect(0, f"{cases} passed")


def test_an_empty_selection_is_an_error_that_still_writes_its_report(twins):
    twins.parity("check", "s/base", "s/bsae").expect(2, '"s/bsae" selects no case. Did you mean "s/base"?')
    assert twins.report("check", "nothing")["exit_code"] == 2
    twins.write(TOML, "")
    twins.parity("check").expect(2, "declares no case")


def test_cell_text_cannot_drive_the_terminal(twins):
    ran = twins.tweak("b", "scores[1][0] = '\\x1b[2Jgone'").parity("check", "s/base").expect(1, "gone")
    assert "\x1b" not in ran.text
