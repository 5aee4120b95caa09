"""Rules on the data, declarations that do not fit it, and the forms in which it is saved."""

import random

import pyarrow.csv
import pyarrow.parquet
import pytest


def test_an_entity_on_both_sides_fails_however_it_is_spelt(project):
    project.data(pupil=lambda n: f"p{n // 2}").declare('entity = "pupil"').parity("audit").expect(0)
    project.data(pupil=lambda n: " P1" if n == 10 else f"p{n // 2}")
    project.parity("audit").expect(1, "1 of 6 values of pupil", "p1 data.csv, line 4 P1 data.csv, line 12")


@pytest.mark.parametrize(
    "spell",
    [
        lambda n: n + 5,
        lambda n: f"2024-01-{n + 5:02}",
        lambda n: f"{n + 5}/1/2024",
        lambda n: f"1/{n + 5}/2024 9:30",
        lambda n: f"{n + 5}.01.24",
        lambda n: f"{n + 5} Jan 2024",
        lambda n: f"2024-01-05T{n + 5:02}:00:00+01:00",
        lambda n: f"2024-W{n + 5}",
        lambda n: f"term {n + 5}",
        lambda n: f"Q{n % 4 + 1} {2020 + n // 4}",
    ],
)
def test_the_holdout_must_come_after_training(project, spell):
    project.data(when=spell).declare('time = "when"').parity("audit").expect(0, "training ends at")
    project.data(when=lambda n: spell(3 if n == 9 else n))
    project.parity("audit").expect(1, "1 of 4 holdout rows not after", "data.csv, line 11")


def test_times_that_cannot_be_ordered_are_an_error(project):
    project.declare('time = "when"').data(when=lambda n: f"{n + 1}/{12 - n}/2024")
    project.parity("audit").expect(2, "could have the day or the month first")
    project.data(when=lambda n: "autumn" if n < 8 else "spring").parity("audit").expect(
        2, "not all numbers or dates"
    )


def test_a_late_feature_fails(project):
    project.declare('late = ["X"]').parity("audit").expect(1, "X: known only after the outcome")
    assert "holdout values teach nothing mine held" in " ".join(project.parity("audit").text.split())


def test_copies_warn_only_beyond_the_rate_within_training(project):
    project.data(300, x=lambda n: n % 7).parity("audit").expect(0, "does not copy training data held")
    project.data(300, x=lambda n: n % 200 / 2).parity("audit").expect(
        0, "WARNING", "100.0% of holdout rows match a training row; 0.0% of training rows match another"
    )


def test_proxies_warn_with_their_evidence(project):
    rng = random.Random(0)
    project.declare("features.z = { range = [0, 9], nullable = true }")
    for column, evidence in [
        (lambda n: n % 2 * 5 + rng.random(), 'its value tells "0" with AUC 1.000'),
        (lambda n: "" if n % 2 else rng.random(), "whether it is a number"),
        (
            lambda n: 5 if n % 4 == 1 else 9 * rng.random(),
            'all 50 rows in which it is "5" have the label "1"',
        ),
    ]:
        project.data(300, z=column).parity("audit").expect(0, "z may stand in for the label", evidence)
    assert "WARNING" not in project.data(30, z=lambda n: n % 2).parity("audit").expect(0).text
    assert "WARNING" not in project.data(300, z=lambda n: rng.random()).parity("audit").expect(0).text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 100]", "[0, 50]", 'data.csv, line 5: "x" is "50.5", which is outside the range 0 to 50'),
        ("range = [0, 100]", 'categories = ["a"]', '"x" is "10.5", which is not one of a'),
        ("features.x", "features.w", 'its header does not name "w"'),
        ("features.x", "features.y", "is the column of `label` already"),
        ("[0, 100]", "[9, 1]", "LOW below HIGH"),
        ("range = [0, 100]", "", "needs either `range"),
        ('"holdout" }', '"test" }', '"cohort" is "test" in no row. It holds "holdout" and "train"'),
        (', equals = "holdout"', "", "`column` and `equals` go together"),
        ('input = "data"', 'input = "date"', 'Did you mean "data"?'),
        ('["stats"]', '["stat"]', 'Did you mean "stats"?'),
        ('["stats"]', '["scores"]', "holds the predictions"),
        ('column = "p"', 'column = "q"', '"q" is not a column of scores'),
        ('id = "id"\n', "", "the audit needs `id`"),
        ("label =", 'folds = { input = "data", column = "fold" }\nlabel =', 'has no column "fold"'),
    ],
)
def test_a_declaration_that_does_not_fit_is_an_error(project, old, new, message):
    project.configure(old, new).parity("audit").expect(2, message)


def test_a_gap_needs_its_declaration_and_keeps_its_spelling(project):
    project.data(z=lambda n: n or "NA").declare("features.z = { range = [0, 20] }")
    project.parity("audit").expect(2, "line 2", "add nullable = true")
    project.configure("20] }", "20], nullable = true }").tweak('assert all(row["z"] for row in rows)')
    project.parity("audit").expect(0)


