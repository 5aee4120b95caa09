"""How much of each tolerance is in use, with a bounded sample of the values for plots."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import to_numpy, whole
from polyglot_parity.compare import align, allowance
from polyglot_parity.compare.cells import NO_ERRORS, unequal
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
                if left.num_rows:
                    yield from (_measure(table, c, name, rule, left, right) for c, rule in floats.items())


@np.errstate(all="ignore")
def _measure(table: str, column: str, name: str, rule: Column, left: pa.Table, right: pa.Table) -> Series:
    a, b = to_numpy(left[column]), to_numpy(right[column])
    errors = (to_numpy(left[rule.error]), to_numpy(right[rule.error])) if rule.error else NO_ERRORS
    differs = unequal(rule, whole(left[column]), whole(right[column]), errors)
    allowed, gap = allowance(rule, a, b, *errors), np.abs(a - b)
    drawable = np.isfinite(gap) & np.isfinite(allowed)
    rows = np.flatnonzero(drawable)
    used = np.where(gap[rows] == 0, 0, gap[rows] / allowed[rows])
    most = np.inf if differs[~drawable].any() else used.max(initial=0)
    if len(rows) > SAMPLE + WORST:
        spread = np.linspace(0, len(rows) - 1, SAMPLE).astype(int)
        rows = rows[np.union1d(spread, np.argpartition(used, -WORST)[-WORST:])]
    golden, value, band = (tuple(values[rows].tolist()) for values in (a, b, allowed))
    share = float(most) if np.isfinite(most) else None
    return Series(table, column, name, rule.allowance, share, golden, value, band, len(a), int(differs.sum()))
