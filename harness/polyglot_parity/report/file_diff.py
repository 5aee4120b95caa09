"""What `diff` prints."""

from collections.abc import Iterator, Sequence

from polyglot_parity.model.diff import ColumnDiff, FileDiff, Keys
from polyglot_parity.model.schema import Column
from polyglot_parity.text import grid, printable
from polyglot_parity.wording import count, listed

CELL_WIDTH = 48
COLUMNS_IN_DETAIL = 10


def describe(found: FileDiff, left: str, right: str, key: Sequence[str], tolerance: Column) -> Iterator[str]:
    table = found.table
    pairing = f"by {listed(key)}" if key else "by position"
    lines = [
        f"{'EQUAL' if found.equal else 'DIFFERENT'}  {left} and {right}",
        f"  {count(table.paired, 'row')} paired {pairing}, {count(len(table.columns), 'column')} compared "
        f"(floats: {tolerance.allowance})",
    ]
    reshaped = [
        f"  {count(len(names), 'column')} only in {file}: {listed(names)}"
        for names, file in ((table.missing_columns, left), (table.extra_columns, right))
        if names
    ]
    noun = "key" if key else "row"
    reshaped += _keys(table.missing, noun, f"only in {left}")
    reshaped += _keys(table.extra, noun, f"only in {right}")
    reshaped += _keys(table.duplicated, noun, "repeated, and so not paired")
    blocks = [reshaped]
    if table.differing:
        counts = [
            [column.name, found.types[column.name], f"{column.differing:,}", _gap(column.largest_gap)]
            for column in table.columns
        ]
        blocks.append(["  " + line for line in grid(["column", "type", "differing", "largest gap"], counts)])
    shown = [column for column in table.differing if column.worst]
    blocks += [
        _worst(column, [*(key or ["row"]), left, right, "gap"]) for column in shown[:COLUMNS_IN_DETAIL]
    ]
    if hidden := shown[COLUMNS_IN_DETAIL:]:
        blocks.append([f"  --json holds the worst rows of {count(len(hidden), 'more column')}"])
    blocks.append([f"  Note: {note}" for note in found.notes])
    for block in filter(None, blocks):
        lines += ["", *block]
    return map(printable, lines)


def _keys(keys: Keys, noun: str, fault: str) -> list[str]:
    sample = [_clip(key[0] if len(key) == 1 else f"({', '.join(key)})") for key in keys.sample]
    examples = f": {', '.join(sample)}{', ...' if keys.count > len(sample) else ''}" if sample else ""
    return [f"  {count(keys.count, noun)} {fault}{examples}"] if keys.count else []


def _worst(column: ColumnDiff, header: Sequence[str]) -> list[str]:
    rows = []
    for cell in column.worst:
        alike = next(
            (i for i, pair in enumerate(zip(cell.left, cell.right, strict=False)) if pair[0] != pair[1]),
            min(len(cell.left), len(cell.right)),
        )
        skip = 0 if alike < CELL_WIDTH - 10 else alike - 10  # so that the difference is in view
        rows.append([*map(_clip, cell.key), _clip(cell.left, skip), _clip(cell.right, skip), _gap(cell.gap)])
    title = f"  {column.name}: worst {len(rows)} of {column.differing:,}"
    return [title, *("    " + line for line in grid(header, rows))]


def _clip(text: str, skip: int = 0) -> str:
    return "..." * bool(skip) + text[skip : skip + CELL_WIDTH] + "..." * (len(text) > skip + CELL_WIDTH)


def _gap(gap: float | None) -> str:
    return "" if gap is None else f"{gap:.3g}"
