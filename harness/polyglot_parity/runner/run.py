"""One job on one implementation, from its request to its outcome."""

import shutil
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from queue import SimpleQueue

from msgspec import structs

from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.runner.folders import write_request
from polyglot_parity.runner.lane import Lane
from polyglot_parity.runner.worker import Worker


class Run:
    """A pool's thread runs the job and takes the bytes of its output, before any later job can touch them.

    The one thread that asks for the result parses them, so that no worker waits for that.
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
        self._outcome: Outcome | Callable[[], Outcome]
        self.served = pool.submit(self._serve, lane, job, fresh, keep, worker)

    def result(self, timeout: float | None = None) -> Outcome:
        self.served.result(timeout)
        if callable(self._outcome):
            self._outcome = self._outcome()
        return self._outcome

    def _serve(self, lane: Lane, job: Job, fresh: bool, keep: Path | None, chosen: Worker | None) -> None:
        from polyglot_parity.runner.output import take_output  # which loads pyarrow

        folder = lane.folders.take()
        try:
            values = write_request(job, folder)
            started = time.perf_counter()
            worker = chosen or lane.take(values, fresh=fresh)
            if isinstance(worker, Crashed):
                self._outcome = worker
                return
            first = not worker.served
            failure = worker.serve(values["request"], job.timeout, fresh=fresh)
            seconds, log = time.perf_counter() - started, worker.child.take_log()
            parse = (lambda: failure) if failure else take_output(folder / "output", job.suite.tables)

            def finish() -> Outcome:
                outcome = parse()
                return structs.replace(outcome, fresh=first, seconds=seconds, log=outcome.log or log)

            self._outcome = finish
            if first and job.case_id and not fresh:
                worker.first = job, self.result
            if not chosen:
                lane.give_back(worker, failure, fresh=fresh)
            if keep:
                ignore = shutil.ignore_patterns("request.json")
                shutil.copytree(folder, keep, dirs_exist_ok=True, ignore=ignore)
        finally:
            lane.folders.give_back(folder)


Pending = dict[str, Run]


def results(pending: Pending) -> dict[str, Outcome]:
    """The quicker implementation's output is parsed while the slower one runs."""
    runs = {run.served: run for run in pending.values()}
    ended: SimpleQueue[Future[None]] = SimpleQueue()
    for served in runs:  # as_completed would wait for ever on those that a shutdown cancels
        served.add_done_callback(ended.put)
    for _ in runs:
        runs[ended.get()].result()
    return {name: run.result() for name, run in pending.items()}
