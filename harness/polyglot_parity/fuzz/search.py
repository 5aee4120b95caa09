"""The search: try inputs, confirm each new failure in a fresh process, and shrink it."""

import contextlib
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from polyglot_parity.cases import job_for
from polyglot_parity.errors import Exit
from polyglot_parity.fuzz.bench import Bench, OutOfTime
from polyglot_parity.fuzz.seeds import Seed
from polyglot_parity.fuzz.shrink import Fails, isolate, shrink
from polyglot_parity.fuzz.symptoms import Seen, Symptom, symptoms, uncovered
from polyglot_parity.fuzz.traits import Traits, traits
from polyglot_parity.fuzz.trial import Trial
from polyglot_parity.judge.outcomes import crash_finding, unstable_finding
from polyglot_parity.model.outcome import Answered, Crashed, Outcome
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import Finding
from polyglot_parity.runner import CORES, Pending
from polyglot_parity.wording import listed

MOST_FAILURES = 25
LONG_WAIT = 20  # seconds, before a slow input is called a hang
RUNS_PER_ROW = 3  # to shrink a failure: a guess, for keeping time back

Outcomes = dict[str, Outcome]


@dataclass
class Failure:
    """Always as a fresh process last confirmed it."""

    symptom: Symptom
    trial: Trial
    traits: Traits
    outcomes: Outcomes
    confirming_seconds: float
    smallest: bool = False


