"""How much of each tolerance is in use, with a bounded sample of the values for plots."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import to_numpy
from polyglot_parity.compare import align, allowance
from polyglot_parity.model.outcome import Answered, Outcome, Result
from polyglot_parity.model.project import Suite
from polyglot_parity.model.report import Series
from polyglot_parity.model.schema import Column

SAMPLE, WORST = 24, 8


def series_of(suite: Suite, expected: Result | None, outcomes: dict[str, Outcome]) -> Iterator[Series]:
    if not isinstance(expected, Answered):
        return
    answers = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Answered)}
    for table, golden in expected.tables.items():
        schema = suite.tables[table]
        floats = {name: column for name, column in schema.columns.items() if column.type == "float"}
        for name, answer in answers.items():
            if floats and answer.tables[table].schema.equals(golden.schema):
                left, right = align(schema, golden, answer.tables[table])
                for column, rule in floats.items():
                    yield Series(table, column, name, rule.allowance, *_measure(rule, column, left, right))


def _measure(
    rule: Column, column: str, left: pa.Table, right: pa.Table
) -> tuple[float | None, tuple[float, ...], tuple[float, ...], tuple[float, ...]]:
    a, b = to_numpy(left[column]), to_numpy(right[column])
    errors = [to_numpy(side[rule.error]) for side in (left, right)] if rule.error else []
    with np.errstate(all="ignore"):
        allowed = np.broadcast_to(allowance(rule, a, b, *errors), a.shape)
        gap = np.abs(a - b)
        rows = np.flatnonzero(np.isfinite(gap) & np.isfinite(allowed))
        used = np.where(gap[rows] == 0, 0, gap[rows] / allowed[rows])
    most = float(used.max(initial=0))
    if len(rows) > SAMPLE + WORST:
        spread = np.linspace(0, len(rows) - 1, SAMPLE).astype(int)
        rows = rows[np.union1d(spread, np.argpartition(used, -WORST)[-WORST:])]
    golden, value, band = (tuple(values[rows].tolist()) for values in (a, b, allowed))
    return most if np.isfinite(most) else None, golden, value, band
