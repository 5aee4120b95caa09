"""What a suite declares about its tables."""

from typing import Literal

from msgspec import Struct, structs

ColumnType = Literal["float", "int", "string", "bool"]


class Column(Struct, frozen=True, omit_defaults=True):
    type: ColumnType = "float"
    abs: float = 0.0
    rel: float = 0.0
    error: str | None = None  # the column in which each side reports its own error
    cap: float | None = None  # the most that reported errors can allow; set whenever `error` is
    nullable: bool = False
    finite: bool = True
    thresholds: tuple[float, ...] = ()  # values at which a later stage makes a decision
    why: str = ""

    @property
    def allowance(self) -> str:
        """The tolerance in words."""
        parts = [f"{name} {value:g}" for name, value in (("abs", self.abs), ("rel", self.rel)) if value]
        if self.error:
            parts.append(f"both sides' {self.error}, at most {self.cap:g}")
        return " + ".join(parts) or "exact"


class Schema(Struct, frozen=True, omit_defaults=True):
    """One table: how its rows pair, and how far each column may move."""

    key: dict[str, Column] = {}
    columns: dict[str, Column] = {}
    allow_empty: bool = False

    @property
    def error_columns(self) -> list[str]:
        """Stored, never compared."""
        return list(dict.fromkeys(column.error for column in self.columns.values() if column.error))

    @property
    def types(self) -> dict[str, ColumnType]:
        """Every column that the table must have, in the order in which it is stored."""
        declared = {name: column.type for name, column in (self.key | self.columns).items()}
        return declared | dict.fromkeys(self.error_columns, "float")

    def without_tolerance(self) -> "Schema":
        exact = {
            name: structs.replace(c, abs=0.0, rel=0.0, cap=c.cap and 0.0) for name, c in self.columns.items()
        }
        return structs.replace(self, columns=exact)
