"""Works out a case's next golden, keeping every recorded column that still passes."""

import pyarrow as pa
from msgspec import Struct, structs

from polyglot_parity.compare import align, compare, violations
from polyglot_parity.golden.content import Golden, as_files, digest_values
from polyglot_parity.golden.record import FORMAT, Record, Stored, digest_bytes, loosened, parse_file_name
from polyglot_parity.judge.changes import changed_values
from polyglot_parity.judge.outcomes import agree
from polyglot_parity.model.outcome import Answered, Result
from polyglot_parity.model.project import Case, Suite
from polyglot_parity.model.report import Grid
from polyglot_parity.model.schema import Schema
from polyglot_parity.tables import parquet_bytes

FIRST_REASON = "first recorded"


class Revision(Struct, frozen=True):
    golden: Golden
    parquet: dict[str, bytes]  # only the files that change
    needs_reason: list[Grid]


def revise(
    suite: Suite,
    case: Case,
    results: dict[str, Result],
    old: Golden | None,
    orphans: list[str],
    reason: str | None,
) -> Revision:
    """`orphans` are the old files that are no longer declared, and are to stay."""
    agreeing = suite.expected_to_agree(case)
    groups: dict[str | None, list[str]] = {None: agreeing} | {name: [name] for name in case.known}
    before = old.tables if old else {}
    tables: dict[str, pa.Table] = {}
    needs_reason = [Grid(change) for change in loosened(old.record.schemas, suite.tables)] if old else []
    suppliers = []
    for known, names in groups.items():
        was = old.result(known) if old else None
        kept = _keep_what_passes(suite, was, [results[name] for name in names], strict=known is None)
        files = as_files(kept, known)
        unchanged = {
            path: before[path] for path, table in files.items() if _identical(before.get(path), table)
        }
        tables |= files | unchanged
        if len(unchanged) < len(files):
            suppliers.append(names[0])
            needs_reason += changed_values(suite.tables, was, kept, known) if was else []
    tables |= {path: before[path] for path in orphans}

    parquet = {path: parquet_bytes(table) for path, table in tables.items() if before.get(path) is not table}
    stored = {
        path: old.record.files[path]
        if old and path not in parquet
        else Stored(table.num_rows, digest_values(table), digest_bytes(parquet[path]))
        for path, table in tables.items()
    }
    schemas = suite.tables | {
        n: s for n, s in (old.record.schemas if old else {}).items() if n not in suite.tables
    }
    in_use = {parse_file_name(path)[0] for path in tables}
    record = Record(
        format=FORMAT,
        reason=reason or FIRST_REASON,
        source=agreeing[0],
        versions=results[agreeing[0]].versions,
        known=case.known,
        schemas={name: schema for name, schema in schemas.items() if name in in_use},
        files=stored,
    )
    if old and agreeing[0] not in suppliers:
        record = structs.replace(record, source=old.record.source, versions=old.record.versions)
    if old and not (reason and (needs_reason or parquet)):
        record = structs.replace(record, reason=old.record.reason)
    return Revision(Golden(record, tables), parquet, needs_reason)


def _identical(old: pa.Table | None, new: pa.Table) -> bool:
    return old is not None and (old is new or old.equals(new))


def _keep_what_passes(suite: Suite, was: Result | None, results: list[Result], *, strict: bool) -> Result:
    supplied = results[0]
    if not (isinstance(was, Answered) and isinstance(supplied, Answered)):
        return was if was and agree(suite, was, supplied) else supplied
    tables = dict(supplied.tables)
    for name in tables.keys() & was.tables.keys():
        answers = [result.tables[name] for result in results if isinstance(result, Answered)]
        kept = _keep_columns(suite.tables[name], was.tables[name], answers)
        if kept is not None and not (strict and violations(suite.tables[name], kept)):
            tables[name] = kept
    return Answered(tables)


def _keep_columns(schema: Schema, old: pa.Table, answers: list[pa.Table]) -> pa.Table | None:
    """The old table with only its failing columns replaced, or None if its rows are no longer the same."""
    diffs = [compare(schema, old, answer) for answer in answers]
    if all(diff.equal for diff in diffs) and set(old.column_names) == set(answers[0].column_names):
        return old
    if not all(diff.same_rows for diff in diffs):
        return None
    supplied = align(schema, old, answers[0])[1]
    failing = {column.name for diff in diffs for column in diff.differing} | diffs[0].retyped.keys()
    failing |= {str(schema.columns[name].error) for name in failing & schema.columns.keys()}
    columns = [
        (old if n in old.column_names and n not in failing else supplied)[n] for n in supplied.column_names
    ]
    mixed = pa.Table.from_arrays(columns, names=supplied.column_names)
    # Columns that share an error bar may pass only together.
    return mixed if all(compare(schema, mixed, answer).equal for answer in answers) else None