class Search:
    def __init__(self, project: Project, seeds: Sequence[Seed], bench: Bench) -> None:
        self.project, self.seeds, self.bench = project, seeds, bench
        self.suite = seeds[0].job.suite
        self.tried: Counter[str] = Counter()  # answered, refused, known or failed
        self.failures: list[Failure] = []
        self.errors: list[Finding] = []
        self._budget = bench.left
        self._unshrunk: list[Failure] = []
        self._seen: Seen = []
        self._sound: Trial | None = None  # the first seed, if nothing is wrong with it
        self._last_failing: tuple[Trial, Outcomes] | None = None

    @property
    def full(self) -> bool:
        return len(self.failures) + len(self._unshrunk) >= MOST_FAILURES

    def run(self, trials: Iterator[Trial], progress: Callable[[], None]) -> None:
        try:
            self._start()
            self._explore(trials, progress)
            while self._unshrunk:  # shrinking may take less than was kept back for it
                self._shrink_all(progress)
                self._explore(trials, progress)
        except OutOfTime as stop:
            self._shrink_all(progress)
            if not self.failures:  # a finding stands without the last input, but a pass does not
                whom = f" while waiting for {listed(stop.waiting_for)}" if stop.waiting_for else ""
                title = f"time ran out{whom}, before an input could be judged. Raise --seconds"
                self.errors.append(Finding("ERROR", Exit.UNVERIFIED, self.suite.name, title))

    def _start(self) -> None:
        """An implementation that fails on an unchanged case is broken or not set up: there is no search."""
        first = Trial.unchanged(self.seeds[0])
        outcomes = self.bench.run(first.seed.names, first.job(), math.inf)
        self.bench.startup = max(outcome.seconds for outcome in outcomes.values())
        for name, outcome in outcomes.items():
            if isinstance(outcome, Crashed):
                self.errors.append(crash_finding(first.seed.case.id, name, outcome))
        if not self.errors:
            verdict = self._examine(first, outcomes)
            self.tried[verdict] += 1
            self._sound = first if verdict == "answered" else None

    def _explore(self, trials: Iterator[Trial], progress: Callable[[], None]) -> None:
        queue: deque[tuple[Trial, Pending]] = deque()
        while not self.errors and not self.full:
            # A queue keeps every worker busy, but it must be worked off in time.
            room = min(self._longest_queue, (self.bench.left - self._reserve) / (self.bench.slowest or 1))
            while len(queue) < room and (trial := next(trials, None)):
                queue.append((trial, self.bench.submit(trial.seed.names, trial.job(), self.bench.limit)))
            if not queue:
                return
            trial, pending = queue.popleft()
            self.tried[self._examine(trial, self.bench.wait(pending))] += 1
            progress()

    @property
    def _longest_queue(self) -> int:
        """So long that quick refusals leave no worker idle, once the slowest input is likely to be known."""
        return CORES * min(16, 4 + self.tried.total() // 25)

    @property
    def _reserve(self) -> float:
        """The seconds to keep back: for the last input and its confirmation, and for shrinking."""
        last = max(self._budget / 50, self.bench.slowest) + min(self.bench.startup, self._budget / 10)
        shrinking = sum(
            RUNS_PER_ROW * len(f.trial.rows) * self._pace(f) + 2 * f.confirming_seconds
            for f in self._unshrunk
        )
        return last + min(shrinking, self._budget / 4)

    def _pace(self, failure: Failure) -> float:
        return self.bench.limit if failure.symptom.kind == "hang" else self.bench.slowest

    def _examine(self, trial: Trial, outcomes: Outcomes) -> str:
        """Record any failure that is news, and say what became of the input."""
        if not (found := symptoms(self.suite, outcomes)):
            return "answered" if isinstance(next(iter(outcomes.values())), Answered) else "refused"
        for name, outcome in outcomes.items():
            if isinstance(outcome, Crashed) and outcome.kind == "start":
                self.errors.append(crash_finding(trial.seed.case.id, name, outcome))
                return "failed"
        self._last_failing = trial, outcomes
        marks = traits(trial.job(), trial.seed)
        if news := uncovered(found, marks, self._known + self._seen):
            if news[0].kind != "hang":  # too slow for now
                trial = isolate(trial, self._same_failure(news[0], found))
                marks = traits(trial.job(), trial.seed)
            if news[0] in uncovered(found, marks, self._known + self._seen):
                return self._record(trial, news[0], outcomes)
            found = news[:1]
        return "failed" if uncovered(found, marks, self._known) else "known"

    def _record(self, trial: Trial, symptom: Symptom, first: Outcomes) -> str:
        failure = self._confirm(trial, symptom)
        found = symptoms(self.suite, failure.outcomes)
        if symptom in found:
            self._unshrunk.append(failure)
            self._seen += [(each, failure.traits) for each in found]
        elif symptom.kind == "hang":  # only slow, so it is judged by what it then did
            self.bench.slowest = max(self.bench.slowest, *(o.seconds for o in failure.outcomes.values()))
            return self._examine(trial, failure.outcomes)
        else:
            names = " or ".join(symptom.names)
            self.errors.append(unstable_finding(trial.seed.case.id, names, first[symptom.names[-1]]))
        return "failed"

    def _confirm(self, trial: Trial, symptom: Symptom) -> Failure:
        """Run it in fresh processes, unless that is where a result has just come from."""
        started, job = time.monotonic(), trial.job()
        last, outcomes = self._last_failing or (None, {})
        if last != trial or any(not o.fresh or isinstance(o, Crashed) for o in outcomes.values()):
            patience = max(self.bench.limit + self.bench.startup, min(self._budget / 3, LONG_WAIT))
            outcomes = self.bench.run(trial.seed.names, job, patience, fresh=True)
        return Failure(symptom, trial, traits(job, trial.seed), outcomes, time.monotonic() - started)

    def _same_failure(self, symptom: Symptom, beside: list[Symptom], keep: float = 0.0) -> Fails:
        """A smaller input must show the same symptom and no new one. `keep` seconds are left unspent."""

        def fails(trial: Trial) -> bool:
            if trial == self._sound:
                return False
            if self.bench.left < keep:
                raise OutOfTime
            outcomes = self.bench.run(trial.seed.names, trial.job(), self.bench.limit)
            found = symptoms(self.suite, outcomes)
            if same := symptom in found and set(found) <= set(beside):
                self._last_failing = trial, outcomes
            return same

        return fails

    def _shrink_all(self, progress: Callable[[], None]) -> None:
        """Each has an equal share of the time that is left. Two that shrink to the same cause are one."""
        while self._unshrunk:
            failure = self._unshrunk.pop(0)
            with contextlib.suppress(OutOfTime):
                failure = self._shrunk(failure, keep=self.bench.left * (1 - 1 / (len(self._unshrunk) + 1)))
            shown = [(each.symptom, each.traits) for each in self.failures]
            if uncovered([failure.symptom], failure.traits, self._known + shown):
                self.failures.append(failure)
            self._seen.append((failure.symptom, failure.traits))
            progress()

    def _shrunk(self, failure: Failure, keep: float) -> Failure:
        trial, finished = failure.trial, False
        keep += self._pace(failure) + 1.2 * failure.confirming_seconds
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
