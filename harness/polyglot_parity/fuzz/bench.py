"""Runs trials against one deadline."""

import time
from collections.abc import Iterable

from msgspec import structs

from polyglot_parity.model.outcome import Crashed, Job, Outcome
from polyglot_parity.runner import Pending, Runner

SHORTEST_LIMIT = 1.0
SLOWER = 10  # than the slowest input so far, before one is suspected of hanging


class OutOfTime(Exception):
    def __init__(self, waiting_for: Iterable[str] = ()) -> None:
        self.waiting_for = list(waiting_for)


class Bench:
    def __init__(self, runner: Runner, deadline: float) -> None:
        self._runner = runner
        self._deadline = deadline
        self.slowest = 0.0  # of the runs that ended by themselves, not counting a worker's start
        self.startup = 0.0  # the first run's seconds, which may hold a library's lazy imports

    @property
    def left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def limit(self) -> float:
        return max(SHORTEST_LIMIT, SLOWER * self.slowest)

    def submit(self, names: Iterable[str], job: Job, limit: float, *, fresh: bool = False) -> Pending:
        if self.left <= 0:
            raise OutOfTime
        job = structs.replace(job, timeout=limit)
        return {name: self._runner.submit(name, job, fresh=fresh) for name in names}

    def wait(self, pending: Pending) -> dict[str, Outcome]:
        try:
            outcomes = {name: run.result(max(0, self.left)) for name, run in pending.items()}
        except TimeoutError:
            raise OutOfTime(name for name, run in pending.items() if not run.served.done()) from None
        for name, outcome in outcomes.items():
            starting = outcome.fresh and self._runner.project.implementations[name].warm
            if not starting and not isinstance(outcome, Crashed):
                self.slowest = max(self.slowest, outcome.seconds)
        return outcomes

    def run(self, names: Iterable[str], job: Job, limit: float, *, fresh: bool = False) -> dict[str, Outcome]:
        return self.wait(self.submit(names, job, limit, fresh=fresh))
