"""The declared rules, which each table must meet by itself."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import ARROW_TYPES, Mask, nulls, stored, type_name, whole
from polyglot_parity.compare.keys import repeated_rows
from polyglot_parity.compare.text import key_text
from polyglot_parity.model.schema import Schema
from polyglot_parity.wording import count


def violations(schema: Schema, table: pa.Table) -> list[str]:
    types = schema.types
    present = dict(zip(table.column_names, table.columns, strict=True))
    found = [f"column {name} is missing" for name in types if name not in present]
    sound = {}
    for name, values in present.items():
        if name not in types:
            found.append(f"column {name} is not declared")
        elif values.type != ARROW_TYPES[types[name]]:
            found.append(f"{name} is {type_name(values.type)}, but is declared {types[name]}")
        else:
            sound[name] = whole(values)
    if not table.num_rows and not schema.allow_empty:
        found.append("there are no rows; declare allow_empty = true if that is intended")

    key = [sound[name] for name in schema.key] if schema.key.keys() <= sound.keys() else []

    def place(row: int) -> str:
        names = schema.key if key else ["row"]
        return ", ".join(map("=".join, zip(names, key_text(key, row), strict=True)))

    for name, faulty, noun, fix in _faulty_cells(schema, sound):
        if cells := int(np.count_nonzero(faulty)):
            found.append(f"{name} has {count(cells, noun)} (first at {place(int(faulty.argmax()))}); {fix}")
    if key and len(repeats := repeated_rows(key)):
        found.append(f"there is a duplicate key in {count(len(repeats), 'row')} (first {place(repeats[0])})")
    return found


def _faulty_cells(schema: Schema, sound: dict[str, pa.Array]) -> Iterator[tuple[str, Mask, str, str]]:
    for name, column in (schema.key | schema.columns).items():
        if name not in sound:
            continue
        values = sound[name]
        if values.null_count and not column.nullable:
            yield name, nulls(values), "null", "declare nullable = true if that is intended"
        if column.type == "float" and column.finite:
            faulty = _present(values, ~np.isfinite(stored(values)))
            yield name, faulty, "non-finite value", "declare finite = false if that is intended"
        if column.error and column.error in sound:
            errors = sound[column.error]
            faulty = _present(errors, ~((stored(errors) >= 0) & (stored(errors) < np.inf)))
            yield column.error, faulty, "negative or non-finite value", "an error bar must be 0 or more"
            if errors.null_count:
                yield (
                    column.error,
                    _present(values, nulls(errors)),
                    "null",
                    f"every {name} needs its error bar",
                )


def _present(values: pa.Array, mask: Mask) -> Mask:
    return mask & ~nulls(values) if values.null_count else mask
