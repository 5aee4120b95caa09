"""What must stay still while the holdout changes: the fitted tables, and the canaries' predictions."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import Rows, from_numpy, nulls, stored, strings, to_numpy, whole
from polyglot_parity.compare import compare
from polyglot_parity.leakage.dataset import Cells, cells_of
from polyglot_parity.leakage.probes import Probes
from polyglot_parity.model.diff import TableDiff
from polyglot_parity.model.schema import Column, Schema

OWN = "(own)"  # the predictions for the canaries whose outcome changes
ROUNDING = 1e-12


@dataclass(frozen=True)
class Sight:
    """The watched part of one run."""

    tables: dict[str, pa.Table]
    schemas: dict[str, Schema]

    def differences(self, other: "Sight") -> dict[str, TableDiff]:
        diffs = {name: compare(s, self.tables[name], other.tables[name]) for name, s in self.schemas.items()}
        return {name: diff for name, diff in diffs.items() if not diff.equal}


class Unlocated(Exception):
    """The predictions cannot be matched to the holdout's rows."""


def sight(probes: Probes, probe: str, tables: dict[str, pa.Table]) -> Sight:
    split = probes.split
    declared, where = split.job.suite.tables, split.predictions
    table, holdout_row = _locate(probes, probe, tables[where.table])

    def rows_of(canaries: Rows) -> pa.Table:
        rows = np.flatnonzero(np.isin(holdout_row, canaries))
        return table.take(from_numpy(rows[np.argsort(holdout_row[rows], kind="stable")]))

    # The other columns of these rows may well repeat the label, or score the prediction against it.
    own = [name for name in table.column_names if name in (*declared[where.table].key, where.column)]
    every = [name for name in table.column_names if name not in where.ignore]
    watched = {
        name: tables[name].select([column for column in tables[name].column_names if column in columns])
        for name in declared
        if (columns := split.fitted.get(name))
    }
    watched |= {where.table: rows_of(probes.fixed).select(every), OWN: rows_of(probes.own).select(own)}
    tolerance = split.audit.tolerance
    schemas = {name: _schema(declared[name], watched[name], tolerance, most=1) for name in split.fitted}
    answers = _schema(declared[where.table], watched[where.table], tolerance, most=np.inf)
    schemas |= {where.table: answers, OWN: answers}
    return Sight(watched, {name: schemas[name] for name in watched})


def predicted(probes: Probes, tables: dict[str, pa.Table]) -> Cells:
    """The prediction for each holdout row of `echo`, as text. It is empty where there is none."""
    where = probes.split.predictions
    table, holdout_row = _locate(probes, "echo", tables[where.table])
    texts = cells_of(table[where.column])
    found = np.full(probes.rows("echo"), "", object)
    found[holdout_row[holdout_row >= 0]] = texts[holdout_row >= 0]
    return found


def _locate(probes: Probes, probe: str, table: pa.Table) -> tuple[pa.Table, Rows]:
    """The predictions, and for each of them the holdout row that it is about, or -1."""
    split, size = probes.split, probes.rows(probe)
    where, key = split.predictions, split.job.suite.tables[split.predictions.table].key
    if absent := {where.column, *key, *filter(None, [where.id])} - set(table.column_names):
        raise Unlocated(f"{where.table} lacks the column {min(absent)}")
    if where.id:
        ids = whole(table[where.id].cast(pa.string()))
        found = pc.index_in(ids, value_set=strings(probes.ids[:size].tolist()))
        return table, np.where(nulls(found), -1, stored(found))
    for name in key:
        table = table.take(from_numpy(np.argsort(to_numpy(table[name]), kind="stable")))
    if table.num_rows == size:
        return table, np.arange(size)
    if split.cohort and table.num_rows == size + len(split.train):
        return table, np.maximum(probes.file_order(probe) - len(split.train), -1)
    raise Unlocated(
        f"{where.table} has {table.num_rows:,} rows for {size:,} holdout rows, and no `id` pairs them"
    )


def _schema(declared: Schema, table: pa.Table, tolerance: float, most: float) -> Schema:
    """Rounding follows a column's largest value, even in a cell near zero. `most` caps that scale."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_floating(column.type):
            values = np.abs(to_numpy(column))
            scale = min(most, float(values[np.isfinite(values)].max(initial=0)))
            columns[name] = Column(abs=max(tolerance * scale, ROUNDING), rel=tolerance)
    return Schema(declared.key, {name: c for name, c in columns.items() if name not in declared.key})
