"""How a pipeline turns its input down."""

from collections.abc import Sequence
from typing import NamedTuple


class Fault(NamedTuple):
    code: str
    line: int | None
    column: str | None
    message: str


class Refusal(Exception):
    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(faults[0].message)
        self.faults = faults

    @classmethod
    def of(cls, code: str, message: str, columns: Sequence[str | None] = (None,)) -> "Refusal":
        """For a fault that belongs to no one line."""
        return cls([Fault(code, None, column, message) for column in columns])

    def within(self, place: str) -> "Refusal":
        return Refusal([fault._replace(message=f"{place}: {fault.message}") for fault in self.faults])
