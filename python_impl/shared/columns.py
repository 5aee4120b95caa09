"""The kinds of column, and what each makes of the text in a cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .sheet import fold_case

NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
LONGEST_NUMBER = 40


class Invalid(NamedTuple):
    code: str
    reason: str


def to_number(text: str) -> float | None:
    return float(text) if len(text) <= LONGEST_NUMBER and NUMBER.fullmatch(text) else None


@dataclass(frozen=True, kw_only=True)
class Column:
    nullable: bool = False  # a cell may be empty
    optional: bool = False  # the whole column may be left out

    def parse(self, text: str) -> float | str | Invalid:
        """The value of a cell that is trimmed and not empty."""
        return text


class Identifier(Column):
    """Text, kept as written, that no two rows share."""


@dataclass(frozen=True)
class Number(Column):
    low: float
    high: float

    def parse(self, text: str) -> float | Invalid:
        value = to_number(text)
        if value is None:
            return Invalid("not_a_number", "is not a plain decimal number such as 7.5")
        if self.low <= value <= self.high:
            return value
        return Invalid("out_of_range", f"is not between {self.low:g} and {self.high:g}")


@dataclass(frozen=True)
class Code(Number):
    """A whole number that stands for something, such as a label."""

    fault: str = "unknown_category"

    def parse(self, text: str) -> float | Invalid:
        value = super().parse(text)
        if isinstance(value, float) and value.is_integer():
            return value
        return Invalid(self.fault, f"is not a whole number from {self.low:g} to {self.high:g}")


@dataclass(frozen=True)
class Choice(Column):
    """One of a fixed list of words."""

    levels: Sequence[str]
    fault: str = "unknown_category"

    def parse(self, text: str) -> str | Invalid:
        folded = fold_case(text)
        for level in self.levels:
            if fold_case(level) == folded:
                return level
        return Invalid(self.fault, f"is not one of {', '.join(self.levels)}")


class Category(Column):
    """A word whose levels are learnt from the training rows."""

    def parse(self, text: str) -> str:
        return fold_case(text)
