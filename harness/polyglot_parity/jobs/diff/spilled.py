"""Compares two files whose rows are in different orders and too many for memory. DuckDB only pairs them."""

import tempfile
from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa

from polyglot_parity.arrays import Rows, from_numpy, nulls, stored
from polyglot_parity.compare.cells import BLOCK
from polyglot_parity.compare.pairing import pick
from polyglot_parity.errors import ParityError, UsageError
from polyglot_parity.jobs.diff.plan import THREADS, Plan, Source
from polyglot_parity.model.diff import Keys, TableDiff

_UNCHANGED = (pa.int64(), pa.uint64(), pa.float64(), pa.bool_(), pa.string(), pa.binary())
_RIGHT = 1 << 62  # added to a row of the right file, so that it sorts after those of the left
_THREAD_BYTES = 200_000_000


def compare_spilled(plan: Plan, memory: int) -> TableDiff:
    for name, type_ in plan.types.items():
        if pa.types.is_nested(type_) and not _unchanged(type_):
            raise UsageError(f"{name} ({type_}) cannot be joined on disk. Raise --memory, or sort both files")
    with tempfile.TemporaryDirectory(prefix="polyglot-parity-") as folder:
        limit = max(memory // 3, _THREAD_BYTES // 2)  # the rest is for reading and comparing
        threads = max(1, min(THREADS, limit // _THREAD_BYTES))
        try:
            with duckdb.connect(
                config={"memory_limit": f"{limit}B", "threads": threads, "temp_directory": folder}
            ) as database:
                database.execute("SET enable_progress_bar = false; SET preserve_insertion_order = false")
                return _compare(plan, database)
        except (duckdb.Error, OSError) as error:
            raise ParityError(
                f"DuckDB could not pair the rows: {str(error).splitlines()[0]}. "
                "Raise --memory, or point TMPDIR at a larger disk"
            ) from error


def _compare(plan: Plan, database: duckdb.DuckDBPyConnection) -> TableDiff:
    sizes = [_store(database, "l", plan.left, plan), _store(database, "r", plan.right, plan)]
    column = {name: f"c{i}" for i, name in enumerate(plan.types)}  # so that no user's text enters a query
    key = ", ".join(column[name] for name in plan.key)

    def same_key(a: str, b: str) -> str:
        return " AND ".join(
            f"{a}.{column[name]} IS NOT DISTINCT FROM {b}.{column[name]}" for name in plan.key
        )

    database.execute(f"""
        CREATE TABLE repeated AS
        SELECT {key}, min(n) AS n FROM (SELECT {key}, n FROM l UNION ALL SELECT {key}, n + {_RIGHT} FROM r)
        GROUP BY ALL HAVING count_if(n < {_RIGHT}) > 1 OR count_if(n >= {_RIGHT}) > 1""")
    duplicated, missing, extra = _Rows(plan.worst), _Rows(plan.worst), _Rows(plan.worst)
    for batch in _query(database, "SELECT n FROM repeated"):
        duplicated.add(stored(batch[0]))

    tallies, paired = [plan.tally(name) for name in plan.compared], 0
    values = "".join(f", l.{column[name]}, r.{column[name]}" for name in plan.compared)
    for left_n, right_n, *cells in _query(
        database,
        f"""SELECT l.n, r.n{values} FROM (FROM l ANTI JOIN repeated d ON {same_key("l", "d")}) l
        FULL JOIN (FROM r ANTI JOIN repeated d ON {same_key("r", "d")}) r ON {same_key("l", "r")}""",
    ):
        missing.add(stored(left_n)[nulls(right_n)])
        extra.add(stored(right_n)[nulls(left_n)] + _RIGHT)
        both = (~nulls(left_n) & ~nulls(right_n)).nonzero()[0]
        both = both[np.argsort(stored(left_n)[both])]
        paired += len(both)
        for tally, *pair in zip(tallies, cells[::2], cells[1::2], strict=True):
            a, b = (_unpacked(pick(side, both), plan.types[tally.name]) for side in pair)
            tally.add(a, b, stored(left_n)[both], stored(right_n)[both])
    return plan.result(
        tallies, {}, sizes, paired, [rows.named(plan) for rows in (missing, extra, duplicated)]
    )


class _Rows:
    """Counts rows, and keeps the first few."""

    def __init__(self, keep: int) -> None:
        self.keep, self.count = keep, 0
        self.first: list[int] = []

    def add(self, rows: Rows) -> None:
        self.count += len(rows)
        self.first = sorted(self.first + np.sort(rows)[: self.keep].tolist())[: self.keep]

    def named(self, plan: Plan) -> Keys:
        left = plan.labels(plan.left, (row for row in self.first if row < _RIGHT))
        right = plan.labels(plan.right, (row - _RIGHT for row in self.first if row >= _RIGHT))
        return Keys(self.count, (*left.values(), *right.values()))


def _store(database: duckdb.DuckDBPyConnection, table: str, source: Source, plan: Plan) -> int:
    rows, failures = 0, []

    def numbered(columns: list[pa.Array]) -> pa.RecordBatch:
        numbers = from_numpy(np.arange(rows, rows + len(columns[0])))
        names = ["n", *(f"c{i}" for i in range(len(columns)))]
        return pa.RecordBatch.from_arrays([numbers, *map(_packed, columns)], names)

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        try:
            for columns in source.batches(plan.types):
                yield numbered(columns)
                rows += len(columns[0])
        except ParityError as error:  # DuckDB would wrap it in one of its own
            failures.append(error)

    schema = numbered([pa.nulls(0, type_) for type_ in plan.types.values()]).schema
    stream = pa.RecordBatchReader.from_batches(schema, batches())
    database.from_arrow(stream.__arrow_c_stream__()).create(table)  # a bare stream is not read ahead
    if failures:
        raise failures[0]
    return rows


def _query(database: duckdb.DuckDBPyConnection, sql: str) -> Iterator[list[pa.Array]]:
    reader: pa.RecordBatchReader = database.sql(sql).to_arrow_reader(BLOCK)
    return (batch.columns for batch in reader)


def _unchanged(type_: pa.DataType) -> bool:
    """Whether values of this type come back from DuckDB exactly as they went in."""
    if isinstance(type_, pa.ListType | pa.StructType):
        return all(_unchanged(type_.field(i).type) for i in range(type_.num_fields))
    return type_ in _UNCHANGED


def _packed(array: pa.Array) -> pa.Array:
    """Times and decimals travel as their bytes: DuckDB's own types would round some."""
    if _unchanged(array.type):
        return array
    if pa.types.is_null(array.type):
        return array.cast(pa.bool_())
    return array.view(pa.binary(array.type.byte_width)).cast(pa.binary())


def _unpacked(array: pa.Array, type_: pa.DataType) -> pa.Array:
    if pa.types.is_null(type_):
        return pa.nulls(len(array))
    return array.cast(type_) if _unchanged(type_) else array.cast(pa.binary(type_.byte_width)).view(type_)
