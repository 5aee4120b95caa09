"""The checkout itself: its stamps, its set-up script, and the package that it builds."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import pytest

from helpers import ROOT, Ran, environment, parity


def test_the_committed_ruby_stamps_are_fresh():
    """If this fails, run `bin/parity update`: machines without Ruby depend on these stamps."""
    parity(ROOT, "check", "--changed", "--without", "ruby").expect(0, "not run: ruby (its stamps hold")


@pytest.fixture
def run_without_ruby(tmp_path):
    """bin/parity, with no Ruby and no apt on the PATH."""
    if not (ROOT / ".venv/.project").exists():
        pytest.skip("bin/parity has not set this checkout up")
    for program in ("bash", "dirname"):
        (tmp_path / program).symlink_to(shutil.which(program))

    def run(*arguments, **env):
        env = environment(PATH=str(tmp_path), **env)
        command = [ROOT / "bin/parity", *arguments]
        return Ran(subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True))

    return run


def test_without_ruby_python_is_checked_against_the_recorded_goldens(run_without_ruby):
    run_without_ruby("check", "pass_fail/baseline").expect(
        0, "Ruby will not run", "sudo apt-get install ruby", "ran live: python", "not run: ruby", "1 passed"
    )


def test_without_ruby_ci_fails(run_without_ruby):
    run_without_ruby(CI="true").expect(3, "CI must run Ruby")


def test_a_wheel_works_in_another_project_with_only_its_own_dependencies(tmp_path):
    def run(*command, **options):
        return Ran(subprocess.run(command, capture_output=True, text=True, **options))

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT).expect(0)
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv).expect(0)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")).expect(0)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    for name in ("click", "jinja2", "markupsafe", "msgspec", "numpy", "pyarrow"):
        installed = distribution(name)
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            os.symlink(installed.locate_file(top), packages / top)
    assert "No module named" in run(venv / "bin/python", "-c", "import pandas").text
    (tmp_path / "theirs").mkdir()
    for arguments in (["init", "--adapters"], ["update"], ["check", "--html", "report.html"]):
        run(venv / "bin/polyglot-parity", *arguments, cwd=tmp_path / "theirs", env=environment()).expect(0)
    assert (tmp_path / "theirs/parity_worker.rb").is_file()


def test_the_harness_never_imports_pandas(twins):
    twins.tweak("b", "scores[1][1] += 0.5", "faults = []")
    for command in (["check", "--html", "r.html"], ["update", "--reason", "x"], ["show"], ["doctor"]):
        imported = twins.parity(*command, PYTHONPROFILEIMPORTTIME="1").text
        assert " pyarrow\n" in imported
        assert " pandas\n" not in imported
