"""What the comparator found between two tables, `left` and `right`."""

from msgspec import Struct


class CellDiff(Struct, frozen=True):
    """One differing cell. Values are text, so that JSON keeps NaN, null and 2**53 + 1 apart."""

    key: tuple[str, ...]  # where the table has no key, the row's number, from 1
    left_row: int  # from 0
    right_row: int
    left: str
    right: str
    gap: float | None  # |left - right|, where both are numbers and it is finite


class ColumnDiff(Struct, frozen=True):
    name: str
    differing: int = 0
    largest_gap: float | None = None  # among the differing cells
    tolerance_used: float | None = None  # the largest gap / allowance over all cells, where it was asked for
    worst: tuple[CellDiff, ...] = ()


class Keys(Struct, frozen=True):
    count: int = 0
    sample: tuple[tuple[str, ...], ...] = ()


class TableDiff(Struct, frozen=True):
    left_rows: int
    right_rows: int
    paired: int
    columns: tuple[ColumnDiff, ...] = ()  # every compared column, differing or not
    missing: Keys = Keys()  # only in left
    extra: Keys = Keys()  # only in right
    duplicated: Keys = Keys()  # repeated, so that their rows could not be paired
    missing_columns: tuple[str, ...] = ()
    extra_columns: tuple[str, ...] = ()
    retyped: dict[str, tuple[str, str]] = {}  # column: its type on each side

    @property
    def differing(self) -> list[ColumnDiff]:
        return [column for column in self.columns if column.differing]

    @property
    def same_rows(self) -> bool:
        return self.left_rows == self.paired == self.right_rows and not self.duplicated.count

    @property
    def equal(self) -> bool:
        reshaped = self.missing_columns or self.extra_columns or self.retyped
        return self.same_rows and not reshaped and not self.differing


class FileDiff(Struct, frozen=True):
    """What `diff` found between two files."""

    equal: bool
    table: TableDiff
    types: dict[str, str]  # what each shared column was compared as
    notes: tuple[str, ...] = ()
