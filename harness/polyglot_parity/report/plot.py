"""The geometry of the page's plots: each value's distance from the golden, over the band that is allowed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from polyglot_parity.model.report import Series

LEFT, RIGHT, MIDDLE, REACH, INSET = 58, 296, 66, 52, 12  # in a view box of 300 by 160


class Point(NamedTuple):
    x: float
    y: float
    outside: bool
    golden: float
    value: float


class Panel(NamedTuple):
    series: Series
    band: str  # the corners of a polygon
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def panels(columns: Sequence[Series]) -> list[Panel]:
    """One for each implementation's column, all on the same axes."""
    samples = [sorted(zip(s.golden, s.value, s.allowed, strict=True)) for s in columns]
    every = [cell for sample in samples for cell in sample]
    if not every:
        return []
    low, high = min(every)[0], max(every)[0]
    span = high / 2 - low / 2  # halved, so that it cannot overflow
    reach = max(max(abs(value - golden), allowed) for golden, value, allowed in every)

    def x(golden: float) -> float:
        share = (golden / 2 - low / 2) / span if span else 0.5
        return round(LEFT + INSET + share * (RIGHT - LEFT - 2 * INSET), 1)

    def y(gap: float) -> float:
        return round(MIDDLE - (gap / reach * REACH if reach else 0), 1)

    digits = next((d for d in range(3, 17) if f"{low:.{d}g}" != f"{high:.{d}g}"), 6)
    x_ticks = [(x(end), f"{end:.{digits}g}") for end in ([low, high] if span else [low])]
    y_ticks = [(y(gap), f"{gap:+.2g}" if gap else "0") for gap in ([-reach, 0, reach] if reach else [0.0])]
    drawn = []
    for series, sample in zip(columns, samples, strict=True):
        edge = [(x(golden), allowed) for golden, _, allowed in sample]
        edge = [(LEFT, edge[0][1]), *edge, (RIGHT, edge[-1][1])] if edge else []
        corners = edge + [(across, -allowed) for across, allowed in reversed(edge)]
        band = " ".join(f"{across:g},{y(gap):g}" for across, gap in corners)
        points = [Point(x(a), y(b - a), abs(b - a) > allowed, a, b) for a, b, allowed in sample]
        drawn.append(Panel(series, band, points, x_ticks, y_ticks))
    return drawn


def used(series: Series) -> float:
    return math.inf if series.tolerance_used is None else series.tolerance_used


def used_text(series: Series) -> str:
    share = used(series)
    if share > 1e6:
        return "far beyond"
    if share > 1:
        return "just over" if share < 1.1 else f"{share:,.{1 if share < 10 else 0}f} times"
    return "under 0.1%" if 0 < share < 0.001 else f"{share * 100:.3g}%"
