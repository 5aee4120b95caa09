"""Compares two tables in memory."""

from collections.abc import Iterable

import pyarrow as pa

from polyglot_parity.arrays import Floats, Rows, to_numpy, type_name, whole
from polyglot_parity.compare.cells import EXACT
from polyglot_parity.compare.pairing import Pairing, by_key, by_position, pick
from polyglot_parity.compare.tally import Tally
from polyglot_parity.compare.text import key_text
from polyglot_parity.model.diff import TableDiff
from polyglot_parity.model.schema import Schema

Columns = dict[str, pa.Array]


def compare(
    schema: Schema, left: pa.Table, right: pa.Table, *, worst: int = 5, usage: bool = False
) -> TableDiff:
    """The schema gives only the key and tolerances. No row pairs if a key column is missing or retyped."""
    a, b = _columns(left), _columns(right)
    retyped = {
        name: (type_name(a[name].type), type_name(b[name].type))
        for name in a
        if name in b and a[name].type != b[name].type
    }
    pairing = _pair(schema, a, b, (left.num_rows, right.num_rows), worst)
    key = [a[name] for name in schema.key if name in a]
    skipped = {*schema.key, *schema.error_columns, *retyped}
    columns = []
    for name in (name for name in a if name in b and name not in skipped):
        column = schema.columns.get(name, EXACT)
        errors = _errors(a, column.error, pairing.left), _errors(b, column.error, pairing.right)
        tally = Tally(name, column, worst=worst, usage=usage)
        tally.add(
            pick(a[name], pairing.left), pick(b[name], pairing.right), pairing.left, pairing.right, errors
        )
        columns.append(tally.result(lambda row: key_text(key, row)))
    return TableDiff(
        left.num_rows,
        right.num_rows,
        len(pairing.left),
        tuple(columns),
        *pairing.unpaired,
        missing_columns=_absent(a, b) + _absent(schema.key, a | b),
        extra_columns=_absent(b, a),
        retyped=retyped,
    )


def align(schema: Schema, left: pa.Table, right: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The paired rows of both tables, in the left one's order."""
    pairing = _pair(schema, _columns(left), _columns(right), (left.num_rows, right.num_rows), 0)
    return pick(left, pairing.left), pick(right, pairing.right)


def _columns(table: pa.Table) -> Columns:
    return dict(zip(table.column_names, map(whole, table.columns), strict=True))


def _pair(schema: Schema, left: Columns, right: Columns, sizes: tuple[int, int], sample: int) -> Pairing:
    if not schema.key:
        return by_position(*sizes, sample)
    for name in schema.key:
        comparable = name in left and name in right and left[name].type == right[name].type
        if not comparable or pa.types.is_nested(left[name].type):
            return Pairing(range(0), range(0))
    return by_key([left[name] for name in schema.key], [right[name] for name in schema.key], sample)


def _errors(columns: Columns, name: str | None, rows: Rows | range) -> Floats | None:
    if name is None or name not in columns or not pa.types.is_floating(columns[name].type):
        return None
    return to_numpy(pick(columns[name], rows))


def _absent(names: Iterable[str], columns: Columns) -> tuple[str, ...]:
    return tuple(name for name in names if name not in columns)
