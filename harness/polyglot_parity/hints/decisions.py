"""The hint for a decision that flipped because a value sits on its threshold."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import from_numpy, to_numpy
from polyglot_parity.compare import align, cell_text, compare
from polyglot_parity.hints.cause import Cause
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.wording import count

USUAL_THRESHOLD = (0.5,)

Tables = Mapping[str, pa.Table]


def flipped_decision(
    schemas: Mapping[str, Schema], left: Tables, right: Tables, table: str, column: str
) -> Cause | None:
    """For an exact column that differs: do values astride a threshold, and within tolerance, explain it?"""
    schema = schemas[table]
    if schema.columns.get(column, Column()).type == "float":
        return None
    for stage, name, a, b in _steady_floats(schemas, left, right, table):
        x, y = to_numpy(a[name]), to_numpy(b[name])
        thresholds = np.array(schemas[stage].columns[name].thresholds or USUAL_THRESHOLD)[:, None]
        astride = (np.minimum(x, y) <= thresholds) & (thresholds <= np.maximum(x, y))
        rows = np.flatnonzero(astride.any(axis=0))
        if not len(rows):
            continue
        differing = compare(schema, left[table], right[table], worst=len(rows) + 1).differing
        flips = next((found for found in differing if found.name == column), None)
        if flips is None:
            return None
        if schemas[stage].key.keys() == schema.key.keys() and (schema.key or stage == table):
            keys = zip(
                *(map(cell_text, a[key].take(from_numpy(rows)).to_pylist()) for key in schema.key),
                strict=True,
            )
            near = set(keys) if schema.key else {(str(row + 1),) for row in rows}
            explained = all(cell.key in near for cell in flips.worst)
        else:  # counts, which each flip moves by at most one
            explained = schema.columns[column].type == "int" and (flips.largest_gap or np.inf) <= len(rows)
        if explained:
            threshold, first = thresholds[astride[:, rows[0]].argmax(), 0], rows[0]
            evidence = (
                f"a decision flipped within tolerance of its threshold: {stage}.{name} is on or astride "
                f"{threshold:g} in {count(len(rows), 'row')} ({float(x[first])!r} and {float(y[first])!r})"
            )
            return Cause(
                "threshold", evidence, "use p >= t on both sides, and move this input off the threshold"
            )
    return None


def _steady_floats(
    schemas: Mapping[str, Schema], left: Tables, right: Tables, last: str
) -> Iterator[tuple[str, str, pa.Table, pa.Table]]:
    """Each float column that agrees, up to and in the last stage, with its table's paired rows."""
    for stage, schema in schemas.items():
        if stage in left and stage in right:
            diff = compare(schema, left[stage], right[stage])
            a, b = align(schema, left[stage], right[stage])
            for found in diff.columns:
                if (
                    not found.differing
                    and found.name in schema.columns
                    and a[found.name].type == pa.float64()
                ):
                    yield stage, found.name, a, b
        if stage == last:
            return
