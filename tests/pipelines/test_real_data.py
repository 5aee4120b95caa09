"""The published figures, on the public data sets."""

import subprocess
import sys

import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from helpers import ROOT


@pytest.fixture
def exam(data):
    return {name: data / f"exam_score/{name}_data.csv" for name in ("train", "test")}


def test_exam_score(command, exam):
    tables = command.run("exam_score", **exam)
    assert tables["scores"]["value"].round(4).tolist() == [0.4538, 0.2957]
    assert tables["optimum"]["objective"][0] == pytest.approx(2386.659263, abs=1e-6)

    train, test = pd.read_csv(exam["train"]), pd.read_csv(exam["test"])
    answers = tables["submission"].pivot(index="datapointID", columns="subtaskID", values="answer")
    assert answers.index.tolist() == test["ID"].tolist()
    assert (
        answers[1].map(float).tolist() == abs(test["Hours_Studied"] - train["Hours_Studied"].mean()).tolist()
    )
    assert answers[2].tolist() == [str(hours < 7) for hours in test["Sleep_Hours"]]
    assert answers[3].map(int).tolist() == [
        (train["Previous_Scores"] >= n).sum() for n in test["Previous_Scores"]
    ]
    assert (
        answers[4].map(int).tolist()
        == test["Motivation_Level"].map(train["Motivation_Level"].value_counts()).tolist()
    )
    assert answers[5].map(int).tolist() == tables["predictions"]["score"].round().tolist()


@pytest.mark.ruby
def test_the_two_submissions_are_the_same_bytes(python, ruby, exam):
    for command in (python, ruby):
        assert len(command.run("exam_score", **exam)["submission"]) == 5 * 1322
    assert (python.output / "submission.csv").read_bytes() == (ruby.output / "submission.csv").read_bytes()


def test_the_exam_score_comparison(python, exam):
    table = python.run("exam_score", "--compare", **exam)["comparison"].set_index("model")
    assert table.loc["constant median"].round(3).tolist() == [2.832, 2.832]
    assert table.loc["boosting"].round(4).tolist() == [0.8766, 0.8377]
    assert table.loc["least squares"].round(4).tolist() == [0.4978, 0.3975]
    assert table.loc["least squares, one-hot"].round(3).tolist() == [0.506, 0.406]
    assert table.loc["median regression, one-hot"].tolist() == pytest.approx([0.454, 0.300], abs=1e-3)
    assert table.loc["median regression (shipped)"].round(4).tolist() == [0.4538, 0.2957]


def test_filling_before_the_folds_gives_the_published_figure(exam, tmp_path):
    script = ROOT / "examples/exam_score_leak/cross_validate.py"
    printed = subprocess.check_output([sys.executable, script, "first", exam["train"], tmp_path], text=True)
    assert round(float(printed.split()[-1]), 3) == 0.295


def test_bayes_score(command, data):
    students = pd.read_csv(data / "students_performance/StudentsPerformance.csv")
    train, test = train_test_split(students, test_size=0.2, random_state=42)
    tables = command.run("bayes_score", train=train, test=test)
    scores = tables["scores"].iloc[0]
    assert (round(scores["mae"], 4), scores["inside"], scores["students"]) == (3.2006, 183, 200)
    assert round(scores["mean_width"], 2) == 12.96
    assert round(tables["posterior"].set_index("parameter")["mean"]["sigma"], 6) == 3.411157
