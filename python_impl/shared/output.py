"""Tables to CSV files."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Table = Mapping[str, Iterable[Any]]  # by column
Tables = dict[str, Table]


def from_rows(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def number_text(value: float) -> str:
    """For a column of mixed types: the shortest text that reads back exactly, alike in both languages."""
    return str(int(value)) if value == int(value) else repr(float(value))


def write_table(path: Path, table: Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table)
        writer.writerows(zip(*map(cells, table.values()), strict=True))


def cells(column: Iterable[Any]) -> list[Any]:
    """NaN is how arrays hold a null, and a null is written as an empty cell."""
    values = column if isinstance(column, list) else np.asarray(column).tolist()
    return [None if isinstance(value, float) and math.isnan(value) else value for value in values]
