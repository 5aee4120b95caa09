"""What the probes convict, what they clear, and what they leave undecided."""

import re
import shlex

import pytest

BY_LABELS = 'shift = statistics.mean(int(row["y"]) for row in holdout) > 0.9'
NOISE = "extra = lambda row: random.gauss(0, 0.1)"


def test_a_pass_lists_its_rules_and_blind_spots_and_needs_no_golden(project):
    project.parity("audit").expect(
        0, "holdout values teach nothing mine held", "No rerun can see", "1 passed"
    )
    assert project.report("audit")["audits"][0]["runs"] == {"mine": 9}
    assert not (project / "golden").exists()
    assert not (project / ".parity").exists()


def test_a_finding_says_what_moved_and_its_two_commands_reproduce_it(project):
    ran = project.tweak("source = rows").parity("audit")
    ran.expect(1, 'mine breaks the rule "holdout values teach nothing"', "Moved: stats.mean", "split first")
    shown = re.search(r"^ +1 +([\d.]+) +([\d.]+) ", ran.text, re.MULTILINE).groups()
    commands = re.findall(r"polyglot-parity (run .*)", ran.text)
    for command, mean in zip(commands, shown, strict=True):
        raw = project.parity(*shlex.split(command)).expect(0).text
        assert float(re.search(r"mean\s+([\d.]+)", raw)[1]) == pytest.approx(float(mean), rel=1e-5)


@pytest.mark.parametrize(
    ("tweak", "rule", "kind"),
    [
        (BY_LABELS, "holdout labels decide nothing", "a choice or a statistic made on holdout labels"),
        ('extra = lambda row: int(row["y"])', "holdout labels decide nothing", "its own label"),
        (
            'shift = max(float(row["x"]) for row in holdout)',
            "holdout values teach nothing",
            "at prediction time",
        ),
        ('shift = float(holdout[0]["x"])', "holdout values teach nothing", "between rows"),
        ("shift = 1 / len(rows)", "the holdout's size does not matter", "count after the split"),
        ('source = kept.setdefault("rows", rows)', "no run affects the next", "between runs"),
        (
            'shift, kept["x"] = kept.get("x", 0), float(holdout[0]["x"])',
            "no run affects the next",
            "between runs",
        ),
    ],
)
def test_each_kind_of_leak_is_named(project, tweak, rule, kind):
    ran = project.tweak(tweak).parity("audit").expect(1, f'mine breaks the rule "{rule}"', kind)
    assert ran.text.count("LEAK") == 1


def test_every_column_of_the_predictions_is_watched_but_may_repeat_the_label(project):
    project.configure('p = "float" }', 'p = "float", more = "float" }')
    column = 'tables["scores"] = [[*a, b] for a, b in zip(scores, ["more", *({} for row in holdout)])]'
    project.tweak(last=column.format('row["y"]')).parity("audit").expect(0)
    project.tweak(last=column.format('holdout[-1]["x"]')).parity("audit").expect(1, "scores.more")
    project.configure('column = "p"', 'column = "p", ignore = ["more"]').parity("audit").expect(
        0, "only in scores.more"
    )


def test_rounding_passes_and_a_leak_in_tiny_values_does_not(project):
    project.tweak('shift = float(holdout[0]["x"]) * 1e-9').parity("audit").expect(0)
    tiny = "scores[1:] = [[name, p * 1e-10] for name, p in scores[1:]]"
    project.tweak('shift = float(holdout[0]["x"])', last=tiny).parity("audit").expect(1)


def test_a_leak_through_an_undeclared_column_is_convicted(project):
    project.data(z=lambda n: n * n).tweak('shift = statistics.mean(int(row["z"]) for row in rows)')
    project.parity("audit").expect(1, "holdout values teach nothing", "new values in z")


@pytest.mark.parametrize(
    ("tweak", "message"),
    [
        (
            'faults = [["big", 2, "x", "too big"] for r in rows if float(r["x"]) > 95]',
            "refuses the input (big)",
        ),
        ('assert min(float(row["x"]) for row in rows) > 5', "on the probe low, mine raised an error"),
        ('source = read("data.csv")', "gave the same result when its training rows were changed"),
        ('holdout = read("data.csv")', "predicted nothing for the holdout's rows"),
        ('shift = float("nan")', "non-finite value"),
        (NOISE, "gives different results for one input"),
        (
            'shift = kept.setdefault("rng", random.Random(0)).random()',
            "gives different results for one input",
        ),
    ],
)
def test_what_cannot_be_judged_is_never_a_pass_or_a_leak(project, tweak, message):
    ran = project.tweak(tweak).parity("audit").expect(3, "INCONCLUSIVE", message)
    assert "LEAK" not in ran.text


def test_a_random_pipeline_is_judged_by_its_noise(project):
    project.declare("random = true").tweak(
        "extra = lambda row: random.Random(str(rows[0]) + row['id']).random()"
    )
    project.parity("audit").expect(0, "nothing shifted beyond its own noise")
    project.tweak(NOISE, "source = rows").parity("audit").expect(1, "permutation test")


