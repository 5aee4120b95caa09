import math
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from compare.oracle import TOLERANCES, VALUES, agree, expected, identity, schema_of, table_pairs
from polyglot_parity import arrays
from polyglot_parity.compare import align, allowance, cell_text, compare, keys, violations
from polyglot_parity.model.schema import Column, Schema

NAN, INF = math.nan, math.inf
BY_ID = {"id": Column("string")}


def offset(table):
    """The same rows, starting inside their buffers."""
    return pa.concat_tables([table[:3], table]).combine_chunks()[len(table[:3]) :]


@pytest.mark.usefixtures("every_path")
class TestAgainstTheOracle:
    @staticmethod
    @settings(max_examples=200)
    @given(table_pairs(), TOLERANCES, st.sampled_from([None, None, 1e-3, 10.0]), st.integers(0, 3))
    def test_compare(pair, column, cap, worst):
        key, left, right = pair
        schema = schema_of(key, replace(column, error="e", cap=cap) if cap else column)
        chunked = pa.concat_tables([right[:2], right[2:]])
        found = compare(schema, offset(left), chunked, worst=worst)
        assert found == expected(schema, left, right, worst)
        a, b = ([identity(row, key) for row in side.to_pylist()] for side in align(schema, left, right))
        assert a == b
        assert len(a) == found.paired

    @staticmethod
    @settings(max_examples=60)
    @given(table_pairs().filter(lambda pair: pair[0]))
    def test_repeated_keys(pair):
        key, table, _ = pair
        rows = [identity(row, key) for row in table.to_pylist()]
        repeats = keys.repeated_rows([arrays.whole(offset(table)[name]) for name in key])
        assert repeats.tolist() == [i for i, row in enumerate(rows) if row in rows[:i]]


@pytest.mark.parametrize("column", [Column(rel=1e-9), Column(abs=1e-9), Column(abs=1e-12, rel=0.3)], ids=str)
def test_the_screen_is_exact_at_the_edge_of_the_tolerance(column):
    random = np.random.default_rng(0)
    a = random.normal(size=20_000) * 10.0 ** random.choice([-320, -300, -9, 0, 9, 300], 20_000)
    edge = a - np.sign(a) * (column.abs + column.rel * np.abs(a))
    b = np.where(random.random(len(a)) < 0.2, edge + np.spacing(edge) * random.integers(-2, 3, len(a)), a)
    wrong = sum(not agree(column, x, y, ()) for x, y in zip(a.tolist(), b.tolist(), strict=True))
    found = compare(schema_of([], column), pa.table({"x": a}), pa.table({"x": b}))
    assert found.columns[0].differing == wrong > 500


@given(st.lists(VALUES[pa.string()], min_size=1, max_size=6))
def test_a_key_hashes_alike_whatever_its_neighbours(words):
    together = keys.hashes([pa.array(words)], 0)
    assert together.tolist() == [keys.hashes([pa.array([word], pa.large_string())], 0)[0] for word in words]


@pytest.mark.parametrize(
    ("left", "right", "column"),
    [
        ("007", "7", Column()),
        ("", None, Column()),
        (1, 1.0, Column(abs=1)),
        (NAN, None, Column(abs=1)),
        (1.0, NAN, Column(abs=1, rel=1)),
        (1.0, None, Column(abs=1, rel=1)),
        (INF, 1e308, Column(rel=1)),
        (INF, -INF, Column(rel=3)),
        (1.7e308, -1.7e308, Column(rel=3)),
        (1_000_000, 1_000_001, Column(rel=1e-3)),
        (2**53, 2**53 + 1, Column()),
        (1e-9, 9e-9, Column()),
    ],
    ids=repr,
)
def test_what_other_tools_let_pass(left, right, column):
    a, b = (pa.table({"x": [value, left if value is None else value]})[:1] for value in (left, right))
    assert not compare(schema_of([], column), a, b).equal
    assert compare(schema_of([], column), b, b).equal


def test_a_tolerance_on_a_mistyped_column_loosens_nothing_and_is_reported():
    schema, table = Schema(columns={"scoer": Column(abs=1)}), pa.table({"score": [1.0]})
    assert not compare(schema, table, pa.table({"score": [1.5]})).equal
    assert violations(schema, table) == ["column scoer is missing", "column score is not declared"]


def test_two_empty_tables_fail_unless_declared():
    empty = pa.table({"x": [1.0]})[:0]
    assert "no rows" in violations(Schema(columns={"x": Column()}), empty)[0]
    assert violations(Schema(columns={"x": Column()}, allow_empty=True), empty) == []