def test_probes_keep_the_form_of_a_spreadsheet_s_file(project):
    """The pipeline reads this one form only, so any other would crash it."""
    text = (project / "data.csv").read_text().replace(",", ";").replace(".", ",").replace("cohort", "Cohort")
    project.write("data.csv", ("\ufeffPupils;;;\n" + text + ";;;\n").replace("\n", "\r\n").encode())
    strict = """
    text = open(path, encoding="utf-8", newline="").read()
    title, header, *lines = text.removesuffix("\\r\\n").split("\\r\\n")
    assert title == "\\ufeffPupils;;;" and header == "id;Cohort;x;y" and "." not in text
    lines = [header.lower(), *(line.replace(",", ".") for line in lines)]
    return list(csv.DictReader(lines, delimiter=";"))"""
    for tweak, code in (("", 0), ("source = rows", 1)):
        project.tweak(tweak).replace("mine.py", "def read(path):", "def read(path):" + strict)
        project.parity("audit").expect(code)


def test_a_parquet_input(project):
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(project / "data.csv"), project / "data.parquet")
    project.configure("data.csv", "data.parquet").configure('"-S", ', "")
    reader = (
        "import pyarrow.parquet as pq\ndef read(path):\n    return pq.ParquetFile(path).read().to_pylist()"
    )
    for tweak, code in (('assert type(rows[-1]["y"]) is int', 0), ("source = rows", 1)):
        project.tweak(tweak).replace("mine.py", "def read(path):", reader)
        project.parity("audit").expect(code)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"id,cohort,x,y\n", "no row below its header"),
        (b"id,cohort,x,y\nr1,train,5\n", "line 2 has 3 cells under a header of 4"),
        (b"id,cohort,x,y,X\nr1,train,5,1,5\n", '2 columns named "x"'),
        (b"id,cohort,x,y\nr\xe9,train,5,1\n", "not UTF-8"),
        (b"id,cohort,x,y\nr1,train,5%,1\nr2,holdout,5,1\n", '"5%", which is not a number'),
        (b"PAR1 and no more", "data.csv"),
    ],
)
def test_a_damaged_input_is_an_error(project, content, message):
    project.write("data.csv", content)
    project.parity("audit").expect(2, message)


def test_an_entity_is_the_same_without_its_zeros_and_a_gap_is_none(project):
    project.declare('entity = "pupil"').data(pupil=lambda n: "NA" if n % 2 else n).parity("audit").expect(0)
    project.data(pupil=lambda n: 7 if n == 11 else f"{n:03}").parity("audit").expect(
        1, "007 data.csv, line 9 7"
    )


def test_a_category_or_an_undeclared_column_can_be_a_proxy(project):
    project.data(600, z=lambda n: ["lost", "won"][(n + (n in (10, 11))) % 2])
    project.parity("audit").expect(0, 'its category tells "0" with AUC 0.995')


def test_labels_spelt_na_are_no_labels(project):
    project.data(y=lambda n: n % 2 if n < 8 else "NA").tweak('source = [r for r in rows if r["y"] != "NA"]')
    project.parity("audit").expect(0, "the holdout has none")
    project.data(y=lambda n: "NA").parity("audit").expect(2, "no training row has a label")


def test_holdout_labels_in_a_file_of_their_own_are_not_passed_over(project):
    project.write("test.csv", "id,cohort,x\nt1,holdout,5\nt2,holdout,50\n")
    project.write("answers.csv", "id,y\nt1,0\nt2,1\n")
    project.configure('"data.csv"', '"data.csv", test = "test.csv", answers = "answers.csv"')
    project.configure('input = "data", column = "cohort", equals = "holdout"', 'input = "test"')
    project.declare('train = "data"').parity("audit").expect(2, "answers holds labels of the holdout")


UNIQUE = "assert len({{tuple(row[name] for name in {}) for row in rows}}) == len(rows)"
DAYS = lambda n: f"2024-{n // 28 + 1:02}-{n % 28 + 1:02}"  # noqa: E731
PARSED = "[__import__('datetime').date.fromisoformat(row['{}']) for row in rows]"


@pytest.mark.parametrize(
    ("columns", "declared", "demand"),
    [
        ({"id": lambda n: f"S{n:04}"}, "", "assert all(len(row['id']) == 5 for row in rows)"),
        ({"id": lambda n: f"{n}.0"}, "", "[float(row['id']) for row in rows]"),
        ({"id": DAYS}, 'time = "id"', PARSED.format("id")),
        ({"mail": lambda n: f"p{n}@example.com"}, "", UNIQUE.format(["mail"])),
        (
            {"when": lambda n: f"{2000 + n // 12}-{n % 12 + 1:02}-01"},
            'time = "when"',
            UNIQUE.format(["when"]),
        ),
        (
            {"when": lambda n: DAYS(n // 4), "shop": lambda n: f"s{n % 4 + 4 * (n >= 40)}"},
            'time = "when"\nentity = "shop"',
            UNIQUE.format(["when", "shop"]),
        ),
        (
            {"note": lambda n: '"a"'},
            "",
            """assert all('"a"' in line for line in list(open(request["inputs"]["data"]))[1:])""",
        ),
    ],
)
def test_probes_keep_what_a_strict_pipeline_demands_of_its_input(project, columns, declared, demand):
    project.data(60, **columns).declare(declared).tweak(demand).parity("audit").expect(0)
