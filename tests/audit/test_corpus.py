"""A quick part of `python -m benchmarks.leaks`, and the leaks that ship as examples."""

import shutil

import pytest

from benchmarks.leaks.project import audit
from helpers import ROOT, Folder

LEAKY = [
    "max_abs_scaler",
    "ordinal_codes",
    "feature_selection",
    "seed",
    "backward_fill",
    "filled_before_folds",
]
AWKWARD = ["seeded_shuffle_of_all_rows", "single_precision_near_zero", "sorted_output", "validation_cohort"]
TOLD_APART = {"clean": "cleared", "leaky": "convicted"}


def test_scikit_learn(tmp_path):
    expected = dict.fromkeys(LEAKY, TOLD_APART) | {name: {"clean": "cleared"} for name in AWKWARD}
    assert audit(tmp_path, expected, 18) == expected


@pytest.mark.ruby
def test_rumale(tmp_path):
    expected = dict.fromkeys(["rumale_fit_transform", "rumale_threshold"], TOLD_APART)
    assert audit(tmp_path, expected, 18) == expected


@pytest.mark.ruby
def test_choosing_the_threshold_on_the_holdout_is_convicted_in_both_languages(tmp_path):
    for name in ("python_impl", "ruby_fixture", "cases/pass_fail"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("polyglot-parity.toml", "Gemfile", "Gemfile.lock", ".bundle", "vendor"):
        (shutil.copy if name.endswith(".toml") else lambda a, b: b.symlink_to(a))(
            ROOT / name, tmp_path / name
        )
    project = Folder(tmp_path)
    for file in ("python_impl/pass_fail.py", "ruby_fixture/pass_fail.rb"):
        project.replace(file, 'require_cohort(validation, "validation")', "")
        project.replace(file, "= choose_threshold(model, validation)", "= choose_threshold(model, holdout)")
    rule = 'breaks the rule "holdout labels decide nothing"'
    project.parity("audit").expect(1, f"python {rule}", f"ruby {rule}", "Moved: threshold")


def test_the_published_fill_before_cross_validation_is_convicted(tmp_path):
    for name in ("python_impl", "cases"):
        (tmp_path / name).symlink_to(ROOT / name)
    example = Folder(shutil.copytree(ROOT / "examples/exam_score_leak", tmp_path / "examples/leak"))
    ran = example.parity("audit").expect(1, "published breaks the rule", "inside folds")
    assert "corrected breaks" not in ran.text
