"""One process of an implementation: a warm worker that serves many jobs, or a script that serves one."""

import contextlib
import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from polyglot_parity.model.outcome import Crashed, Job
from polyglot_parity.model.project import Implementation
from polyglot_parity.runner.process import Child

ADAPTERS = Path(__file__).parents[1] / "adapters"
PLACEHOLDER = re.compile(r"\{(\w+(?:\.[\w.+-]+)?)\}")


def write_request(job: Job, folder: Path) -> dict[str, str]:
    """Lay a job out in a folder, and return what the placeholders of a command stand for."""
    output, request = folder / "output", folder / "request.json"
    output.mkdir(parents=True)
    inputs = {}
    for name, source in job.inputs.items():
        # A copy: the original's path could give the case away, and an implementation could write to it.
        suffix = "".join(source.path.suffixes[-2:]) if source.path.suffix == ".gz" else source.path.suffix
        inputs[name] = folder / f"input-{name}{suffix}"
        if source.content is None:
            shutil.copyfile(source.path, inputs[name])
        else:
            inputs[name].write_bytes(source.content)
    body = {"suite": job.suite.name, "inputs": inputs, "params": job.params, "output": output}
    request.write_text(json.dumps(body, default=str), encoding="ascii")
    values = {"request": str(request), "output": str(output), "suite": job.suite.name}
    values |= {f"input.{name}": str(path) for name, path in inputs.items()}
    return values | {f"param.{name}": _argument(value) for name, value in job.params.items()}


def remove_job(folder: Path) -> None:
    """Its two levels by name: rmtree alone takes longer than a small job does."""
    with contextlib.suppress(OSError):
        if not os.path.islink(output := f"{folder}/output"):
            for level in (output, str(folder)):
                for name in os.listdir(level):
                    os.unlink(f"{level}/{name}")
                os.rmdir(level)
            return
    shutil.rmtree(folder, ignore_errors=True)


def _argument(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


class Worker:
    """Starts the process at once. Raises OSError if that is impossible."""

    def __init__(
        self, implementation: Implementation, root: Path, values: dict[str, str], *, fork: bool
    ) -> None:
        self.implementation = implementation
        self.served = 0  # in this very process: a fork leaves no trace in it
        self._forks = fork
        self.alive = implementation.warm
        self._greeted = False
        token = os.urandom(12).hex()
        self._signal = re.compile(rf"{token} (ready|forking|done|failed)\r?\n".encode())
        values = {**values, "python": sys.executable}
        command = [PLACEHOLDER.sub(lambda m: values.get(m[1], m[0]), part) for part in implementation.command]
        env = os.environ | implementation.env
        for variable in ("PYTHONPATH", "RUBYLIB"):
            env[variable] = os.pathsep.join(filter(None, [env.get(variable), str(ADAPTERS)]))
        if implementation.warm:
            env["PARITY_TOKEN"] = token
        self.child = Child(command, root, env, talks=implementation.warm)

    def serve(self, request: str, timeout: float, *, fresh: bool) -> Crashed | None:
        """Wait until the job is done. None means that its output is there to be read."""
        limit = min(timeout, self.implementation.timeout)
        try:
            if not self.implementation.warm:
                self.child.wait(limit)
                return self._ended("crash", self.child.ending) if self.child.returncode else None
            if failure := self.greet():
                return failure
            in_fork = fresh and self._forks
            self.served += not in_fork
            self.child.send(b"fork " * in_fork + os.fsencode(request))
            word = self.child.wait(limit, self._signal)
        except TimeoutError:
            fix = f"If it needs longer, raise implementations.{self.implementation.name}.timeout"
            return self._ended("timeout", f"did not finish in {limit:g} s, and was killed. {fix}")
        if word is None:
            return self._ended("crash", f"{self.child.ending} in the middle of the case")
        return None if word == "done" else Crashed("crash", "raised an error", log=self.child.take_log())

    def greet(self) -> Crashed | None:
        """Wait until a warm worker says that it has started."""
        if self._greeted:
            return None
        self._greeted = True
        limit, key = self.implementation.start_timeout, f"implementations.{self.implementation.name}"
        try:
            word = self.child.wait(limit, self._signal)
        except TimeoutError:
            fix = f"It must call an adapter's `serve`; if it does, raise {key}.start_timeout"
            return self._ended("start", f"was not ready in {limit:g} s, and was killed. {fix}")
        if word is None:
            fix = f"Check {key}.command: with warm = true it must call an adapter's `serve`"
            return self._ended("start", f"{self.child.ending} before it was ready. {fix}")
        self._forks &= word == "forking"
        return None

    def _ended(self, kind: str, message: str) -> Crashed:
        self.alive = False
        return Crashed(kind, message, log=self.child.take_log())
