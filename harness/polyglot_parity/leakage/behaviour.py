"""Turns what the probes moved into a verdict on each rule, for one implementation."""

import contextlib
from collections.abc import Callable

from polyglot_parity.leakage.experiment import Experiment, Movement, Undecided, Unsteady
from polyglot_parity.leakage.findings import Reporter
from polyglot_parity.leakage.rules import CONTROL, COUNT, LABELS, LATE, RUNS, VALUES, Verdict
from polyglot_parity.leakage.watch import OWN
from polyglot_parity.sheet import fold
from polyglot_parity.wording import listed

LABEL_PROBES = ["agree", "disagree", "swayed"]


class Examiner:
    def __init__(self, experiment: Experiment, reporter: Reporter) -> None:
        self._experiment, self._split, self._report = experiment, experiment.split, reporter
        self._label_probes = LABEL_PROBES if self._split.labelled else []
        self._broken: set[str] = set()

    def verdicts(self) -> list[Verdict]:
        checks: dict[str, Callable[[], Verdict]] = {RUNS: self._runs, LABELS: self._labels}
        checks |= {VALUES: self._values} | ({LATE: self._late} if self._split.audit.late else {})
        checks |= {COUNT: self._count, CONTROL: self._control}
        late = ["late"] if self._split.late_values else []
        try:
            # The extremes come first and last, where state that a worker keeps will show them.
            self._experiment.start(["low", "control", "count", *late, *self._label_probes, "high"])
        except Undecided as undecided:
            return [self._report.inconclusive(rule, undecided) for rule in checks]
        try:
            return [self._decide(rule, check) for rule, check in checks.items()]
        except Unsteady:
            rest = [
                Verdict(rule, "not checked", "its results do not repeat") for rule in checks if rule != RUNS
            ]
            return [self._decide(RUNS, self._unsteady), *rest]

    def _decide(self, rule: str, check: Callable[[], Verdict]) -> Verdict:
        try:
            verdict = check()
        except Undecided as undecided:
            return self._report.inconclusive(rule, undecided)
        if verdict.status == "broken":
            self._broken.add(rule)
        return verdict

    def _runs(self) -> Verdict:
        if movement := self._experiment.test("reuse"):
            return self._report.leak(RUNS, "runs", "reuse", movement)
        return self._held(RUNS, ["reuse"])

    def _unsteady(self) -> Verdict:
        if movement := self._experiment.carried_over():
            return self._report.leak(RUNS, "runs", "reuse", movement)
        return self._report.unsteady()

    def _labels(self) -> Verdict:
        if not self._label_probes:
            return Verdict(LABELS, "held", "the holdout has none")
        for probe in self._label_probes:
            if movement := self._experiment.test(probe):
                return self._label_leak(probe, movement)
        for side in ("low", "high"):
            with contextlib.suppress(Undecided):  # the rule on values reports that
                if (movement := self._experiment.test(side)) and not self._by_values(side):
                    return self._label_leak(side, movement)
        return self._held(LABELS, self._label_probes)

    def _label_leak(self, probe: str, movement: Movement) -> Verdict:
        return self._report.leak(LABELS, "own" if movement.table == OWN else "labels", probe, movement)

    def _values(self) -> Verdict:
        for side in ("low", "high"):
            if self._experiment.test(side) and (movement := self._by_values(side)):
                if LABELS in self._broken:
                    return Verdict(VALUES, "not checked", "a choice on the labels follows the values too")
                return self._report.leak(VALUES, self._kind(side, movement), [*movement.jobs][-1], movement)
        return self._held(VALUES, ["low", "high"])

    def _by_values(self, side: str) -> Movement | None:
        """`low` and `high` change labels too, so a movement is put down to values only without them."""
        return self._experiment.test(f"{side}_values" if self._split.labelled else side)

    def _kind(self, side: str, movement: Movement) -> str:
        if movement.table in self._split.fitted:
            return "statistics"
        with contextlib.suppress(Undecided):
            if not self._experiment.test(f"{side}_distant"):
                return "rows"
        return "folds" if self._split.fold else "batch"

    def _late(self) -> Verdict:
        if not self._split.late:
            return Verdict(LATE, "held", "the holdout has none of them")
        if self._split.late_values and (movement := self._experiment.test("late")):
            return self._report.leak(LATE, "late", "late", movement)
        probed = {*self._split.late_values, fold(self._split.audit.label)}
        if alike := [name for name in self._split.audit.late if fold(name) in {*self._split.late} - probed]:
            return Verdict(LATE, "not checked", f"the data holds no other value to try in {listed(alike)}")
        return self._held(LATE, ["late"] if self._split.late_values else self._label_probes)

    def _count(self) -> Verdict:
        if self._broken:
            return Verdict(COUNT, "not checked", "more rows would only show the same leak")
        if not self._split.audit.random and not self._experiment.glance("count"):
            return self._held(COUNT, ["count"])
        # A seeded shuffle of all rows moves with their number too, but in no direction.
        if movement := self._experiment.test_by_chance("count"):
            return self._report.leak(COUNT, "count", "count", movement)
        return Verdict(COUNT, "held", "doubling it shifts nothing beyond the pipeline's own noise")

    def _control(self) -> Verdict:
        experiment = self._experiment
        movement = experiment.test("control") if self._split.audit.random else experiment.glance("control")
        if not movement:
            return self._report.unmoved()
        return Verdict(CONTROL, "held", f"changing them moved {self._report.table_name(movement.table)}")

    def _held(self, rule: str, probes: list[str]) -> Verdict:
        moved = "nothing shifted beyond its own noise" if self._split.audit.random else "nothing moved"
        return Verdict(rule, "held", f"{moved} in {', '.join(probes)}")
