"""Tells a real shift from chance, where runs do not repeat exactly."""

import math
from collections.abc import Sequence
from itertools import compress

import numpy as np

from polyglot_parity.arrays import Floats, from_numpy
from polyglot_parity.leakage.watch import Sight
from polyglot_parity.model.schema import Column

PERMUTATIONS = 20_000
MOST_ROWS = 200  # of each table, evenly spaced

Cell = tuple[str, str, tuple[object, ...], str | None]  # table, column, key, and the text of a non-number


def shift(before: Sequence[Sight], after: Sequence[Sight]) -> tuple[float, str]:
    """The p-value of the largest shift in any cell between pairs of runs, and that cell's table."""
    places, values, rounding = _varying([*before, *after])
    gaps = values[len(before) :] - values[: len(before)]
    gaps[np.abs(gaps) <= rounding] = 0
    if not gaps.any():
        return 1.0, ""
    scores = gaps / np.linalg.norm(gaps, axis=0).clip(min=np.finfo(float).tiny)
    shifts = np.abs(scores.sum(axis=0))
    # If the probe changes nothing, the two runs of a pair could as well have been the other way round.
    swaps = np.random.default_rng(0).choice([-1.0, 1.0], (20, PERMUTATIONS // 20, len(before)))
    largest = np.concatenate([np.abs(part @ scores).max(axis=1) for part in swaps])
    as_large = np.count_nonzero(largest >= shifts.max() - 1e-9)
    # The earliest stage that shifts about as much, since later ones only follow it.
    return (as_large + 1) / (PERMUTATIONS + 1), places[np.argmax(shifts >= 0.95 * shifts.max())][0]


def drift(runs: Sequence[Sight]) -> tuple[float, str]:
    """The p-value of each run being so like the one before, and the first table that varies."""
    places, values, _ = _varying(runs)
    if not places:
        return 1.0, ""
    scores = values / values.std(axis=0)
    distances = ((scores[:, None] - scores) ** 2).sum(axis=2)
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(len(runs)), (PERMUTATIONS, 1)), axis=1)
    paths = distances[orders[:, :-1], orders[:, 1:]].sum(axis=1)
    as_short = np.count_nonzero(paths <= distances.diagonal(1).sum() * (1 + 1e-9))
    return (as_short + 1) / (PERMUTATIONS + 1), places[0][0]


def _varying(runs: Sequence[Sight]) -> tuple[list[Cell], Floats, Floats]:
    """The cells that move by more than rounding, their values in each run, and that rounding."""
    found = [_cells(run) for run in runs]
    places = list(dict.fromkeys(place for run in found for place in run))
    values = np.array([[run.get(place, 0.0) for place in places] for run in found])
    rules = [runs[0].schemas[table].columns.get(column, Column()) for table, column, _, _ in places]
    allowed = [
        rule.abs + rule.rel * size for rule, size in zip(rules, np.abs(values).max(axis=0), strict=True)
    ]
    rounding = np.where([place[3] is None for place in places], allowed, 0)
    moves = np.ptp(values, axis=0) > rounding
    return list(compress(places, moves)), values[:, moves], rounding[moves]


def _cells(run: Sight) -> dict[Cell, float]:
    found: dict[Cell, float] = {}
    for name, table in run.tables.items():
        key = run.schemas[name].key
        sample = np.arange(0, table.num_rows, math.ceil(table.num_rows / MOST_ROWS) or 1)
        found[name, "", (), "rows"] = table.num_rows
        for number, row in enumerate(table.take(from_numpy(sample)).to_pylist()):
            at = tuple(row.get(column) for column in key) or (number,)
            for column, value in row.items():
                if column not in key and isinstance(value, int | float) and math.isfinite(value):
                    found[name, column, at, None] = value
                else:
                    found[name, column, at, repr(value)] = 1.0
    return found
