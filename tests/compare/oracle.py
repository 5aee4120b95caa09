"""The comparison rules, written row by row in plain Python, and tables on which to try them."""

import math
from collections import Counter

import pyarrow as pa
from hypothesis import strategies as st

from polyglot_parity.compare import cell_text
from polyglot_parity.model.diff import CellDiff, ColumnDiff, Keys, TableDiff
from polyglot_parity.model.schema import Column, Schema

EDGES = [0.0, -0.0, 1.0, 1 + 1e-9, 1.001, -1.0, 2.0, 5e-324, 1e-9, 9e-9, 1.7e308, -1.7e308]
VALUES = {
    pa.float64(): st.sampled_from([*EDGES, math.nan, -math.nan, math.inf, -math.inf]) | st.floats(),
    pa.int64(): st.sampled_from([0, 7, 2**53, 2**53 + 1, 2**63 - 1, -(2**63)]) | st.integers(-20, 20),
    pa.string(): st.sampled_from(
        ["", "7", "007", "null", "a", "a\0", "é", "k" * 9, "k" * 200, "k" * 199 + "j"]
    )
    | st.text('ab,"\n', max_size=12),
    pa.bool_(): st.booleans(),
}
TOLERANCES = st.builds(
    Column, abs=st.sampled_from([0.0, 1e-9, 1.0]), rel=st.sampled_from([0.0, 1e-9, 0.5, 3.0])
)


@st.composite
def table_pairs(draw):
    """The key, and two tables of which the second is the first after a few mishaps."""
    kinds = st.sampled_from(list(VALUES))
    key = {f"k{i}": kind for i, kind in enumerate(draw(st.lists(kinds, max_size=2)))}
    schema = pa.schema(key | {"x": pa.float64(), "y": draw(kinds), "e": pa.float64()})
    cells = {field.name: VALUES[field.type] | VALUES[field.type] | st.none() for field in schema}
    row = st.fixed_dictionaries(cells)
    distinct = (lambda r: identity(r, key)) if key and draw(st.booleans()) else None
    left = draw(st.lists(row, min_size=draw(st.sampled_from([0, 2, 2])), max_size=14, unique_by=distinct))
    right = [dict(r) for r in left]
    for name in draw(st.lists(st.sampled_from([*schema.names, "x", "x", "y"]), max_size=8 * bool(left))):
        right[draw(st.integers(0, len(right) - 1))][name] = draw(cells[name])
    if draw(st.booleans()):
        right = draw(st.permutations(right))[draw(st.integers(0, 2)) :] + draw(st.lists(row, max_size=2))
    return list(key), pa.Table.from_pylist(left, schema), pa.Table.from_pylist(right, schema)


def schema_of(key, column, names=("x", "y", "e")):
    return Schema(dict.fromkeys(key, Column()), {name: column for name in names if name != column.error})


def identity(row, key):
    return tuple(("nan",) if row[name] != row[name] else row[name] for name in key)


def agree(column, a, b, errors):
    if a == b or (a != a and b != b):
        return True
    if not isinstance(a, float) or not isinstance(b, float) or not math.isfinite(a - b):
        return False
    allowed = column.rel * max(abs(a), abs(b)) + column.abs
    if column.error:
        allowed = min(column.cap, allowed + sum(e for e in errors if e is not None and 0 < e < math.inf))
    return abs(a - b) <= allowed


def gap(a, b):
    if type(a) in (int, float) and type(b) in (int, float) and math.isfinite(a - b):
        return float(abs(a - b))
    return None


def expected(schema, left, right, worst=5):
    names = [name for name in left.column_names if name not in (*schema.key, *schema.error_columns)]
    left, right = left.to_pylist(), right.to_pylist()
    ours, theirs = ([identity(row, schema.key) or i for i, row in enumerate(side)] for side in (left, right))

    def label(side, i):
        return tuple(cell_text(side[i][name]) for name in schema.key) or (str(i + 1),)

    pairs, missing, extra, repeated = [(i, i) for i in range(len(left))], [], [], {}
    if ours != theirs:
        in_left, in_right = Counter(ours), Counter(theirs)
        pairs = [(i, theirs.index(k)) for i, k in enumerate(ours) if in_left[k] == in_right[k] == 1]
        missing = [label(left, i) for i, k in enumerate(ours) if (in_left[k], in_right[k]) == (1, 0)]
        extra = [label(right, i) for i, k in enumerate(theirs) if (in_left[k], in_right[k]) == (0, 1)]
        for side, keys in ((left, ours), (right, theirs)):
            for i, k in enumerate(keys):
                if max(in_left[k], in_right[k]) > 1:
                    repeated.setdefault(k, label(side, i))

    columns = []
    for name in names:
        column, cells = schema.columns.get(name, Column()), []
        for i, j in pairs:
            a, b = left[i][name], right[j][name]
            if not agree(column, a, b, (left[i].get(column.error), right[j].get(column.error))):
                cells.append(CellDiff(label(left, i), i, j, cell_text(a), cell_text(b), gap(a, b)))
        cells.sort(key=lambda cell: -(cell.gap or math.inf))
        largest = max((cell.gap for cell in cells if cell.gap), default=None)
        columns.append(ColumnDiff(name, len(cells), largest, None, tuple(cells[:worst])))
    unpaired = (Keys(len(found), tuple(found[:worst])) for found in (missing, extra, list(repeated.values())))
    return TableDiff(len(left), len(right), len(pairs), tuple(columns), *unpaired)
