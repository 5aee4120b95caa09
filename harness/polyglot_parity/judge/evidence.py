"""Shows a disagreement: the first stage that differs, its rows, the size of the gap and the likely cause."""

import math
from collections import Counter

import pyarrow as pa
from msgspec import Struct

from polyglot_parity.compare import align, cell_text
from polyglot_parity.hints import Cause, likely_cause, version_cause
from polyglot_parity.judge.outcomes import describe_outcome, fault_places, party
from polyglot_parity.model.diff import ColumnDiff, Keys, TableDiff
from polyglot_parity.model.outcome import Answered, Rejected, Result
from polyglot_parity.model.project import Suite
from polyglot_parity.model.report import Comparison, Grid
from polyglot_parity.model.schema import Column, Schema
from polyglot_parity.wording import count, listed

FIRST = "First difference: "
MOST_FAULTS = 8


class Evidence(Struct, frozen=True):
    place: str  # "table.column", "table", or "rejected"
    name: str  # the implementation that differs there
    grid: Grid
    facts: tuple[tuple[str, str], ...]
    kind: str  # equal for cases that fail in the same way


def evidence(
    suite: Suite,
    parties: dict[str, Result],
    differing: list[Comparison],
    recorded_versions: dict[str, dict[str, str]] | None = None,
) -> Evidence:
    """From comparisons that are not equal. Of those that differ at the earliest stage, the first leads."""
    stages = list(suite.tables)
    lead = min(differing, key=lambda c: stages.index(next(iter(c.differing))) if c.same_outcome else -1)
    left, right = parties[lead.left], parties[lead.right]
    upgraded = version_cause(lead.right, (recorded_versions or {}).get(lead.right, {}), right.versions)
    if not (isinstance(left, Answered) and isinstance(right, Answered)):
        codes = [result.codes if isinstance(result, Rejected) else [] for result in (left, right)]
        kind = f"{suite.name} refusal {sorted({*codes[0]} ^ {*codes[1]})} {[bool(side) for side in codes]}"
        return Evidence("rejected", lead.right, refusal_grid(FIRST, parties), _cause_facts(upgraded), kind)

    table, diff = next(iter(lead.differing.items()))
    cause = None
    if phrases := reshaped(diff, party(lead.left), party(lead.right)):
        place, grid = table, Grid(f"{FIRST}{table}: {'; '.join(phrases)}")
    else:
        column = diff.differing[0]
        tables = {
            n: r.tables[table] for n, r in parties.items() if isinstance(r, Answered) and table in r.tables
        }
        place = f"{table}.{column.name}"
        grid = cell_grid(FIRST, table, suite.tables[table], tables, (lead.left, lead.right), diff, column)
        names = (party(lead.left), party(lead.right))
        cause = likely_cause(suite.tables, left.tables, right.tables, table, column.name, names)
    facts = _cause_facts(cause or upgraded)
    if cause and upgraded:
        facts += (("Note", upgraded.evidence),)
    if others := _other_differences(differing, place):
        facts += (("Also differs", "\n".join(others)),)
    return Evidence(place, lead.right, grid, facts, f"{suite.name} {place} {cause.kind if cause else ''}")


def _cause_facts(cause: Cause | None) -> tuple[tuple[str, str], ...]:
    return (("Likely cause", cause.evidence), ("Usual fix", cause.fix)) if cause else ()


def refusal_grid(prefix: str, parties: dict[str, Result]) -> Grid:
    places = {name: Counter(fault_places(result)) for name, result in parties.items()}
    messages = {
        f[:3]: f.message for r in parties.values() if isinstance(r, Rejected) for f in r.faults if f.message
    }
    every = dict.fromkeys(place for found in places.values() for place in found)
    disputed = [place for place in every if len({found[place] for found in places.values()}) > 1]
    rows = tuple(
        (
            *("" if part is None else str(part) for part in place),
            *({0: "no", 1: "yes"}.get(found[place], f"{found[place]} times") for found in places.values()),
            messages.get(place, "")[:80],
        )
        for place in disputed[:MOST_FAULTS]
    )
    outcomes = "; ".join(f"{party(name)} {describe_outcome(result)}" for name, result in parties.items())
    header = ("code", "line", "column", *(name.strip("()") for name in parties), "message")
    return Grid(f"{prefix}rejected inputs, {count(len(disputed), 'fault')}: {outcomes}", header, rows)


