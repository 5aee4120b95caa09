"""The standalone commands, as a person meets them."""

import shutil

import pytest

from cases import generate
from helpers import ROOT

CASES = ROOT / "cases"
STUDENTS = CASES / "pass_fail/students.csv"


def test_a_refusal_is_explained_and_leaves_no_earlier_table(command, tmp_path):
    assert "probabilities" in command.run("pass_fail", students=STUDENTS)
    (command.output / "notes.txt").write_text("mine")
    broken = tmp_path / "broken.csv"
    broken.write_text(STUDENTS.read_text().replace("s02,train,45", "s02,train,\x1b[2J"))

    assert list(command.run("pass_fail", students=broken)) == ["rejected"]
    assert "not_a_number, line 3, column" in command.process.stderr
    assert "\x1b" not in command.process.stderr
    assert (command.output / "notes.txt").read_text() == "mine"
    assert "rejected" not in command.run("pass_fail", students=STUDENTS)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["pass_fial", f"students={STUDENTS}"], "known: pass_fail, exam_score"),
        (["pass_fail", STUDENTS], "is not NAME=VALUE"),
        (["pass_fail", "students=nowhere.csv"], "there is no file"),
        (["pass_fail", "students=cases"], "Is a directory"),
        (["exam_score", f"train={STUDENTS}"], "give the input test=PATH"),
        (["pass_fail", f"students={STUDENTS}", "-p", "reg_param=0"], "reg_param must be a number"),
    ],
)
def test_wrong_usage_is_one_message(command, arguments, complaint):
    process = command.raw(*arguments, "-o", command.output)
    assert process.returncode == 2
    assert complaint in process.stderr.splitlines()[-1]


def test_an_input_is_never_overwritten(command):
    command.output.mkdir()
    source = shutil.copy(STUDENTS, command.output / "scaler.csv")
    assert command.raw("pass_fail", f"students={source}", "-o", command.output).returncode == 2
    assert source.read_bytes() == STUDENTS.read_bytes()


def test_the_forecast_is_plotted(python):
    python.run(
        "bayes_score", train=CASES / "bayes_score/train.csv", test=CASES / "bayes_score/unlabelled.csv"
    )
    assert (python.output / "forecast.png").read_bytes().startswith(b"\x89PNG")


def test_the_lasso_is_compared_on_its_own_folds(python):
    people = generate.enem_people(400, seed=1)
    tables = python.run("enem_math", "--compare", train=people, test=people)
    errors = tables["comparison"].set_index("model")["mae"]
    assert errors["lasso (shipped)"] == pytest.approx(tables["scores"]["value"][1])
    assert max(errors["lasso (shipped)"], errors["boosting"]) < errors["constant mean"]


def test_the_discriminant_is_compared_on_its_own_folds(python):
    fleet = generate.robots(1200, seed=1, measures=4).assign(fold=[1, 2] * 600)
    scores = python.run("robot_strategy", "--compare", train=fleet, test=fleet)["comparison"]["macro_f1"]
    assert len(scores) == 7
    assert scores[0] == pytest.approx(0.113, abs=5e-4)  # always explorer, from the class counts alone
    assert scores[1:].min() > 0.3


def test_the_committed_inputs_are_what_the_generators_write():
    for path, content in generate.contents().items():
        assert path.read_bytes() == content, path
