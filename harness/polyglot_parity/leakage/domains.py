"""The values that a probe may put in a column."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.random import Generator

from polyglot_parity.arrays import Floats, Mask
from polyglot_parity.errors import UsageError
from polyglot_parity.leakage.dataset import GAPS, Cells, Dataset, cells, meaning, numbers, translated
from polyglot_parity.model.audit import Feature
from polyglot_parity.wording import listed

JITTER = 0.1  # of a standard deviation
MOST_DECIMALS = 35


class Numbers:
    unseen: Sequence[str] = ()

    def __init__(self, name: str, feature: Feature, train: Dataset, holdout: Dataset) -> None:
        assert feature.range
        low, high = feature.range
        seen = numbers(train[name])
        for rows, values in ((train, seen), (holdout, numbers(holdout[name]))):
            _require(rows, name, ~np.isnan(values) | _gaps(rows[name]), "not a number")
            _require(
                rows, name, ~((values < low) | (values > high)), f"outside the range {low:g} to {high:g}"
            )
        self.gap = _gap(name, feature, train, holdout, set())
        if not len(seen := seen[np.isfinite(seen)]):
            raise UsageError(f'{train.file}: "{name}" has no value in any training row')
        self._least, self._most, self._middle = float(seen.min()), float(seen.max()), float(np.median(seen))
        scale = float(np.abs(seen).max()) or 1.0  # or squares could overflow
        self._noise = JITTER * scale * float((seen / scale).std())
        reach = 10 * (self._most - self._least or 1)
        self._low = low if math.isfinite(low) else self._least - reach
        self._high = high if math.isfinite(high) else self._most + reach
        # No more decimals than the file has, so that a column of whole numbers stays one.
        texts = [text for text in {*train[name], *holdout[name]} if text.casefold() not in GAPS]
        self._decimals = min(MOST_DECIMALS, max(0, *(-int(Decimal(t).as_tuple().exponent) for t in texts)))
        self._whole = all(float(text).is_integer() for text in texts)

    @property
    def top(self) -> str:
        return str(self._texts(np.array([self._high]), self._low, self._high)[0])

    def scores(self, column: Cells) -> Floats:
        return np.nan_to_num(numbers(column), nan=self._middle)

    def near(self, column: Cells, rng: Generator) -> Cells:
        return np.where(_gaps(column), column, self.between(column, column, np.zeros(len(column)), rng))

    def between(self, a: Cells, b: Cells, share: Floats, rng: Generator) -> Cells:
        """Inside what training has seen: a fixed row at an end of the range would hide a leaked extreme."""
        values = (1 - share) * self.scores(a) + share * self.scores(b) + rng.normal(0, self._noise, len(a))
        return self._texts(values, self._least, self._most)

    def extreme(self, high: bool, size: int, rng: Generator) -> Cells:
        inward = (self._high / 10 - self._low / 10) * rng.random(size) * (np.arange(size) % 10 > 0)
        return self._texts(self._high - inward if high else self._low + inward, self._low, self._high)

    def _texts(self, values: Floats, low: float, high: float) -> Cells:
        decimals = 0 if self._whole else self._decimals
        step = 10.0**-decimals
        low, high = (
            end if round(end, decimals) == end else end + by for end, by in ((low, step), (high, -step))
        )
        distinct, places = np.unique(
            values.clip(low, high).round(decimals).clip(low, high), return_inverse=True
        )
        return cells([f"{round(value, decimals):z.{self._decimals}f}" for value in distinct.tolist()])[places]


class Categories:
    def __init__(self, name: str, feature: Feature, train: Dataset, holdout: Dataset) -> None:
        listing = feature.categories if isinstance(feature.categories, tuple) else ()
        declared = {meaning(str(level)): str(level) for level in listing}
        self.gap = _gap(name, feature, train, holdout, set(declared))
        self._gaps = {"", self.gap}
        if declared:
            for rows in (train, holdout):
                fits = translated(rows[name], lambda text: meaning(text) in declared or text in self._gaps)
                _require(rows, name, fits.astype(bool), f"not one of {listed(declared.values())}")
        counts = Counter(text for text in train[name] if text not in self._gaps)
        if not counts:
            raise UsageError(f'{train.file}: "{name}" has no value in any training row')
        self._seen = sorted(counts, key=counts.__getitem__)  # the rarest first
        known = {meaning(text) for text in counts}
        others = declared.values() if declared else _new_levels(sorted(counts))
        self._others = [text for text in others if meaning(text) not in known]
        # The fixed rows take only the last, so that the others change a vocabulary when they arrive.
        self.unseen: Sequence[str] = [] if declared else self._others[-1:]

    def scores(self, column: Cells) -> Floats:
        places = {text: place for place, text in enumerate(self._seen)}
        return translated(column, lambda text: places.get(text, -1)).astype(float)

    def near(self, column: Cells, rng: Generator) -> Cells:
        return column

    def between(self, a: Cells, b: Cells, share: Floats, rng: Generator) -> Cells:
        chosen = np.where(rng.random(len(a)) < share, b, a)
        return translated(chosen, lambda text: self._seen[-1] if text in self._gaps else text)

    def extreme(self, high: bool, size: int, rng: Generator) -> Cells:
        """Mostly the commonest level if `high`; otherwise the rarest, and those that training lacks."""
        usual, rest = (self._seen[-1], self._seen) if high else (self._seen[0], self._others or self._seen)
        return np.where(rng.random(size) < 0.8, cells([usual]), rng.choice(cells(rest), size))


Domain = Numbers | Categories


def domain_of(name: str, feature: Feature, train: Dataset, holdout: Dataset) -> Domain:
    return (Numbers if feature.range else Categories)(name, feature, train, holdout)


def in_order(column: Cells) -> Cells:
    """Sorted as numbers, with any other text after them."""
    by_text = np.sort(column)
    return by_text[np.argsort(numbers(by_text), kind="stable")]


def _new_levels(levels: list[str]) -> list[str]:
    """Levels that sort before, between and after the known ones."""
    if all(text.isascii() and text.isdigit() for text in levels):
        codes = sorted(map(int, levels))
        return [str(code) for code in (max(0, codes[0] - 1), codes[0] + 1, codes[-1] + 1, codes[-1] + 2)]
    return [f"0{levels[0]}", f"{levels[0]}0", f"{levels[-1]}y", f"{levels[-1]}z"]


def _gaps(column: Cells, spellings: set[str] = GAPS) -> Mask:
    return translated(column, lambda text: text.casefold() in spellings).astype(bool)


def _gap(name: str, feature: Feature, train: Dataset, holdout: Dataset, levels: set[str]) -> str | None:
    """How the file spells a missing value, if the feature may have any."""
    gaps = GAPS - levels
    if feature.categories == "open":  # any word may be a level
        gaps = {"", "na", "nan", "null"} if feature.nullable else {""}
    spellings: Counter[str] = Counter()
    for rows in (train, holdout):
        missing = _gaps(rows[name], gaps)
        _require(rows, name, ~missing | feature.nullable, "a gap. If gaps are allowed, add nullable = true")
        spellings.update(rows[name][missing])
    return max(spellings, key=spellings.__getitem__, default="") if feature.nullable else None


def _require(rows: Dataset, name: str, fits: Mask, problem: str) -> None:
    if not fits.all():
        row = fits.argmin()
        raise UsageError(f'{rows.place(row)}: "{name}" is "{rows[name][row][:60]}", which is {problem}')
