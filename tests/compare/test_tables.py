import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compare.oracle import table_pairs
from polyglot_parity import tables
from polyglot_parity.arrays import type_name
from polyglot_parity.compare import violations
from polyglot_parity.errors import TableError
from polyglot_parity.model.schema import Column, Schema

SCHEMA = Schema({"id": Column("string")}, {"x": Column(), "n": Column("int"), "ok": Column("bool")})


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(data, schema=SCHEMA, name="t.csv"):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tables.read_table(folder / name, schema)

    return read


def parquet(table, **options):
    pq.write_table(table, sink := io.BytesIO(), **options)
    return sink.getvalue()


def csv_cell(value):
    if isinstance(value, str) and (not value or set(value) & set(',"\r\n')):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)


@given(table_pairs(), st.integers(1, 5), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_a_table_comes_back_from_either_format(read, pair, width, newline, mark):
    table = pair[1].select(pair[1].column_names[-width:][::-1] if width > 1 else ["y"])
    schema = Schema(columns={field.name: Column(type_name(field.type)) for field in table.schema})
    rows = [table.column_names, *(row.values() for row in table.to_pylist())]
    text = mark + "".join(",".join(map(csv_cell, row)) + newline for row in rows)
    for found in read(text, schema), read(tables.parquet_bytes(table), schema, "t.parquet"):
        assert found.schema == table.schema
        assert repr(found.to_pylist()) == repr(table.to_pylist())


@given(st.sampled_from(["id", "n", "id,n", ""]), st.text('1a,, ""\n\n\r\0\ufeff', max_size=12))
def test_small_files_read_as_large_ones_do(read, header, body):
    def outcome():
        try:
            return read(f"{header}\n{body}").to_pydict()
        except TableError as error:
            return str(error)

    small = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "SMALL_BYTES", 0)
        assert outcome() == small


def test_spellings(read):
    table = read('other,ok,x,id\n007,tRuE,-INFINITY,NA\n"",FALSE,NaN,null\n,,Inf,007')
    assert repr(table.to_pydict()) == (
        "{'id': ['NA', 'null', '007'], 'x': [-inf, nan, inf], 'ok': [True, False, None], "
        "'other': ['007', '', None]}"
    )


@pytest.mark.parametrize(
    ("data", "phrase"),
    [
        ("n\n1\n0x1A\n", "t.csv, line 3, column n: '0x1A' is not of type int; write a whole number"),
        ('id,n\n"a\nb",1\n\nc,1.0\n', "line 5, column n: '1.0'"),
        ("n\n9223372036854775808\n", "line 2, column n"),
        ("x\n1\n\nNA\n", "line 4, column x: 'NA'"),
        ('x\n""\n', "line 2, column x: ''"),
        ("ok\n1\n", "line 2, column ok: '1' is not of type bool; write true or false"),
        ("id,x\na,1\nb\n", "line 3: 1 cell under a header of 2"),
        ("x,x\n1,2\n", "2 columns named 'x'"),
        (b"id\na\n\xe9\n", "line 3: the text is not UTF-8"),
        ('x,id\n1,"a\n2,b\n', "line 2: a quote is never closed"),
        ("", "there is no header"),
    ],
)
def test_a_malformed_csv_file_is_refused_with_its_place(read, data, phrase):
    with pytest.raises(TableError) as refusal:
        read(data)
    assert phrase in str(refusal.value)


def test_parquet_types_widen_only_within_their_kind(read):
    narrow = {
        "ok": pa.nulls(1),
        "n": pa.array([1], pa.uint8()),
        "x": pa.array([0.5], pa.float32()),
        "id": pa.array(["a"], pa.large_string()).dictionary_encode(),
    }
    table = read(parquet(pa.table(narrow)), name="t.parquet")
    assert table.schema == pa.schema({"id": "string", "x": "double", "n": "int64", "ok": "bool"})
    table = read(parquet(pa.table({"id": ["a"], "x": [1], "n": [1], "ok": [True]})), name="t.parquet")
    assert violations(SCHEMA, table) == ["x is int, but is declared float"]


@given(st.integers(0, 10_000), st.integers(0, 255), st.booleans())
def test_damaged_parquet_raises_only_a_table_error(read, place, byte, cut):
    data = bytearray(tables.parquet_bytes(pa.table({"id": ["a", "b"], "x": [1.0, None]})))
    data[place % len(data)] = byte
    try:
        read(bytes(data[: place % len(data)] if cut else data), name="t.parquet")
    except TableError as error:
        assert "t.parquet" in str(error)
    else:
        assert not cut


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS"])
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 2)
    with pytest.raises(TableError, match="write a smaller table"):
        read(parquet(pa.table({"x": [1.0] * 3})), name="t.parquet")