def reshaped(diff: TableDiff, left: str, right: str) -> list[str]:
    """How rows or columns differ, apart from their values."""

    def keys(found: Keys) -> str:
        sample = ", ".join("/".join(key) for key in found.sample)
        return f"{count(found.count, 'row')} ({sample}{', ...' if found.count > len(found.sample) else ''})"

    phrases = [
        diff.missing_columns and f"{right} lacks the column {listed(diff.missing_columns)}",
        diff.extra_columns and f"{right} adds the column {listed(diff.extra_columns)}",
        *(f"{name} is {a} in {left} and {b} in {right}" for name, (a, b) in diff.retyped.items()),
        diff.missing.count and f"{right} lacks {keys(diff.missing)}",
        diff.extra.count and f"{right} adds {keys(diff.extra)}",
        diff.duplicated.count and f"a duplicate key in {keys(diff.duplicated)}",
    ]
    found = [phrase for phrase in phrases if isinstance(phrase, str)]
    return found or (
        [] if diff.same_rows else [f"{left} has {diff.left_rows} rows, {right} {diff.right_rows}"]
    )


def cell_grid(
    prefix: str,
    table: str,
    schema: Schema,
    tables: dict[str, pa.Table],
    sides: tuple[str, str],
    diff: TableDiff,
    column: ColumnDiff,
) -> Grid:
    """The worst cells between two sides, beside the same cells of every other party that has them."""
    (left, right), name = sides, column.name
    values = {}
    for party_name, other in tables.items():
        rows = [cell.right_row if party_name == right else cell.left_row for cell in column.worst]
        if party_name not in sides:
            other = align(schema, tables[left], other)[1]
        if party_name in sides or (name in other.column_names and other.num_rows == tables[left].num_rows):
            values[party_name] = [other[name][row].as_py() for row in rows]
    pairs = list(zip(values[left], values[right], strict=True))
    digits = next((d for d in range(6, 17) if all(_shown(a, d) != _shown(b, d) for a, b in pairs)), 17)
    shown = tuple(
        (*cell.key, *(_shown(side[row], digits) for side in values.values()), _off_by(*pairs[row]))
        for row, cell in enumerate(column.worst)
    )
    allowed = schema.columns.get(name, Column()).allowance
    share = f"{column.differing:,} of {count(diff.paired, 'row')}"
    worst = f", the worst {len(shown)} shown" if column.differing > len(shown) else ""
    header = (*(schema.key or ["row"]), *(party_name.strip("()") for party_name in values), "off by")
    return Grid(f"{prefix}{table}.{name}, {share}{worst} (allowed: {allowed})", header, shown)


def _shown(value: object, digits: int) -> str:
    return f"{value:#.{digits}g}" if isinstance(value, float) and math.isfinite(value) else cell_text(value)


def _off_by(a: object, b: object) -> str:
    if type(a) is int and type(b) is int:
        return f"{b - a:+}"
    if not (isinstance(a, float) and isinstance(b, float) and math.isfinite(b - a)):
        return ""
    share = (b - a) / abs(a) if a else math.inf
    return f"{b - a:+.3g} ({share:+.2%})" if 1e-4 <= abs(share) < 10 else f"{b - a:+.3g}"


def _other_differences(differing: list[Comparison], shown: str) -> list[str]:
    found: dict[str, str] = {}
    for comparison in differing:
        for table, diff in comparison.differing.items():
            if phrases := reshaped(diff, party(comparison.left), party(comparison.right)):
                found.setdefault(table, "; ".join(phrases))
            for column in diff.differing:
                worst = "" if column.largest_gap is None else f", worst {column.largest_gap:.2g}"
                found.setdefault(
                    f"{table}.{column.name}", f"{column.differing:,} of {count(diff.paired, 'row')}{worst}"
                )
    return [f"{place} ({extent})" for place, extent in found.items() if place != shown]
