"""Inputs that differ only in their holdout rows.

The holdout is replaced by canaries, which are the same in every probe, and a flood, which is not.
A few of the canaries keep their features but take each probe's label, to show a row that sees its own.
"""

import threading
from functools import cached_property

import numpy as np
from msgspec import structs
from numpy.random import Generator, default_rng

from polyglot_parity.arrays import Mask
from polyglot_parity.leakage.dataset import Cells, Columns, cells
from polyglot_parity.leakage.domains import in_order
from polyglot_parity.leakage.serials import Serials
from polyglot_parity.leakage.split import Split
from polyglot_parity.model.outcome import Input, Job
from polyglot_parity.sheet import fold

CANARIES = 64
SMALLEST_FLOOD = 1200  # so that the canaries are a twentieth of the holdout at most
SPACING = 3  # every third of the first rows is a canary
NEIGHBOURS = 40  # rows further than this from every canary are distant
LEAD = 300  # rows before the canaries of a random pipeline, to move them along its stream of numbers
GAP_SHARE = 0.8
ROWS_PER_DRAW = 7  # so that a stream of random numbers that follows the row count is drawn afresh too


class Probes:
    """`draw` numbers the floods of a statistical test. The canaries are the same in all."""

    def __init__(self, split: Split, draw: int = 0) -> None:
        self.split, self._draw, audit = split, draw, split.audit
        self._label, self._labels = fold(audit.label), split.labels
        self._lead = LEAD if audit.random else 0
        flood = max(2 * (len(split.train) + len(split.holdout)), SMALLEST_FLOOD)
        self.size = CANARIES + flood + 3 * self._lead
        # A causal pipeline may use every earlier row, so nothing before a canary may change.
        self.canaries = self._lead + (
            np.arange(CANARIES) if audit.causal else np.arange(CANARIES) * SPACING + 1
        )
        self.own = self.canaries[-1:] if audit.causal else self.canaries[::-7]
        self.fixed = np.setdiff1d(self.canaries, self.own)
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}

    def job(self, probe: str, predicted: Cells | None = None) -> Job:
        """`agree` and `disagree` need what the pipeline predicted for each row of `echo`."""
        with self._lock:  # the implementations share their probes
            if predicted is not None:
                return self._build(probe, predicted)
            if probe not in self._jobs:
                self._jobs[probe] = self._build(probe, None)
            return self._jobs[probe]

    def rows(self, probe: str) -> int:
        """How many holdout rows a probe has."""
        return self.size * (2 if probe == "count" else 1) + ROWS_PER_DRAW * self._draw

    def file_order(self, probe: str) -> np.ndarray:
        """For each row of a shared file, its place among the training rows followed by the holdout's."""
        train, audit = len(self.split.train), self.split.audit
        places = np.arange(train + self.rows(probe))
        if audit.causal or audit.time:
            return places
        return np.concatenate([self._interleaved, places[train + self.size :]])

    @cached_property
    def _interleaved(self) -> np.ndarray:
        spread = [np.linspace(0, 1, len(self.split.train), endpoint=False), np.linspace(0, 1, self.size)]
        return np.argsort(np.concatenate(spread), kind="stable")

    @property
    def ids(self) -> Cells:
        return self._serials.columns[fold(self.split.audit.id or "")]

    def _build(self, probe: str, predicted: Cells | None) -> Job:
        split, rng = self.split, default_rng([2, self._draw])
        changed = self._changes(probe, predicted, rng)
        holdout = self._echo | {
            name: self._keep_canaries(probe, name, column) for name, column in changed.items()
        }
        size = self.rows(probe)
        holdout = {name: np.resize(column, size) for name, column in holdout.items()}
        serials = self._serials.columns | (self._serials.later if probe.startswith("high") else {})
        holdout |= {name: column[:size] for name, column in serials.items()}
        train = self._other_training(rng) if probe == "control" else split.train.columns
        if self._draw and not (split.audit.causal or split.audit.time):
            # From any fixed order, a seeded shuffle of all rows would favour some orders of these.
            order = default_rng([3, self._draw]).permutation(len(split.train))
            train = {name: column[order] for name, column in train.items()}
        if split.cohort:
            order = self.file_order(probe)
            holdout = {name: np.concatenate([train[name], holdout[name]])[order] for name in train}
        files = {split.inputs[1]: split.holdout.write(holdout)}
        if train is not split.train.columns and not split.cohort:
            files[split.inputs[0]] = split.train.write(train)
        inputs = {name: Input(split.job.inputs[name].path, content) for name, content in files.items()}
        return structs.replace(split.job, inputs=split.job.inputs | inputs, case_id="")

    def _changes(self, probe: str, predicted: Cells | None, rng: Generator) -> Columns:
        side, _, part = probe.partition("_")
        if side in ("low", "high"):
            changed = self._extreme(side == "high", rng)
            if part == "distant":
                far = self.canaries[-1] + NEIGHBOURS
                return {n: np.concatenate([self._echo[n][:far], c[far:]]) for n, c in changed.items()}
            if not part and self.split.labelled:
                changed[self._label] = self._labels.lopsided(side == "high", self.size, rng)
            return changed
        if predicted is not None:
            labels = self._labels.following(predicted[: self.size], probe == "agree", rng)
            # A few rows keep their labels, so that a metric that needs two classes still has them.
            labels[1::20] = self._echo[self._label][1::20]
            labels[self.own] = self._labels.levels[0 if probe == "agree" else -1]
            return {self._label: labels}
        if probe == "swayed":
            name = self._weakest_feature()
            scores = self.split.domains[name].scores(self._echo[name])
            return {self._label: self._labels.ranked_like(scores, rng)}
        if probe == "late":
            return {name: values.opposed(self._echo[name]) for name, values in self.split.late_values.items()}
        return {}

    def _keep_canaries(self, probe: str, name: str, column: Cells) -> Cells:
        kept = self.fixed if name == self._label or probe == "late" else self.canaries
        column[kept] = self._echo[name][kept]
        column[: self._lead] = self._echo[name][: self._lead]
        return column

    @cached_property
    def _echo(self) -> Columns:
        """Training rows with a little noise."""
        split, rng = self.split, default_rng([1, self._draw])
        sources = rng.integers(len(split.train), size=self.size)
        columns = self._context(sources, rng)
        columns |= {
            name: domain.near(split.train[name][sources], rng) for name, domain in split.domains.items()
        }
        for name, column in self._canary_rows().items():
            columns[name][self.canaries] = column
        return columns

    def _context(self, sources: np.ndarray, rng: Generator) -> Columns:
        """The columns that are not features. What no declaration describes comes from the real holdout."""
        split = self.split
        models = rng.integers(len(split.holdout), size=len(sources))
        columns = {name: column[models] for name, column in split.holdout.columns.items()}
        if split.labelled:
            columns[self._label] = self._labels.of_rows(sources, rng)
        return columns

    def _canary_rows(self) -> Columns:
        """Between two training rows of different labels, where a small shift changes a decision."""
        split, rng, places = self.split, default_rng(0), self._labels.places
        a, *others = rng.integers(len(split.train), size=(9, CANARIES))
        b = np.choose((places[others] != places[a]).argmax(axis=0), others)
        share = rng.random(CANARIES)
        columns = self._context(a, rng)
        nullable = [name for name, domain in split.domains.items() if domain.gap is not None]
        unbounded = [name for name, domain in split.domains.items() if domain.unseen]
        for name, domain in split.domains.items():
            column = columns[name] = domain.between(split.train[name][a], split.train[name][b], share, rng)
            if domain.unseen:
                column[_turn(name, unbounded, 1)] = domain.unseen[0]
            if domain.gap is not None:
                column[_turn(name, nullable, 0)] = column[-2:] = domain.gap
        return columns

    def _extreme(self, high: bool, rng: Generator) -> Columns:
        columns = {}
        for name, domain in self.split.domains.items():
            columns[name] = domain.extreme(high, self.size, rng)
            if high and domain.gap is not None:
                columns[name][rng.random(self.size) < GAP_SHARE] = domain.gap
        if high and not self.split.audit.causal:
            # Before each canary, its double in all features but one, for a cache with too coarse a key.
            for turn, (name, column) in enumerate(columns.items()):
                doubled = self.canaries[np.arange(CANARIES) % len(columns) != turn]
                column[doubled - 1] = self._echo[name][doubled]
        for name in self.split.undeclared:
            if len(seen := in_order(cells(set(self.split.holdout[name]) - {""}))):
                columns[name] = np.repeat(seen[-1:] if high else seen[:1], self.size)
        return columns

    def _weakest_feature(self) -> str:
        labels = self._labels.places - self._labels.places.mean()

        def strength(name: str) -> float:
            scores = self.split.domains[name].scores(self.split.train[name])
            return abs(labels @ scores) / scores.std() if scores.min() < scores.max() else np.inf

        return min(self.split.domains, key=strength)

    def _other_training(self, rng: Generator) -> Columns:
        """The labels mirrored, and a third of the rows pulled towards each feature's largest value."""
        train = self.split.train
        columns = train.columns | {self._label: self._labels.mirrored(train[self._label])}
        for name, domain in self.split.domains.items():
            column = columns[name] = train[name].copy()
            largest = np.repeat(column[[domain.scores(column).argmax()]], len(column[::3]))
            column[::3] = domain.between(column[::3], largest, np.full(len(largest), 0.7), rng)
        return columns

    @cached_property
    def _serials(self) -> Serials:
        return Serials(self.split, self.rows("count"), self.size, int(self.canaries[-1]))


def _turn(name: str, names: list[str], offset: int) -> Mask:
    """A third of the canaries, shared among the named features."""
    turn, third = np.divmod(np.arange(CANARIES), 3)
    period = min(len(names), CANARIES // 3)
    return np.asarray((third == offset) & (turn % period == names.index(name) % period))
