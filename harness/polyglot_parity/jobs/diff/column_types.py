"""Chooses the type as which each shared column is compared, or refuses."""

from collections.abc import Sequence

import pyarrow as pa

from polyglot_parity.arrays import type_name
from polyglot_parity.errors import UsageError
from polyglot_parity.jobs.diff.csv_body import Types
from polyglot_parity.jobs.diff.csv_source import CSV_TYPES, CsvSource
from polyglot_parity.jobs.diff.parquet_source import ParquetSource
from polyglot_parity.jobs.diff.plan import Source, in_parallel
from polyglot_parity.tables import widest


def choose(left: Source, right: Source, key: Sequence[str], *, read_all: bool) -> Types:
    """A CSV file takes the types of a Parquet file. Two of them take the narrowest that fit both."""
    names = [name for name in left.names if name in right.names]
    if isinstance(left, CsvSource) and isinstance(right, CsvSource):
        a, b = in_parallel(lambda side: _fitting(side, names, read_all), (left, right))
        return {name: next(type_ for type_ in a[name] if type_ in b[name]) for name in names}

    schemas = [side.schema for side in (left, right) if isinstance(side, ParquetSource)]
    types, mismatches = {}, []
    for name in names:
        first, last = schemas[0].field(name).type, schemas[-1].field(name).type
        types[name] = _common(_widest(first), _widest(last))
        if types[name] is None:
            mismatches.append(
                f"{name} is {type_name(first)} in {left.path} but {type_name(last)} in {right.path}"
            )
        elif name in key and pa.types.is_nested(types[name]):
            raise UsageError(f"{name} is nested ({first}), so it cannot be a key; choose flat columns")
    if mismatches:
        raise UsageError(
            "the types differ: " + "; ".join(mismatches) + ". Write both files with the same types"
        )
    return types


def _fitting(source: CsvSource, names: Sequence[str], read_all: bool) -> dict[str, list[pa.DataType]]:
    fitting = dict.fromkeys(names, CSV_TYPES)
    for block in source.text(whole=read_all):
        for name in names:
            fitting[name] = [type_ for type_ in fitting[name] if source.fits(name, block.column(name), type_)]
        if not read_all and not any(pa.null() in types for types in fitting.values()):
            break  # every column has shown a value
    return fitting


def _widest(type_: pa.DataType) -> pa.DataType:
    if isinstance(type_, pa.BaseExtensionType):
        return _widest(type_.storage_type)
    if isinstance(type_, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_widest(type_.value_type))
    if isinstance(type_, pa.StructType):
        return pa.struct([(field.name, _widest(field.type)) for field in type_])
    if type_ in (pa.large_binary(), pa.binary_view()):
        return pa.binary()
    return type_ if type_ == pa.uint64() else widest(type_)


def _common(a: pa.DataType, b: pa.DataType) -> pa.DataType | None:
    if a == b or pa.types.is_null(b):
        return a
    if pa.types.is_null(a):
        return b
    if pa.types.is_integer(a) and pa.types.is_integer(b):
        return pa.int64()
    if pa.types.is_timestamp(a) and pa.types.is_timestamp(b) and a.tz == b.tz:
        return pa.timestamp(max(a.unit, b.unit, key=["s", "ms", "us", "ns"].index), a.tz)
    return None