@pytest.mark.parametrize("right", [{"x": [1.0]}, {"id": [1], "x": [1.0]}])
def test_without_a_usable_key_nothing_pairs(right):
    left, right = pa.table({"id": ["1"], "x": [1.0]}), pa.table(right)
    found = compare(Schema(BY_ID), left, right)
    assert (found.paired, found.equal) == (0, False)
    assert "id" in (*found.missing_columns, *found.retyped)
    assert [len(side) for side in align(Schema(BY_ID), left, right)] == [0, 0]


def test_error_bars_widen_the_allowance_up_to_the_cap():
    column = Column(abs=1, error="e", cap=5)
    zeros, errors = np.zeros(4), np.array([1, 9, NAN, -3])
    assert allowance(column, zeros, zeros, errors, errors).tolist() == [3, 5, 1, 1]
    left, right = pa.table({"x": [0.0], "e": [1.0]}), pa.table({"x": [3.0], "e": [2.0]})
    found = compare(Schema(columns={"x": column}), left, right, usage=True)
    assert found.equal
    assert [(c.name, c.tolerance_used) for c in found.columns] == [("x", 0.75)]


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"p": [0.5, None]}, "p has 1 null (first at id=b); declare nullable = true if that is intended"),
        ({"p": [NAN, INF]}, "p has 2 non-finite values (first at id=a); declare finite = false"),
        ({"p": [1, 2]}, "p is int, but is declared float"),
        ({"id": ["a", None]}, "id has 1 null (first at id=null)"),
        ({"id": ["a", "a"]}, "duplicate key in 1 row (first id=a)"),
        ({"e": [0.0, -1.0]}, "e has 1 negative or non-finite value (first at id=b)"),
        ({"e": [NAN, 0.0]}, "e has 1 negative or non-finite value (first at id=a)"),
        ({"e": [0.0, None]}, "e has 1 null (first at id=b); every p needs its error bar"),
    ],
)
def test_each_broken_rule_is_one_phrase(change, phrase):
    schema = Schema(BY_ID, {"p": Column(error="e", cap=1)})
    sound = {"id": ["a", "b"], "p": [0.5, 0.25], "e": [0.0, 0.1]}
    assert violations(schema, pa.table(sound)) == []
    [found] = violations(schema, pa.table(sound | change))
    assert phrase in found


def test_declared_nulls_and_infinities_are_no_fault():
    schema = Schema(columns={"p": Column(error="e", cap=1, nullable=True, finite=False)})
    assert violations(schema, pa.table({"p": [None, INF], "e": [None, 0.0]})) == []


def test_cell_text_keeps_values_apart():
    values = [None, "null", '"null"', "", " ", NAN, "nan", True, "true", 2**53 + 1, 0.1, "a\n", "a\\n"]
    texts = list(map(cell_text, values))
    assert len(set(texts)) == len(values)
    assert all(map(str.isprintable, texts))
    assert [texts[i] for i in (0, 3, 5, 9, 10)] == ["null", '""', "nan", "9007199254740993", "0.1"]


@given(st.data(), st.sampled_from(list(VALUES)), st.integers(0, 9))
def test_arrays_convert_as_pyarrow_does(data, type_, skip):
    array = pa.array(data.draw(st.lists(VALUES[type_] | st.none(), max_size=20)), type_)[skip:]
    assert arrays.nulls(array).tolist() == array.is_null().to_pylist()
    values = arrays.to_numpy(array) if type_ == pa.string() else arrays.stored(array)
    assert repr(arrays.from_numpy(values, arrays.nulls(array)).to_pylist()) == repr(array.to_pylist())
    if type_ != pa.bool_():
        np.testing.assert_array_equal(arrays.to_numpy(array), array.to_numpy(zero_copy_only=False))


def test_pandas_is_never_imported(tmp_path):
    rows = [f'k{i},{i}.5,{i},true,"t"\n' for i in range(3000)]
    (tmp_path / "a.csv").write_text("id,x,n,b,t\n" + "".join(rows) + "k1,,,,\nz,nan,,,\n")
    (tmp_path / "b.csv").write_text("id,x,n,b,t\n" + "".join(rows[::-1]).replace(".5", ".25"))
    script = """
import sys
from pathlib import Path
from polyglot_parity import compare, tables
from polyglot_parity.jobs.diff import diff_files
from polyglot_parity.model.schema import Column, Schema
schema = Schema({"id": Column("string")}, {"x": Column(abs=0.1), "n": Column("int"), "b": Column("bool")})
a, b = (tables.read_table(Path(name), schema) for name in ("a.csv", "b.csv"))
Path("a.parquet").write_bytes(tables.parquet_bytes(a))
assert compare.violations(schema, tables.read_table(Path("a.parquet"), schema))
assert compare.compare(schema, a, b, usage=True).differing and compare.align(schema, a, b)
for left, right in ("a.csv", "b.csv"), ("b.csv", "a.parquet"), ("a.parquet", "a.parquet"):
    for memory in None, 1:
        diff_files(Path(left), Path(right), ["id"], Column(), memory=memory)
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
