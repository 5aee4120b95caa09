"""The examples and the hook, run as docs/recipes.md and docs/ci.md describe them."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from conftest import unavailable
from helpers import ROOT, Folder

pytestmark = pytest.mark.ruby


@pytest.fixture
def node(tmp_path):
    if not shutil.which("node"):
        unavailable("the Node recipe needs node on PATH")
    for name in ("cases", "python_impl", "ruby_fixture", "Gemfile", "Gemfile.lock", ".bundle", "vendor"):
        (tmp_path / name).symlink_to(ROOT / name)
    return Folder(shutil.copytree(ROOT / "examples/node", tmp_path / "examples/node"))


def test_node_agrees_with_both_twins_and_does_not_leak(node):
    node.parity("check").expect(0, "ran live: ruby, python, node", "known to differ: node", "4 passed")
    node.parity("audit").expect(0, "1 passed")


def test_the_hook_runs_only_what_changed_and_catches_a_slip(node):
    entry = re.search(r"entry: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    _, *arguments = shlex.split(entry)
    node.parity(*arguments).expect(0, "not run: node (its stamps hold for 4 cases)")
    node.replace("pass_fail.js", "(values.length - 1)", "values.length")
    node.parity(*arguments).expect(1, "node moved; ruby and python still match", "node divides by n")


def test_the_old_rumale_still_matches_the_upgrade_example(tmp_path):
    """With the project's own gems. two_rumales.py builds the second set."""
    ignore = shutil.ignore_patterns("vendor", ".bundle")
    example = Folder(shutil.copytree(ROOT / "examples/two_rumales", tmp_path / "example", ignore=ignore))
    example.replace("polyglot-parity.toml", '["old", "new"]', '["old"]')
    example.parity("check", BUNDLE_PATH=str(ROOT / "vendor/bundle")).expect(0, "3 passed")


def test_the_uci_pupils_pass_without_their_term_grades(tmp_path, data):
    ignore = shutil.ignore_patterns("golden", "students.csv")
    example = Folder(shutil.copytree(ROOT / "examples/uci", tmp_path / "uci", ignore=ignore))
    subprocess.run([sys.executable, example / "prepare.py", data / "uci_student/student-mat.csv"], check=True)
    gems = {"BUNDLE_GEMFILE": str(ROOT / "Gemfile")}
    example.parity("update", **gems).expect(0, "1 new")
    example.parity("audit", "with_grades", **gems).expect(1, "G1 and G2: known only after the outcome")
