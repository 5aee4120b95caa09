"""Runs probes on one implementation, and decides whether each moved anything."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from polyglot_parity.compare import violations
from polyglot_parity.judge.outcomes import describe_outcome
from polyglot_parity.leakage import chance, watch
from polyglot_parity.leakage.probes import Probes
from polyglot_parity.leakage.watch import Sight
from polyglot_parity.model.outcome import Answered, Job, Outcome, Rejected
from polyglot_parity.runner import Run, Runner

# A cheap round clears most probes. Only the second, on new floods, can convict.
FIRST_DRAWS, SECOND_DRAWS = range(8), range(8, 28)
SUSPICIOUS, CLEARED, CONVICTED = 0.05, 0.01, 1e-4
DRIFT_RUNS = 16


@dataclass(frozen=True)
class Movement:
    """Two runs, by the names of their inputs, and the first table that differs between them."""

    table: str
    sights: dict[str, Sight]
    jobs: dict[str, Job]
    proof: str


class Undecided(Exception):
    def __init__(self, probe: str, problem: str, job: Job, fix: str = "", log: str = "") -> None:
        self.probe, self.problem, self.job, self.fix, self.log = probe, problem, job, fix, log


class Unsteady(Exception):
    """One input gave two results."""


class Experiment:
    def __init__(self, runner: Runner, name: str, probes: Callable[[int], Probes]) -> None:
        self.name, self.split, self.runs = name, probes(0).split, 0
        self._runner, self._probes = runner, probes
        self._random = self.split.audit.random
        self._pending: dict[tuple[str, int], tuple[Job, Run]] = {}
        self._sights: dict[tuple[str, int], Sight] = {}
        self._repeats: set[str] = set()

    def start_reference(self) -> None:
        """Before any other job: a worker that forks can give fresh results only until it has served one."""
        _, reference = self._submit("echo", 0)
        if self._runner.project.implementations[self.name].fork:
            reference.result()

    def start(self, probes: Iterable[str]) -> None:
        """Run the probes, and wait for them. Raises Undecided if `echo` itself gives nothing to watch."""
        draws = FIRST_DRAWS if self._random else [0]
        for _, run in [self._submit(probe, draw) for probe in probes for draw in draws]:
            run.result()
        self._sight("echo", 0)

    def test(self, probe: str) -> Movement | None:
        if self._random:
            return self.test_by_chance(probe)
        if not (movement := self.glance(probe)):
            return None
        if probe == "reuse":
            raise Unsteady
        for each in {"echo", probe} - self._repeats:
            job, first = self._submit(each, 0)[0], self._sight(each, 0)
            for fresh in (False, True):
                self.runs += 1
                again = self._runner.submit(self.name, job, fresh=fresh).result()
                if first.differences(self._see(each, 0, job, again)):
                    raise Unsteady
            self._repeats.add(each)
        return movement

    def glance(self, probe: str) -> Movement | None:
        """What differs in one run, unconfirmed."""
        table = next(iter(self._sight("echo", 0).differences(self._sight(probe, 0))), None)
        return self._movement(probe, table, "each result came back in two more runs") if table else None

    def test_by_chance(self, probe: str) -> Movement | None:
        if self._shift(probe, FIRST_DRAWS)[0] > SUSPICIOUS:
            return None
        p, table = self._shift(probe, SECOND_DRAWS)
        if p > CLEARED:
            return None
        runs = f"over {len(SECOND_DRAWS)} runs of each (permutation test, p = {p:.1g})"
        if p > CONVICTED:
            fix = "seed the pipeline, or reduce its noise, and audit again"
            raise Undecided(probe, f"may have shifted {runs}", self._submit(probe, 0)[0], fix)
        return self._movement(probe, table, f"the shift holds {runs}")

    def carried_over(self) -> Movement | None:
        """Whether the result for one input depends on the holdout of the run before it."""
        jobs = {probe: self._probes(0).job(probe) for probe in ("low", "high", "echo")}

        def echoes(*sides: str) -> list[Sight]:
            self.runs += 2 * len(sides)
            outcomes = self._runner.run_in_turn(
                self.name, [jobs[p] for side in sides for p in (side, "echo")]
            )
            return [self._see("echo", 0, jobs["echo"], outcome) for outcome in outcomes[1::2]]

        after = {side: echoes(side)[0] for side in ("low", "high")}
        table = next(iter(after["low"].differences(after["high"])), None)
        if table and not any(after[side].differences(echoes(side)[0]) for side in [*after] * 2):
            sights = {f"after {side}": seen for side, seen in after.items()}
            return Movement(table, sights, jobs, "each result came back in two more rounds")
        # State that builds up never repeats, but unlike noise it moves a little at a time.
        runs = echoes(*["high"] * DRIFT_RUNS)
        p, table = chance.drift(runs)
        if p > CONVICTED:
            return None
        proof = f"it drifts over {len(runs)} runs of echo, each after high (permutation test, p = {p:.1g})"
        sights = {"first run": runs[0], "last run": runs[-1]}
        return Movement(table, sights, {probe: jobs[probe] for probe in ("high", "echo")}, proof)

    def _shift(self, probe: str, draws: range) -> tuple[float, str]:
        for each in ("echo", probe):
            for draw in draws:
                self._submit(each, draw)
        before, after = ([self._sight(each, draw) for draw in draws] for each in ("echo", probe))
        return chance.shift(before, after)

    def _movement(self, probe: str, table: str, proof: str) -> Movement:
        pair = ("echo", probe)
        sights, jobs = {p: self._sight(p, 0) for p in pair}, {p: self._submit(p, 0)[0] for p in pair}
        return Movement(table, sights, jobs, proof)

    def _submit(self, probe: str, draw: int) -> tuple[Job, Run]:
        if (probe, draw) not in self._pending:
            probes, predicted = self._probes(draw), None
            if probe in ("agree", "disagree"):
                self._sight("echo", draw)
                reference = self._submit("echo", draw)[1].result()
                assert isinstance(reference, Answered)
                predicted = watch.predicted(probes, reference.tables)
            job = probes.job("echo" if probe == "reuse" else probe, predicted)
            # The reference comes from a fresh process: a worker that keeps its first fit would hide a leak.
            fresh = probe == "echo" and (self._random or not draw)
            self._pending[probe, draw] = job, self._runner.submit(self.name, job, fresh=fresh)
            self.runs += 1
        return self._pending[probe, draw]

    def _sight(self, probe: str, draw: int) -> Sight:
        if (probe, draw) not in self._sights:
            job, run = self._submit(probe, draw)
            self._sights[probe, draw] = self._see(probe, draw, job, run.result())
        return self._sights[probe, draw]

    def _see(self, probe: str, draw: int, job: Job, outcome: Outcome) -> Sight:
        if isinstance(outcome, Rejected):
            _, line, column, message = outcome.faults[0]
            first = ", ".join(filter(None, [f"line {line}" if line else "", column, message]))
            fix = "declare only the ranges, categories and gaps that the pipeline accepts"
            raise Undecided(probe, f"{describe_outcome(outcome)}{first and ': '}{first}", job, fix)
        if not isinstance(outcome, Answered):
            raise Undecided(probe, outcome.message, job, log=outcome.log)
        try:
            seen = watch.sight(self._probes(draw), probe, outcome.tables)
        except watch.Unlocated as error:
            raise Undecided(probe, f"cannot be watched: {error}", job) from None
        if probe == "echo":
            self._require_sound(job, outcome, seen)
        return seen

    def _require_sound(self, job: Job, outcome: Answered, seen: Sight) -> None:
        table = self.split.predictions.table
        for name in (*self.split.fitted, table):
            if broken := violations(job.suite.tables[name], outcome.tables[name]):
                raise Undecided("echo", f"broke what the suite declares: {name}: {broken[0]}", job)
        if not seen.tables[table].num_rows:
            fix = f"{table} needs a row for each holdout row, with the id that the input gave it"
            whose = f"fold {self.split.fold}'s" if self.split.fold else "the holdout's"
            fix += ". If that fold only trains, name others in folds.only" if self.split.fold else ""
            raise Undecided("echo", f"predicted nothing for {whose} rows", job, fix)
