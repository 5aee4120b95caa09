"""One process of an implementation: a warm worker that serves many jobs, or a script that serves one."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.model.project import Implementation
from polyglot_parity.runner.process import Child

ADAPTERS = Path(__file__).parents[1] / "adapters"
PLACEHOLDER = re.compile(r"\{(\w+(?:\.[\w.+-]+)?)\}")


class Worker:
    """Starts the process at once. Raises OSError if that is impossible."""

    def __init__(
        self, implementation: Implementation, root: Path, values: dict[str, str], *, fork: bool
    ) -> None:
        self.implementation = implementation
        self.served = 0  # in this very process: a fork leaves no trace in it
        self.first: tuple[Job, Callable[[], Outcome]] | None = None  # the first case that it served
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
