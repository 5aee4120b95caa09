"""`summary.txt`: a golden as text, so that a pull request shows the numbers and the reason."""

import pyarrow as pa
import pyarrow.compute as pc

from polyglot_parity.compare import cell_text
from polyglot_parity.golden.content import Golden
from polyglot_parity.golden.record import RECORD, SEAL_LINE, SUMMARY, parse_file_name, pretty_json, seal
from polyglot_parity.text import grid, printable
from polyglot_parity.wording import count

SUMMARY_ROWS = 50


def text_files(golden: Golden) -> dict[str, bytes]:
    record = pretty_json(golden.record)
    body = "\n".join(
        ["Written by `polyglot-parity update`. Do not edit.", *describe(golden, SUMMARY_ROWS), "", ""]
    )
    return {RECORD: record, SUMMARY: f"{body}{SEAL_LINE}{seal(record, body)}\n".encode()}


def describe(golden: Golden, most_rows: int) -> list[str]:
    record = golden.record
    lines = [f"From: {record.source}", f"Reason: {record.reason}"]
    lines += [f"Known difference in {name}: {why}" for name, why in record.known.items()]
    lines = [printable(line).rstrip() for line in lines]
    for path, table in golden.tables.items():
        name, known = parse_file_name(path)
        title = f"{name}, as {known} gives it" if known else name
        lines += ["", f"{title}: {count(table.num_rows, 'row')}, digest {record.files[path].values[:12]}"]
        if name in record.schemas and not known:
            columns = record.schemas[name].columns.items()
            lines += [
                printable(f"  {n} may move by {c.allowance}") for n, c in columns if c.allowance != "exact"
            ]
        lines += table_lines(table, most_rows)
    return lines


def table_lines(table: pa.Table, most_rows: int) -> list[str]:
    shown = [
        [cell_text(value) for value in column.to_pylist()] for column in table.slice(0, most_rows).columns
    ]
    lines = grid(table.column_names, list(zip(*shown, strict=True)))
    if table.num_rows > most_rows:
        lines.append(f"and {count(table.num_rows - most_rows, 'more row')}")
        for name, column in zip(table.column_names, table.columns, strict=True):
            if column.type in (pa.float64(), pa.int64()):
                low, high = map(cell_text, pc.min_max(column).as_py().values())
                lines.append(printable(f"{name} runs from {low} to {high}"))
    return [f"  {line}".rstrip() for line in lines]
