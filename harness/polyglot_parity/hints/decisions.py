"""Decisions that flip because a value sits at its threshold."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Floats, from_numpy, to_numpy
from polyglot_parity.compare import align, allowance, compare
from polyglot_parity.hints.cause import Cause
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.wording import count

ROUND_PROBABILITIES = np.arange(1, 20) / 20

Schemas = Mapping[str, Schema]
Tables = Mapping[str, pa.Table]


def tipped_by_noise(schemas: Schemas, left: Tables, right: Tables, table: str, column: str) -> bool:
    """Whether a column differs only where two values agree, yet lie on opposite sides of a threshold.

    Equal values never count: if those are decided differently, the rules differ, as `>` does from `>=`.
    """
    return flipped_decision(schemas, left, right, table, column, astride_only=True) is not None


def flipped_decision(
    schemas: Schemas, left: Tables, right: Tables, table: str, column: str, *, astride_only: bool = False
) -> Cause | None:
    schema = schemas[table]
    if schema.columns.get(column, Column()).allowance != "exact":
        return None
    ours, theirs = align(schema, left[table], right[table])
    declared = any(rule.thresholds for each in schemas.values() for rule in each.columns.values())
    for stage, name, a, b in _steady_floats(schemas, left, right, table):
        rule, x, y = schemas[stage].columns[name], to_numpy(a[name]), to_numpy(b[name])
        guessed = not declared and not np.any((x < 0) | (x > 1))
        thresholds = (ROUND_PROBABILITIES if guessed else np.array(rule.thresholds))[:, None]
        at = (np.minimum(x, y) <= thresholds) & (thresholds <= np.maximum(x, y)) & (x != y)
        if not astride_only:
            near = np.abs(x - thresholds) <= allowance(rule, x, y)
            at |= near & (thresholds == 0.5) if guessed else near
        if not (rows := at.any(axis=0)).any():
            continue
        if schemas[stage].key.keys() == schema.key.keys() and (schema.key or a.num_rows == ours.num_rows):
            mask = from_numpy(rows)
            there = [
                align(schema, a.filter(mask), t)[1] if schema.key else t.filter(mask) for t in (ours, theirs)
            ]
            explained = _differing(schema, column, *there) == _differing(schema, column, ours, theirs)
        else:  # counts, each of which a flip moves by at most one
            explained = ours[column].type == pa.int64() and bool(
                np.all(np.abs(to_numpy(ours[column]) - to_numpy(theirs[column])) <= rows.sum())
            )
        if explained:
            return _cause(f"{stage}.{name}", thresholds[at[:, rows.argmax()].argmax(), 0], x[rows], y[rows])
    return None


def _differing(schema: Schema, column: str, left: pa.Table, right: pa.Table) -> int:
    return sum(found.differing for found in compare(schema, left, right).columns if found.name == column)


def _cause(place: str, threshold: float, x: Floats, y: Floats) -> Cause:
    evidence = (
        f"a decision flipped within tolerance of its threshold: {place} is at {threshold:g} "
        f"in {count(len(x), 'row')} ({float(x[0])!r} and {float(y[0])!r})"
    )
    return Cause(
        "threshold", evidence, "use p >= t on both sides; if they do, move this input off the threshold"
    )


def _steady_floats(
    schemas: Schemas, left: Tables, right: Tables, last: str
) -> Iterator[tuple[str, str, pa.Table, pa.Table]]:
    """Each float column that agrees, up to and in the last stage, with its table's paired rows."""
    for stage, schema in schemas.items():
        if stage in left and stage in right:
            a, b = align(schema, left[stage], right[stage])
            for found in compare(schema, left[stage], right[stage]).columns:
                if (
                    not found.differing
                    and found.name in schema.columns
                    and a[found.name].type == pa.float64()
                ):
                    yield stage, found.name, a, b
        if stage == last:
            return
