"""Proposes one table's key, types and tolerances from what each implementation wrote."""

import contextlib
import itertools
import json
import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.arrays import ARROW_TYPES, to_numpy, type_name
from polyglot_parity.compare import align, compare, violations
from polyglot_parity.model.schema import Column, ColumnType, Schema
from polyglot_parity.wording import listed

SPELLINGS: dict[ColumnType, str] = {
    "bool": r"true|false",
    "int": r"-?(0|[1-9][0-9]{0,17})",
    "float": r"[-+]?((0|[1-9][0-9]{0,17})(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?(nan|inf|infinity)",
}
ROUNDING = 1e-9  # gaps below this are the order of a sum
SOLVER = 1e-5  # gaps below this may be a solver's stopping rule; larger ones are never proposed as tolerable
KEY_CANDIDATES = 6


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def propose_table(written: dict[str, pa.Table]) -> tuple[list[str], list[str]]:
    """The table's lines of TOML, and warnings."""
    first = next(iter(written.values()))
    names = [name for name in first.column_names if all(name in t.column_names for t in written.values())]
    lone = {name: None for table in written.values() for name in table.column_names if name not in names}
    warnings = [f"not every implementation writes {listed(lone)}"] if lone else []
    types = {name: _type([table[name] for table in written.values()]) for name in names}
    tables = [
        pa.Table.from_arrays([_cast(table[name], types[name]) for name in names], names=names)
        for table in written.values()
    ]
    key = _key(tables, types)
    schema = Schema(key, {name: Column(types[name]) for name in names if name not in key})
    diffs = [compare(schema, *pair) for pair in itertools.combinations(tables, 2)]
    if not all(diff.same_rows for diff in diffs):
        warnings.append("the implementations do not write the same rows")
    if not all(table.num_rows for table in tables):
        warnings.append("it is empty, which fails unless you add allow_empty = true")

    entries = ", ".join(f'{toml_key(name)} = "{types[name]}"' for name in key)
    lines = [f"key = {{ {entries} }}" if key else "# No column identifies a row, so rows pair by position."]
    for name in schema.columns:
        settings, remark = [f'type = "{types[name]}"'], ""
        if types[name] == "float":
            settings, remark = _tolerance(schema, name, tables)
        elif any(column.name == name for diff in diffs for column in diff.differing):
            remark = "DIFFERS between the implementations, and this type is always exact"
        if remark.startswith("DIFFERS"):
            warnings.append(f"{name} {remark}")
        if any(table[name].null_count for table in tables):
            settings.append("nullable = true")
            warnings.append(f"{name} has nulls; remove `nullable` if it should not")
        if types[name] == "float" and any(pc.all(pc.is_finite(t[name])).as_py() is False for t in tables):
            warnings.append(f"{name} has NaN or infinite values, which fail unless you add finite = false")
        value = (
            f'"{types[name]}"' if settings == [f'type = "{types[name]}"'] else f"{{ {', '.join(settings)} }}"
        )
        lines.append(f"columns.{toml_key(name)} = {value}" + (f"  # {remark}" if remark else ""))
    return lines, warnings


def _type(columns: list[pa.ChunkedArray]) -> ColumnType:
    """The narrowest type that holds every side's values. "007" stays text."""

    def fits(column: pa.ChunkedArray, kind: ColumnType) -> bool:
        if column.type != pa.string():
            return type_name(column.type) == kind or (kind, column.type) == ("float", pa.int64())
        return bool(pc.all(pc.match_substring_regex(column, f"(?i)^({SPELLINGS[kind]})$")).as_py())

    filled = [column for column in columns if column.null_count < len(column)]
    return next((kind for kind in SPELLINGS if filled and all(fits(c, kind) for c in filled)), "string")


def _cast(column: pa.ChunkedArray, kind: ColumnType) -> pa.ChunkedArray:
    with contextlib.suppress(pa.ArrowException):  # a type that no suite can declare: `update` will name it
        return column.cast(ARROW_TYPES[kind])
    return column


def _key(tables: list[pa.Table], types: dict[str, ColumnType]) -> dict[str, Column]:
    """The first text or whole column, or pair of them, that is unique and the same on every side."""
    # A whole number is a count, unless it comes early in a table of several rows.
    early = list(types)[:2] if tables[0].num_rows > 1 else []
    names = [n for n in types if types[n] == "string" or (types[n] == "int" and n in early)]
    names = names[:KEY_CANDIDATES] if len(types) > 1 else []
    fallback: dict[str, Column] = {}
    for chosen in (*itertools.combinations(names, 1), *itertools.combinations(names, 2)):
        schema = Schema({name: Column(types[name]) for name in chosen})
        keys = [table.select(chosen) for table in tables]
        if not any(violations(schema, table) for table in keys):
            if all(compare(schema, keys[0], other).equal for other in keys[1:]):
                return schema.key
            fallback = fallback or (schema.key if types[chosen[0]] == "string" else {})
    return fallback


def _tolerance(schema: Schema, name: str, tables: list[pa.Table]) -> tuple[list[str], str]:
    gap = relative = scale = 0.0
    for pair in itertools.combinations(tables, 2):
        a, b = (to_numpy(side[name]) for side in align(schema, *pair))
        if not np.array_equal(np.isfinite(a), np.isfinite(b)):
            return ["rel = 1e-12"], "DIFFERS: one side has a number where another has null, NaN or infinity"
        a, b = a[np.isfinite(a)], b[np.isfinite(b)]
        size = np.maximum(np.abs(a), np.abs(b))
        gap, scale = max(gap, np.abs(a - b).max(initial=0)), max(scale, size.max(initial=0))
        relative = max(relative, (np.abs(a - b)[size > 0] / size[size > 0]).max(initial=0))
    if relative <= ROUNDING:
        seen = (
            f"agreed to {relative:.1e}"
            if relative
            else "identical"
            if len(tables) > 1
            else "from one implementation"
        )
        return [f"rel = {max(1e-12, _with_room(relative)):g}"], f"{seen}; this leaves room for rounding"
    if gap <= SOLVER * scale:
        return [
            f"abs = {_with_room(gap):g}"
        ], f'apart by up to {gap:.1e}: find out why, and say so in why = "..."'
    return ["rel = 1e-12"], f"DIFFERS by up to {gap:.3g}, too much for rounding: `update` shows the rows"


def _with_room(gap: float) -> float:
    """The power of ten that is 3 to 30 times the gap."""
    return 10.0 ** math.ceil(math.log10(3 * gap)) if gap else 0.0
