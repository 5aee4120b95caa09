"""Runs jobs on implementations, side by side. Every command that runs anything does it through here."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from polyglot_parity.errors import UsageError
from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.model.project import Implementation, Project
from polyglot_parity.runner.lane import Lane
from polyglot_parity.runner.run import Pending, Run, results
from polyglot_parity.runner.worker import Worker

__all__ = ["CORES", "Pending", "Run", "Runner", "results"]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
JOBS_PER_WARM_WORKER = 100  # fewer do not repay starting another interpreter
AHEAD_JOBS, AHEAD_BYTES = 256, 64 * 2**20  # how far a quick implementation may run ahead of a slow one

Item = TypeVar("Item")
Settled = TypeVar("Settled")


class Runner:
    """A context manager. Leaving it, for any reason, kills every process that it started."""

    def __init__(
        self, project: Project, workload: Mapping[str, int], *, jobs: int | None = None, isolate: bool = False
    ) -> None:
        """`workload` says roughly how many jobs each implementation will get; `jobs`, how many at once."""
        if jobs is not None and jobs < 1:
            raise UsageError("jobs must be 1 or more.")
        self.project = project
        self._isolate = isolate
        self._pools = {
            name: ThreadPoolExecutor(jobs or self._width(project.implementations[name], workload))
            for name in workload
        }
        self._fresh_pools = self._pools if jobs else {name: ThreadPoolExecutor(CORES) for name in workload}
        self._settlers = ThreadPoolExecutor(CORES)

    def _width(self, implementation: Implementation, workload: Mapping[str, int]) -> int:
        if not implementation.warm:
            return CORES
        return max(1, min(CORES // len(workload), workload[implementation.name] // JOBS_PER_WARM_WORKER))

    def __enter__(self) -> Self:
        self._scratch = Path(tempfile.mkdtemp(prefix="polyglot-parity-"))
        self._lanes = {
            name: Lane(
                self.project.implementations[name],
                self.project.root,
                self._scratch / str(n),
                isolate=self._isolate,
            )
            for n, name in enumerate(self._pools)
        }
        try:
            for lane in self._lanes.values():
                if lane.implementation.warm and isinstance(worker := lane.take({}, fresh=False), Worker):
                    lane.give_back(worker)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for lane in self._lanes.values():
            lane.kill()
        for pool in (*self._pools.values(), *self._fresh_pools.values(), self._settlers):
            pool.shutdown(cancel_futures=True)
        for lane in self._lanes.values():
            lane.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def submit(self, name: str, job: Job, *, fresh: bool = False, keep: Path | None = None) -> Run:
        """`fresh` asks for a process that has served no other job; `keep`, for a copy of the job's files."""
        fresh = fresh or self._isolate
        pool = (self._fresh_pools if fresh else self._pools)[name]
        return Run(self._lanes[name], pool, job, fresh=fresh, keep=keep)

    def run(self, names: Iterable[str], job: Job, *, fresh: bool = False) -> dict[str, Outcome]:
        return results({name: self.submit(name, job, fresh=fresh) for name in names})

    def run_in_turn(self, name: str, jobs: Iterable[Job]) -> list[Outcome]:
        """One job after another. If the implementation is warm, a new worker serves them all."""
        lane = self._lanes[name]
        worker = lane.take({}, fresh=True) if lane.implementation.warm else None
        if isinstance(worker, Crashed):
            return [worker for _ in jobs]
        outcomes = [Run(lane, self._pools[name], job, worker=worker).result() for job in jobs]
        if worker:
            lane.give_back(worker, fresh=True)
        return outcomes

    def stream(
        self,
        work: Iterable[tuple[Item, Job, Iterable[str]]],
        settle: Callable[[Item, Job, Pending], Settled],
        *,
        fresh: bool = False,
    ) -> Iterator[Settled]:
        """Run each job on the named implementations, and yield in order what `settle` makes of it."""
        queue: deque[tuple[Future[Settled], int]] = deque()
        queued_bytes = 0
        for item, job, names in work:
            pending = {name: self.submit(name, job, fresh=fresh) for name in names}
            size = sum(len(i.content or b"") or i.path.stat().st_size for i in job.inputs.values())
            queue.append((self._settlers.submit(settle, item, job, pending), size))
            queued_bytes += size
            while len(queue) > AHEAD_JOBS or (queued_bytes > AHEAD_BYTES and len(queue) > 1):
                settled, size = queue.popleft()
                queued_bytes -= size
                yield settled.result()
        while queue:
            yield queue.popleft()[0].result()

    def repeat_first_jobs(self) -> list[tuple[str, Job, Outcome, Outcome]]:
        """Ask each warm worker that has served several jobs for its first again: (name, job, then, now)."""
        idle = [(name, worker) for name, lane in self._lanes.items() for worker in lane.take_idle()]
        asked = []
        for name, worker in idle:
            if worker.served > 1 and worker.first:
                job, then = worker.first
                asked.append(
                    (name, job, then(), Run(self._lanes[name], self._pools[name], job, worker=worker))
                )
        repeats = [(name, job, then, now.result()) for name, job, then, now in asked]
        for name, worker in idle:
            self._lanes[name].give_back(worker)
        return repeats
