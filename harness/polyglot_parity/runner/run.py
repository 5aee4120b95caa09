"""One job on one implementation, from its request to its outcome."""

import shutil
import time
from concurrent.futures import Executor, Future
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from msgspec import structs

from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.runner.folders import write_request
from polyglot_parity.runner.lane import Lane
from polyglot_parity.runner.worker import Worker


class Served(NamedTuple):
    failure: Crashed | None
    fresh: bool = False
    seconds: float = 0.0
    log: str = ""


class Run:
    """The caller's thread writes and reads the files, and the pool's only talks to the process.

    So a worker never waits for the harness, and threads do not trade the interpreter at every system call.
    """

    def __init__(
        self,
        lane: Lane,
        pool: Executor,
        job: Job,
        *,
        fresh: bool = False,
        keep: Path | None = None,
        worker: Worker | None = None,
    ) -> None:
        """A `worker` that is given stays the caller's."""
        self._job = job
        self._lane, self._keep = lane, keep
        self._outcome: Outcome | None = None
        self._folder = lane.folders.take()
        self.served = pool.submit(self._serve, write_request(job, self._folder), fresh, worker)

    def result(self, timeout: float | None = None) -> Outcome:
        if self._outcome is None:
            # Only now, so that pyarrow loads while the workers start.
            from polyglot_parity.runner.output import read_output

            failure, fresh, seconds, log = self.served.result(timeout)
            outcome = failure or read_output(self._folder / "output", self._job.suite.tables)
            self._outcome = structs.replace(outcome, fresh=fresh, seconds=seconds, log=outcome.log or log)
            if self._keep:
                ignore = shutil.ignore_patterns("request.json")
                shutil.copytree(self._folder, self._keep, dirs_exist_ok=True, ignore=ignore)
            self._lane.folders.give_back(self._folder)
        return self._outcome

    def _serve(self, values: dict[str, str], fresh: bool, chosen: Worker | None) -> Served:
        started = time.perf_counter()
        worker = chosen or self._lane.take(values, fresh=fresh)
        if isinstance(worker, Crashed):
            return Served(worker)
        first = not worker.served
        failure = worker.serve(values["request"], self._job.timeout, fresh=fresh)
        served = Served(failure, first, time.perf_counter() - started, worker.child.take_log())
        if first and self._job.case_id and not fresh:
            worker.first = self._job, self.result
        if not chosen:
            self._lane.give_back(worker, failure, fresh=fresh)
        return served


Pending = dict[str, Run]


def results(pending: Pending) -> dict[str, Outcome]:
    """The quicker implementation's output is read while the slower one runs."""
    runs = {run.served: run for run in pending.values()}
    ended: SimpleQueue[Future[Served]] = SimpleQueue()
    for served in runs:  # as_completed would wait for ever on those that a shutdown cancels
        served.add_done_callback(ended.put)
    for _ in runs:
        runs[ended.get()].result()
    return {name: run.result() for name, run in pending.items()}
