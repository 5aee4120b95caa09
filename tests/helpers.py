"""A user's project in a temporary folder, driven through the command line."""

import hashlib
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "polyglot_parity"]


def environment(**extra):
    return {name: value for name, value in os.environ.items() if name != "CI"} | extra


class Ran:
    def __init__(self, process):
        self.code = process.returncode
        self.text = process.stdout + process.stderr

    def expect(self, code, *phrases):
        assert self.code == code, self.text
        assert "Internal error" not in self.text, self.text
        assert not any(line.startswith("Traceback") for line in self.text.splitlines()), self.text
        flat = " ".join(self.text.split())
        for phrase in phrases:
            assert phrase in flat, self.text
        return self


def parity(folder, *arguments, **env):
    command = [*COMMAND, *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 300}
    return Ran(subprocess.run(command, cwd=folder, env=environment(**env), **options))


class Folder:
    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def replace(self, name, old, new):
        content = (self.path / name).read_bytes()
        assert old.encode() in content, f"{old!r} is not in {name}"
        (self.path / name).write_bytes(content.replace(old.encode(), new.encode()))

    def append(self, name, text):
        with (self.path / name).open("a", encoding="utf-8") as file:
            file.write(textwrap.dedent(text))

    def parity(self, *arguments, **env):
        return parity(self.path, *arguments, **env)

    def report(self, *arguments):
        """The JSON report of a command."""
        self.parity(*arguments, "--json", "report.json")
        return json.loads((self.path / "report.json").read_text(encoding="utf-8"))

    def snapshot(self, name="golden"):
        files = (path for path in (self.path / name).rglob("*") if path.is_file())
        return {
            str(p.relative_to(self.path / name)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files
        }
