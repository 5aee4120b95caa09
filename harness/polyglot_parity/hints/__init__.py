"""Likely causes. Each accounts for every differing cell, and none changes a verdict."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Floats, from_numpy, to_numpy
from polyglot_parity.compare import align, allowance, cell_text, compare
from polyglot_parity.hints import arithmetic, precision
from polyglot_parity.hints.cause import Cause, Numbers
from polyglot_parity.hints.decisions import Tables, flipped_decision, tipped_by_noise
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.wording import listed

__all__ = ["Cause", "likely_cause", "tipped_by_noise", "version_cause"]

Names = tuple[str, str]
NUMERIC = (pa.float64(), pa.int64())
EMPTY_LOOKING = {
    "null": "null",
    "nan": "NaN",
    "0": "zero",
    "0.0": "zero",
    "-0.0": "zero",
    '""': "an empty string",
}


def likely_cause(
    schemas: Mapping[str, Schema], left: Tables, right: Tables, table: str, column: str, names: Names
) -> Cause | None:
    """For a column that differs between two tables with the same rows and columns."""
    rule = schemas[table].columns.get(column, Column())
    a, b = align(schemas[table], left[table], right[table])
    with np.errstate(all="ignore"):
        found = flipped_decision(schemas, left, right, table, column)
        return found or next(filter(None, _candidates(rule, column, a, b, names)), None)


def version_cause(name: str, recorded: dict[str, str], reported: dict[str, str]) -> Cause | None:
    changes = [
        f"{lib} {now} (recorded: {recorded[lib]})"
        for lib, now in reported.items()
        if recorded.get(lib, now) != now
    ]
    if not changes:
        return None
    evidence = f"a library version differs: {name} runs on {listed(changes)}"
    return Cause(
        "version", evidence, "run it on the recorded version to confirm, then pin that or port the change"
    )


def _candidates(rule: Column, column: str, a: pa.Table, b: pa.Table, names: Names) -> Iterator[Cause | None]:
    """The narrowest explanations first."""
    if a[column].type not in NUMERIC:
        pairs = _unequal(a[column], b[column])
        yield _missing_values(pairs, names) or _other_column(rule, column, a, b, names)
        yield from _textual(column, pairs, names, few_levels=len(a[column].unique()) < min(3, a.num_rows))
        return
    x, y = _floats(a[column]), _floats(b[column])
    has_errors = rule.error in a.column_names and rule.error in b.column_names
    errors = [_floats(a[rule.error]), _floats(b[rule.error])] if has_errors else []
    allowed = np.broadcast_to(allowance(rule, x, y, *errors), x.shape)
    finite = np.isfinite(x) & np.isfinite(y)
    differs = finite & (np.abs(x - y) > allowed)
    gaps = _unequal(a[column].filter(from_numpy(~finite)), b[column].filter(from_numpy(~finite)))
    if gaps and not differs.any():
        yield _missing_values(gaps, names)
    yield _other_column(rule, column, a, b, names)
    if differs.any() and not gaps:
        n = Numbers(column, *names, x[finite], y[finite], allowed[finite], differs[finite])
        others = [_floats(a[name])[finite] for name in a.column_names if a[name].type in NUMERIC]
        yield from _numeric(n, others)
        # Two counts that trade places are as likely to be two separate mistakes.
        varied = len(np.unique(n.a[n.differs])) >= (3 if n.whole else 2)
        if varied and np.all(np.abs(np.sort(n.a) - np.sort(n.b)) <= n.allowed[np.argsort(n.a)]):
            yield _reordered(names)


def _floats(column: pa.ChunkedArray) -> Floats:
    return to_numpy(column.cast(pa.float64(), safe=False))


def _unequal(left: pa.ChunkedArray, right: pa.ChunkedArray) -> list[tuple[Any, Any]]:
    pairs = zip(left.to_pylist(), right.to_pylist(), strict=True)
    return [(x, y) for x, y in pairs if x != y and cell_text(x) != cell_text(y)]


def _numeric(n: Numbers, other_columns: list[Floats]) -> Iterator[Cause | None]:
    yield arithmetic.flipped_sign(n)
    yield arithmetic.other_class(n)
    hints: list[Callable[[Numbers], Cause | None]] = [
        arithmetic.logit,
        arithmetic.variance,
        arithmetic.ddof,
        lambda n: precision.half_up(n, other_columns),
        precision.lost_digits,
        precision.single_precision,
    ]
    for hint in hints:
        yield hint(n) or hint(n.swapped())
    yield precision.last_digits(n)
    yield arithmetic.constant_factor(n)
    yield arithmetic.constant_offset(n)


def _missing_values(pairs: list[tuple[Any, Any]], names: Names) -> Cause | None:
    left, right = (
        {EMPTY_LOOKING.get(cell_text(cell), "") for cell in side} for side in zip(*pairs, strict=True)
    )
    if "" in left | right:
        return None
    first, second = (" or ".join(sorted(side)) for side in (left, right))
    evidence = f"wherever they differ, {names[0]} has {first} and {names[1]} has {second}"
    return Cause(
        "missing value", evidence, "choose one way to write a missing value; in Ruby, nil.to_f is 0.0"
    )


def _other_column(rule: Column, column: str, a: pa.Table, b: pa.Table, names: Names) -> Cause | None:
    schema = Schema(columns={"value": Column(rule.type, abs=rule.abs, rel=rule.rel)})

    def holds(ours: str, theirs: str) -> bool:
        sides = (pa.Table.from_arrays([values], names=["value"]) for values in (a[theirs], b[ours]))
        return compare(schema, *sides).equal

    # A lone count, or a column of zeros, equals some other too easily: those must have traded places.
    values = b[column].unique()
    telling = len(values) > 1 or (isinstance(value := values[0].as_py(), float) and value % 1 > 0)
    for other in a.column_names:
        if other != column and holds(column, other) and (telling or holds(other, column)):
            evidence = f"{column} in {names[1]} holds the values of {other} in {names[0]}"
            return Cause("other column", evidence, "check the order of the columns against the header")
    return None


def _reordered(names: Names) -> Cause:
    evidence = f"{names[1]} has the same values as {names[0]}, attached to the wrong keys"
    return Cause(
        "wrong keys", evidence, "look for a sort, a shuffle or a join that moves the values but not the keys"
    )


def _textual(
    column: str, pairs: list[tuple[Any, Any]], names: Names, *, few_levels: bool
) -> Iterator[Cause | None]:
    if not all(isinstance(x, str) and isinstance(y, str) for x, y in pairs):
        return
    left, right = zip(*pairs, strict=True)
    if not few_levels and sorted(left) == sorted(right):
        yield _reordered(names)
    try:
        x, y = np.array(left, float), np.array(right, float)
    except ValueError:
        pass
    else:
        if np.array_equal(x, y):
            evidence = f'the numbers are equal but their text is not, as in "{left[0]}" and "{right[0]}"'
            yield Cause("spelling", evidence, "read identifiers as text, or declare the column a number")
        elif np.all(np.isfinite(x) & np.isfinite(y) & (x != y)):
            yield from _numeric(Numbers(column, *names, x, y, np.zeros_like(x), x != y), [])
    for (full, cut), (full_name, cut_name) in ((left, right), names), ((right, left), names[::-1]):
        if all(short and long.startswith(short) for long, short in zip(full, cut, strict=True)):
            evidence = f"every differing text in {cut_name} is that in {full_name}, truncated"
            yield Cause(
                "truncated", evidence, "look for a fixed-width type or format, or a trim on one side only"
            )
