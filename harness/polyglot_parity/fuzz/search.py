"""The search: try inputs, confirm each new failure in a fresh process, and shrink it."""

import contextlib
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from polyglot_parity.cases import job_for
from polyglot_parity.errors import Exit
from polyglot_parity.fuzz.bench import Bench, OutOfTime
from polyglot_parity.fuzz.seeds import Seed
from polyglot_parity.fuzz.shrink import Fails, isolate, shrink
from polyglot_parity.fuzz.symptoms import Symptom, symptoms
from polyglot_parity.fuzz.traits import Traits, traits
from polyglot_parity.fuzz.trial import Trial
from polyglot_parity.judge.outcomes import crash_finding, unstable_finding
from polyglot_parity.model.outcome import Answered, Crashed, Outcome
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import Finding
from polyglot_parity.runner import CORES, Pending
from polyglot_parity.wording import listed

MOST_FAILURES = 25
RUNS_TO_SHRINK = 30  # a guess, for keeping time back

Seen = list[tuple[Symptom, Traits]]


@dataclass
class Failure:
    """Always as a fresh process last confirmed it."""

    symptom: Symptom
    trial: Trial
    traits: Traits
    outcomes: dict[str, Outcome]
    confirming_seconds: float
    smallest: bool = False


class Search:
    def __init__(self, project: Project, seeds: Sequence[Seed], bench: Bench) -> None:
        self.project, self.seeds, self.bench = project, seeds, bench
        self.suite = seeds[0].job.suite
        self.tried: Counter[str] = Counter()  # answered, refused, known or failed
        self.failures: list[Failure] = []
        self.errors: list[Finding] = []
        self.full = False
        self._budget = bench.left
        self._seen: Seen = []

    def run(self, trials: Iterable[Trial], progress: Callable[[], None]) -> None:
        try:
            if self._starts():
                self._explore(trials, progress)
        except OutOfTime as stop:
            # A finding stands without it, but a pass does not.
            if not self.failures:
                whom = f" while waiting for {listed(stop.waiting_for)}" if stop.waiting_for else ""
                self._error(f"time ran out{whom}, before an input could be judged. Raise --seconds")
        self._shrink_all(progress)

    def _starts(self) -> bool:
        """An implementation that fails on an unchanged case is broken or not set up: there is no search."""
        first = Trial.unchanged(self.seeds[0])
        outcomes = self.bench.run(first.seed.names, first.job(), math.inf)
        self.bench.startup = max(outcome.seconds for outcome in outcomes.values())
        for name, outcome in outcomes.items():
            if isinstance(outcome, Crashed):
                self.errors.append(crash_finding(first.seed.case.id, name, outcome))
        if not self.errors:
            self._examine(first, outcomes)
        return not self.errors

    def _explore(self, trials: Iterable[Trial], progress: Callable[[], None]) -> None:
        queue: deque[tuple[Trial, Pending]] = deque()
        trials = iter(trials)
        while not self.full and not self.errors:
            # Quick runs are queued, to keep every worker busy; slow ones are not, to stop on time.
            ahead = 4 * CORES if self.bench.left > 8 * CORES * self.bench.limit / 10 + self._reserve else 1
            while len(queue) < ahead and self.bench.left > self._reserve and (trial := next(trials, None)):
                queue.append((trial, self.bench.submit(trial.seed.names, trial.job(), self.bench.limit)))
            if not queue:
                return
            trial, pending = queue.popleft()
            self._examine(trial, self.bench.wait(pending))
            progress()

    @property
    def _reserve(self) -> float:
        """The seconds to keep back: for the last input and its confirmation, and for shrinking."""
        last = max(self._budget / 50, 2 * self.bench.slowest) + min(self.bench.startup, self._budget / 10)
        shrinking = sum(
            RUNS_TO_SHRINK * (self.bench.limit if f.symptom.kind == "hang" else self.bench.slowest)
            + 2 * f.confirming_seconds
            for f in self.failures
        )
        return last + min(shrinking, self._budget / 2)

    def _examine(self, trial: Trial, outcomes: dict[str, Outcome]) -> None:
        found = symptoms(self.suite, outcomes)
        verdict = "answered" if isinstance(next(iter(outcomes.values())), Answered) else "refused"
        if found:
            verdict = self._pursue(trial, found, outcomes)
        self.tried[verdict] += 1

    def _pursue(self, trial: Trial, found: list[Symptom], outcomes: dict[str, Outcome]) -> str:
        """Record the failure if it is news, and say what became of the input."""
        for name, outcome in outcomes.items():
            if isinstance(outcome, Crashed) and outcome.kind == "start":
                self.errors.append(crash_finding(trial.seed.case.id, name, outcome))
                return "failed"
        marks = traits(trial.job(), trial.seed)
        if news := _uncovered(found, marks, self._known + self._seen):
            if news[0].kind != "hang":  # too slow for now
                trial = isolate(trial, self._same_failure(news[0], found))
                marks = traits(trial.job(), trial.seed)
            if news[0] in _uncovered(found, marks, self._known + self._seen):
                return self._record(trial, news[0], outcomes)
            found = news[:1]
        return "failed" if _uncovered(found, marks, self._known) else "known"

    def _record(self, trial: Trial, symptom: Symptom, first: dict[str, Outcome]) -> str:
        failure = self._confirm(trial, symptom)
        found = symptoms(self.suite, failure.outcomes)
        if symptom in found:
            self.failures.append(failure)
            self.full = len(self.failures) == MOST_FAILURES
            self._seen += [(each, failure.traits) for each in found]
        elif symptom.kind == "hang":  # only slow, so it is judged by what it then did
            self.bench.slowest = max(self.bench.slowest, *(o.seconds for o in failure.outcomes.values()))
            if found:
                return self._pursue(trial, found, failure.outcomes)
            return "answered" if isinstance(failure.outcomes[symptom.names[0]], Answered) else "refused"
        else:
            names = " or ".join(symptom.names)
            self.errors.append(unstable_finding(trial.seed.case.id, names, first[symptom.names[-1]]))
        return "failed"

    def _confirm(self, trial: Trial, symptom: Symptom) -> Failure:
        started, job = time.monotonic(), trial.job()
        patience = max(self.bench.limit + self.bench.startup, self._budget / 10)
        outcomes = self.bench.run(trial.seed.names, job, patience, fresh=True)
        return Failure(symptom, trial, traits(job, trial.seed), outcomes, time.monotonic() - started)

    def _same_failure(self, symptom: Symptom, beside: list[Symptom], keep: float = 0.0) -> Fails:
        """A smaller input must show the same symptom and no new one. `keep` seconds are left unspent."""

        def fails(trial: Trial) -> bool:
            if self.bench.left < keep:
                raise OutOfTime
            found = symptoms(self.suite, self.bench.run(trial.seed.names, trial.job(), self.bench.limit))
            return symptom in found and set(found) <= set(beside)

        return fails

    def _shrink_all(self, progress: Callable[[], None]) -> None:
        """Each has an equal share of the time that is left. Two that shrink to the same cause are one."""
        waiting, self.failures = self.failures, []
        seen: Seen = []
        for done, failure in enumerate(waiting):
            with contextlib.suppress(OutOfTime):
                failure = self._shrunk(failure, keep=self.bench.left * (1 - 1 / (len(waiting) - done)))
            if _uncovered([failure.symptom], failure.traits, self._known + seen):
                self.failures.append(failure)
                seen.append((failure.symptom, failure.traits))
            progress()

    def _shrunk(self, failure: Failure, keep: float) -> Failure:
        trial, finished = failure.trial, False
        keep += 1.2 * failure.confirming_seconds + (self.bench.limit if failure.symptom.kind == "hang" else 0)
        fails = self._same_failure(failure.symptom, symptoms(self.suite, failure.outcomes), keep)
        with contextlib.suppress(OutOfTime):
            for smaller in shrink(trial, fails):
                trial = smaller
            finished = True
        confirmed = failure if trial == failure.trial else self._confirm(trial, failure.symptom)
        confirmed.smallest = finished
        return confirmed if failure.symptom in symptoms(self.suite, confirmed.outcomes) else failure

    @cached_property
    def _known(self) -> Seen:
        """The disagreements that the suite's cases declare. Those cases run only once something differs."""
        known: Seen = []
        for case in self.suite.cases.values():
            if case.known:
                job = job_for(self.project, case)
                marks = traits(job, self.seeds[0])
                found = symptoms(self.suite, self.bench.run(self.suite.implementations, job, math.inf))
                known += [(s, marks) for s in found if s.kind == "drift" and case.known.keys() & s.names]
        return known

    def _error(self, title: str) -> None:
        self.errors.append(Finding("ERROR", Exit.UNVERIFIED, self.suite.name, title))


def _uncovered(found: list[Symptom], marks: Traits, seen: Seen) -> list[Symptom]:
    """A disagreement is the same as another if it has that symptom and shares a trait, or neither has any.

    What else the same two implementations then do follows from it. A crash is known by its message alone.
    """
    covered = {
        (symptom.kind, symptom.names)
        for symptom, others in seen
        if symptom in found and (symptom.kind != "drift" or marks & others or marks == others)
    }
    return [symptom for symptom in found if (symptom.kind, symptom.names) not in covered]
