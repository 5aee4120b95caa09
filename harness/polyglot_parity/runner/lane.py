"""All the processes of one implementation."""

import threading
from pathlib import Path

from polyglot_parity.model.outcome import Crashed
from polyglot_parity.model.project import Implementation
from polyglot_parity.runner.folders import Folders
from polyglot_parity.runner.worker import Worker


class Lane:
    def __init__(self, implementation: Implementation, root: Path, scratch: Path, *, isolate: bool) -> None:
        self.implementation = implementation
        self.folders = Folders(scratch)
        self._root = root
        self._isolate = isolate
        self._lock = threading.Lock()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._cannot_start: Crashed | None = None  # remembered, so that no later case waits to learn it

    def take(self, values: dict[str, str], *, fresh: bool) -> Worker | Crashed:
        """An idle worker, or a new one. A fresh job needs one that has served nothing."""
        fork = self.implementation.fork and not self._isolate
        with self._lock:
            if self._cannot_start:
                return self._cannot_start
            for worker in sorted(self._idle, key=lambda worker: not worker.served):
                if not (fresh and worker.served):
                    self._idle.remove(worker)
                    return worker
            try:
                worker = Worker(self.implementation, self._root, values, fork=fork)
            except (OSError, ValueError) as error:
                name, program = self.implementation.name, self.implementation.command[0]
                reason = error.strerror if isinstance(error, OSError) else error
                fix = f"Install it, or correct implementations.{name}.command"
                self._cannot_start = Crashed("start", f'cannot start: "{program}": {reason}. {fix}')
                return self._cannot_start
            self._workers.add(worker)
            return worker

    def give_back(self, worker: Worker, failure: Crashed | None = None, *, fresh: bool = False) -> None:
        with self._lock:
            if failure and failure.kind == "start":
                self._cannot_start = failure
            if worker.alive and not (fresh and worker.served):
                self._idle.append(worker)
                return
            self._workers.remove(worker)
        worker.child.close()

    def take_idle(self) -> list[Worker]:
        with self._lock:
            idle, self._idle = self._idle, []
        return idle

    def kill(self) -> None:
        with self._lock:
            self._cannot_start = Crashed("start", "was stopped")
            for worker in self._workers:
                worker.child.kill()

    def close(self) -> None:
        for worker in self._workers:
            worker.child.close()