def test_a_causal_pipeline_may_look_back_but_not_ahead(project):
    running = "extra = dict(zip(map(id, rows), [float(row['x']) for row in {}])).get"
    by_row = "extra = lambda row, of=extra: of(id(row))"
    project.tweak(running.format("[rows[0], *rows]"), by_row).parity("audit").expect(1, "causal = true")
    project.declare("causal = true").parity("audit").expect(0)
    project.tweak(running.format("[*rows[1:], rows[-1]]"), by_row).parity("audit").expect(1, "between rows")


def test_a_late_column_is_convicted_although_it_is_no_declared_feature(project):
    project.data(grade=lambda n: n % 5).declare('late = ["grade"]').parity("audit").expect(0)
    project.tweak('extra = lambda row: int(row["grade"])').parity("audit").expect(
        1, "late columns are not used"
    )


@pytest.mark.parametrize("always", ["NA", "", "3"])
def test_a_late_column_that_cannot_be_varied_is_not_said_to_be_unused(project, always):
    project.data(grade=lambda n: always).declare('late = ["grade"]')
    project.parity("audit").expect(0, "not checked", "no other value to try in grade")


def test_predictions_without_ids_pair_by_position(project):
    project.configure('id = "id"\n', "").configure('key = { id = "string" }, ', "")
    keyless = 'tables["scores"] = [row[1:] for row in scores]'
    project.tweak(last=keyless).parity("audit").expect(0)
    project.tweak("holdout = rows", last=keyless).parity("audit").expect(0)
    project.tweak(BY_LABELS, last=keyless).parity("audit").expect(1)
    project.tweak("holdout.pop()", last=keyless).parity("audit").expect(3, "no `id` pairs them")


def test_a_test_file_needs_no_label(project):
    project.write("test.csv", "id,cohort,x\nt1,holdout,5\nt2,holdout,50\n")
    project.data(cohort=lambda n: "train").configure(
        'data = "data.csv"', 'data = "data.csv", test = "test.csv"'
    )
    project.configure('input = "data", column = "cohort", equals = "holdout"', 'input = "test"')
    project.parity("audit").expect(0, "the holdout has none")
    project.tweak("source = rows").parity("audit").expect(1, "--input test=")


def test_update_records_nothing_unless_the_audit_passes(project):
    project.tweak("source = rows").parity("update").expect(1, "LEAK", "nothing was written")
    project.tweak('source = read("data.csv")').parity("update").expect(
        3, "INCONCLUSIVE", "nothing was written"
    )
    assert not project.snapshot()
    project.tweak().parity("update").expect(0, "1 new")


@pytest.mark.parametrize(
    ("when", "declared"),
    [
        (lambda n: n, ""),
        (lambda n: 2001 + n // 20, ""),
        (lambda n: 2001 + n // 20, "features.when = { range = [2000, 2050] }"),
    ],
)
def test_the_latest_time_of_all_rows_is_a_leak(project, when, declared):
    project.data(60, when=when).declare(f'time = "when"\n{declared}').parity("audit").expect(0)
    project.tweak('shift = max(int(row["when"]) for row in rows)').parity("audit").expect(1, "high")


def test_a_causal_pipeline_may_not_use_rows_of_the_same_time(project):
    project.data(60, day=lambda n: n // 4).declare('time = "day"\ncausal = true')
    same_day = 'extra = lambda row: sum(int(r["y"]) for r in rows if r is not row and r["day"] == row["day"])'
    project.tweak(same_day).parity("audit").expect(1, "holdout labels decide nothing")


def test_one_column_of_a_mixed_table_can_be_watched_and_a_pass_names_what_is_not(project):
    project.configure('mean = "float"', 'mean = "float", cut = "float"').configure('["stats"]', "[]")
    mixed = 'tables["stats"] = [["mean", "cut"], [mean, sum(int(row["y"]) for row in holdout)]]'
    project.tweak(last=mixed).parity("audit").expect(0, "a choice that shows only in stats")
    project.configure("[]", '["stats.mean"]').parity("audit").expect(0)
    project.configure("stats.mean", "stats.cut").parity("audit").expect(1, "Moved: stats.cut")


def test_a_fold_that_only_trains_can_be_left_out(project):
    project.data(fold=lambda n: n // 4).configure('fitted = ["stats"]', "")
    project.configure('holdout = { input = "data", column = "cohort", equals = "holdout" }', "")
    project.declare('folds = { input = "data", column = "fold" }')
    project.tweak(
        'source, holdout = ([r for r in rows if (r["fold"] == "0") == first] for first in (True, False))'
    )
    project.parity("audit").expect(3, "predicted nothing for fold 0's rows", "folds.only")
    project.configure('"fold" }', '"fold", only = [1, 2] }').parity("audit").expect(0, "fold 1, fold 2")
