"""Divides a suite's data into training and holdout rows, and checks that the declarations fit it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyglot_parity.cases import job_for, require_inputs
from polyglot_parity.errors import UsageError
from polyglot_parity.leakage.dataset import GAPS, Cells, Dataset, cells, meaning, read_dataset, translated
from polyglot_parity.leakage.domains import Domain, domain_of, in_order
from polyglot_parity.leakage.labels import Labels
from polyglot_parity.leakage.times import Times, read_times
from polyglot_parity.model.audit import Audit, Folds, Holdout, Predictions
from polyglot_parity.model.outcome import Input, Job
from polyglot_parity.model.project import Project, Suite
from polyglot_parity.sheet import fold
from polyglot_parity.wording import listed


@dataclass
class Split:
    """One way to hold rows out. All the other rows count as training, a validation cohort among them."""

    job: Job
    audit: Audit
    predictions: Predictions
    inputs: tuple[str, str]  # that of the training rows, and that of the holdout
    train: Dataset
    holdout: Dataset
    cohort: str | None = None  # the column that marks the holdout, where both share a file
    fold: str | None = None

    def __post_init__(self) -> None:
        audit = self.audit
        self.labels = Labels(self.train[audit.label])
        if not len(self.labels.levels):
            raise UsageError(f'{self.train.file}: no training row has a label in "{audit.label}"')
        self.domains: dict[str, Domain] = {
            fold(name): domain_of(name, feature, self.train, self.holdout)
            for name, feature in audit.features.items()
        }
        self.times = self._read_times(audit.time) if audit.time else None
        held = set(self.holdout[audit.label]) if audit.label in self.holdout else set()
        self.labelled = any(text.casefold() not in GAPS or text in self.labels.levels for text in held)
        self.late = [fold(name) for name in audit.late if name in self.holdout]
        roles = [audit.id, audit.label, audit.entity, audit.time, self.cohort, *audit.late, *audit.features]
        declared = {fold(name) for name in roles if name}
        self.undeclared = [name for name in self.holdout.columns if name not in declared]

    @property
    def fitted(self) -> dict[str, list[str]]:
        """Each table's watched columns. A fold has none, as it trains the models of the others."""
        watched: dict[str, list[str]] = {}
        tables = self.job.suite.tables
        for name in () if self.fold else self.audit.fitted:
            table, _, column = (name, "", "") if name in tables else name.rpartition(".")
            watched.setdefault(table, []).extend(
                [*tables[table].key, column] if column else tables[table].types
            )
        return watched

    @cached_property
    def late_values(self) -> dict[str, Labels]:
        """Of each late column for which the data holds another value to try. The label has its own probes."""
        found = {name: Labels(self.pool(name)) for name in self.late if name != fold(self.audit.label)}
        return {name: values for name, values in found.items() if values.can_oppose(self.holdout[name])}

    def pool(self, name: str) -> Cells:
        """A column's cells on both sides."""
        return np.concatenate([rows[name] for rows in (self.train, self.holdout) if name in rows])

    @property
    def title(self) -> str:
        return self.job.case_id.rstrip("/")

    @property
    def name(self) -> str:
        """Among the splits of its suite."""
        return " ".join(filter(None, [self.title.partition("/")[2], self.fold and f"fold {self.fold}"]))

    def _read_times(self, name: str) -> Times:
        for rows in (self.train, self.holdout):
            if not all(rows[name]):
                raise UsageError(f'{rows.place((rows[name] == "").argmax())}: the time "{name}" is empty')
        try:
            return read_times({*self.train[name], *self.holdout[name]})
        except UsageError as error:
            raise UsageError(f'{self.holdout.file}, column "{name}": {error}') from None


def splits_of(project: Project, suite: Suite, audit: Audit) -> list[Split]:
    cases = [suite.cases[name] for name in audit.cases] or [suite.default_case]
    require_inputs(project, cases)
    splits: list[Split] = []
    try:
        for job in (job_for(project, case) for case in cases):
            if audit.holdout:
                splits.append(_holdout(job, audit, audit.holdout))
            if audit.folds:
                splits += _folds(job, audit, audit.folds)
        if audit.folds and not any(split.fold for split in splits):
            raise UsageError(f'the input "{audit.folds.input}" has no column "{audit.folds.column}"')
    except UsageError as error:
        raise UsageError(f"suites.{suite.name}.audit does not fit the data: {error}.") from None
    return splits


def _shared_columns(audit: Audit) -> list[str]:
    return [name for name in (audit.id, audit.entity, audit.time, *audit.features) if name]


def _training(job: Job, audit: Audit, name: str, *also: str) -> Dataset:
    return read_dataset(job.inputs[name], [*_shared_columns(audit), audit.label, *audit.late, *also])


def _holdout(job: Job, audit: Audit, holdout: Holdout) -> Split:
    if holdout.column:
        rows = _training(job, audit, holdout.input, holdout.column)
        train, held = _divide(rows, holdout.column, str(holdout.equals))
        return Split(job, audit, audit.predictions, (holdout.input,) * 2, train, held, holdout.column)
    others = [audit.train] if audit.train else [name for name in job.inputs if name != holdout.input]
    if len(others) != 1:
        fix = 'Add `train = "NAME"`' if others else "Give the holdout a `column` and `equals`"
        raise UsageError(f"which input holds the training rows? {fix}")
    train = _training(job, audit, others[0])
    held = read_dataset(job.inputs[holdout.input], _shared_columns(audit))
    for name in job.inputs.keys() - {others[0], holdout.input}:
        if _holds_answers(job.inputs[name], audit, held):
            raise UsageError(
                f"{name} holds labels of the holdout. Put them beside its features, to be probed"
            )
    return Split(job, audit, audit.predictions, (others[0], holdout.input), train, held)


def _holds_answers(source: Input, audit: Audit, holdout: Dataset) -> bool:
    try:
        rows = read_dataset(source, [audit.label])
    except UsageError:
        return False
    if all(name in rows for name in audit.features):  # a validation cohort
        return False
    if audit.id and audit.id in rows:
        return not set(rows[audit.id]).isdisjoint(holdout[audit.id])
    return len(rows) == len(holdout)


def _folds(job: Job, audit: Audit, folds: Folds) -> Iterator[Split]:
    """The first fold and the last: what is fitted once, for the first, leaks into all but that one."""
    rows = _training(job, audit, folds.input)
    if folds.column not in rows:
        return
    names = in_order(cells(set(rows[folds.column]) - {"", "-1"}))  # -1 is scikit-learn's "never held out"
    if not len(names):
        raise UsageError(f'{rows.file}: "{folds.column}" is empty')
    for name in [str(name) for name in folds.only] or (names[0], names[-1]):
        train, held = _divide(rows, folds.column, name)
        predictions = folds.predictions or audit.predictions
        yield Split(job, audit, predictions, (folds.input,) * 2, train, held, folds.column, name)


def _divide(rows: Dataset, column: str, value: str) -> tuple[Dataset, Dataset]:
    held = translated(rows[column], lambda text: meaning(text) == meaning(value)).astype(bool)
    if held.all():
        raise UsageError(f'{rows.file}: "{column}" is "{value}" in every row, so none is left to train on')
    if not held.any():
        found = listed(f'"{text}"' for text in sorted(set(rows[column])))
        raise UsageError(f'{rows.file}: "{column}" is "{value}" in no row. It holds {found}')
    return rows.where(~held), rows.where(held)
