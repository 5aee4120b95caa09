"""Reads a time column, however its dates are spelt, and continues it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any

from polyglot_parity.errors import UsageError
from polyglot_parity.leakage.dataset import NUMBER

DAYS = [
    *(
        mark.join(order)
        for mark in "-/."
        for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
    ),
    *(mark.join(order) for mark in "-/." for order in (("%d", "%m", "%y"), ("%m", "%d", "%y"))),
    *(day.replace("%b", month) for month in ("%b", "%B") for day in ("%d %b %Y", "%b %d, %Y", "%b %d %Y")),
    *("%d-%b-%Y", "%d-%b-%y"),
]
CLOCKS = ["", " %H:%M", " %H:%M:%S", "T%H:%M", "T%H:%M:%S", "T%H:%M:%SZ", " %I:%M %p", " %I:%M:%S %p"]
FORMATS = [*(day + clock for day in DAYS for clock in CLOCKS), "%b %Y", "%B %Y", "%m/%Y", "%Y-%m", "%Y%m%d"]
PERIOD = re.compile(r"(?:(\d{4})\D+|\D*)(\d{1,9})(?:\D+(\d{4})|\D*)")  # 2024-Q1, Q1 2024, T2, week 10
LAST_YEAR = 9000


@dataclass(frozen=True)
class Times:
    order: dict[str, Any]  # each text, as something that sorts in time
    spell: Callable[[Any], str] | None = None
    short_year: bool = False

    def following(self, size: int) -> list[str] | None:
        """Distinct times after all the known ones, where there is a way to write them."""
        known = sorted(set(self.order.values()))
        if not self.spell or len(known) < 2:
            return None
        last, step = known[-1], min(b - a for a, b in pairwise(known))
        if not isinstance(last, datetime):
            return [self.spell(last + step * number) for number in range(1, size + 1)]
        # A year of two digits would come round again.
        room = (2068 if self.short_year else LAST_YEAR) - last.year
        if step.total_seconds() * size > room * 2.8e7:
            return None
        if len({(moment.day, moment.time()) for moment in known}) == 1 and last.day <= 28:
            months = (divmod(12 * last.year + last.month + number, 12) for number in range(size))
            return [self.spell(last.replace(year=year, month=month + 1)) for year, month in months]
        return [self.spell(last + step * number) for number in range(1, size + 1)]


def read_times(texts: set[str]) -> Times:
    readings = list(_readings(sorted(texts)))
    if not readings:
        sample = '", "'.join(text[:40] for text in dict.fromkeys([min(texts), max(texts)]))
        raise UsageError(f'its values, such as "{sample}", are not all numbers or dates of one form')
    first = readings[0]
    ranking = sorted(first.order, key=first.order.__getitem__)
    for other in readings[1:]:
        if sorted(other.order, key=other.order.__getitem__) != ranking:
            text = next(text for text in ranking if first.order[text] != other.order[text])
            raise UsageError(f'"{text}" could have the day or the month first. Write dates as YYYY-MM-DD')
    return first if len(readings) == 1 else Times(first.order)


def _readings(texts: list[str]) -> Iterator[Times]:
    numeric = all(NUMBER.fullmatch(text) for text in texts)
    formats = [form for form in FORMATS if not numeric or (form == "%Y%m%d" and {*map(len, texts)} == {8})]
    dated = [times for form in formats if (times := _dates(texts, form))]
    # May is both a short and a full name.
    yield from {tuple(times.order.values()): times for times in dated}.values()
    if dated:
        return
    if numeric:
        yield Times({text: Decimal(text) for text in texts}, "{:f}".format)
    elif all(periods := [PERIOD.fullmatch(text) for text in texts]):
        if len({re.sub(r"\d+", "", text.casefold()) for text in texts}) == 1:
            yield Times({p[0]: (int(p[1] or p[3] or 0), int(p[2])) for p in periods if p})
    elif times := _dates(texts, None):
        yield times


def _dates(texts: list[str], form: str | None) -> Times | None:
    """With no form, any of ISO 8601, where a time without a zone counts as UTC."""
    try:
        if form:
            return Times(
                {text: datetime.strptime(text, form) for text in texts}, f"{{:{form}}}".format, "%y" in form
            )
        moments = {text: datetime.fromisoformat(text) for text in texts}
    except ValueError:
        return None
    if len({moment.tzinfo is None for moment in moments.values()}) > 1:
        moments = {text: moment.replace(tzinfo=moment.tzinfo or UTC) for text, moment in moments.items()}
    between = texts[0][10:11]
    return Times(moments, (lambda moment: moment.isoformat(between)) if between in ("T", " ") else None)
