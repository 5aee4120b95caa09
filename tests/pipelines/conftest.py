"""Runs a pipeline's own command, in each language."""

import subprocess
import sys

import pandas as pd
import pytest

from helpers import ROOT

COMMANDS = {
    "python": [sys.executable, "-m", "python_impl"],
    "ruby": ["bundle", "exec", "ruby", "ruby_fixture/main.rb"],
}


class Command:
    def __init__(self, language, folder):
        self.language, self.folder, self.output = language, folder, folder / language

    def raw(self, *arguments):
        command = [*COMMANDS[self.language], *map(str, arguments)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")

    def run(self, suite, *options, **inputs):
        """Each input is a path or a data frame. Returns the tables that were written."""
        for name, source in inputs.items():
            if isinstance(source, pd.DataFrame):
                inputs[name] = self.folder / f"{name}.csv"
                source.to_csv(inputs[name], index=False)
        pairs = [f"{name}={path}" for name, path in inputs.items()]
        self.process = self.raw(suite, *pairs, "-o", self.output, *options)
        assert self.process.returncode == 0, self.process.stderr
        return {path.stem: pd.read_csv(path) for path in self.output.glob("*.csv")}


@pytest.fixture
def python(tmp_path):
    return Command("python", tmp_path)


@pytest.fixture
def ruby(tmp_path):
    return Command("ruby", tmp_path)


@pytest.fixture(params=["python", pytest.param("ruby", marks=pytest.mark.ruby)])
def command(request, tmp_path):
    return Command(request.param, tmp_path)
