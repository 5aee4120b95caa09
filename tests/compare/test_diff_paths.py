"""Every way in which `diff` reads and pairs rows gives the oracle's result."""

import datetime
from decimal import Decimal
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from compare.oracle import TOLERANCES, expected, schema_of, table_pairs
from polyglot_parity.errors import ParityError, TableError, UsageError
from polyglot_parity.jobs.diff import csv_body, csv_numbers, csv_source, diff_files
from polyglot_parity.model.schema import Column

NAN = float("nan")
SHORT_KEYS = st.builds(
    str.__add__, st.sampled_from(["", "student-", "é" * 16, "x" * 37]), st.text("a\0", max_size=4)
)
LAYOUTS = st.fixed_dictionaries(
    {
        "row_group_size": st.sampled_from([4, 3, 100]),
        "compression": st.sampled_from(["snappy", "none"]),
        "use_dictionary": st.booleans(),
    }
)


@pytest.fixture(scope="module")
def diff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")

    def diff(left, right, key=(), tolerance=None, layouts=({}, {}), **options):
        paths = [folder / "a", folder / "b"]
        for path, content, layout in zip(paths, (left, right), layouts, strict=True):
            if isinstance(content, str | bytes):
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            elif layout is None:
                pyarrow.csv.write_csv(content, path)
            else:
                pq.write_table(pa.table(content), path, **layout)
        return diff_files(*paths, key, tolerance or Column(), **options)

    return diff


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(csv_body, "BLOCK_BYTES", 256)
    monkeypatch.setattr(csv_numbers, "SCAN_BYTES", 61)
    monkeypatch.setattr(csv_body, "BATCH_BLOCKS", 1)


@pytest.mark.usefixtures("every_path")
class TestAgainstTheOracle:
    @staticmethod
    @settings(max_examples=120)
    @given(table_pairs(), TOLERANCES, LAYOUTS, LAYOUTS | st.none(), st.integers(0, 3))
    def test_parquet(diff, pair, column, layout, other, worst):
        key, left, right = pair
        assume(len(left) or len(right))
        found = diff(left, right, key, column, (layout, other or layout), worst=worst)
        assert found.table == expected(schema_of(key, column), left, right, worst)

    @staticmethod
    @settings(max_examples=25)
    @given(st.lists(SHORT_KEYS, min_size=1, max_size=9), st.lists(SHORT_KEYS, max_size=9), st.randoms())
    def test_short_text_keys_and_coded_words(diff, shared, others, rng):
        """Each key has many rows of few words, so that Parquet stores those in under a byte a row."""

        def table(keys):
            rows = [(key, n) for key in keys for n in range(60)]
            words = [rng.choice(["a", "c", None]) if n == 0 else "ab"[n % 2] for _, n in rows]
            texts = [f"{n}{rng.choice(shared)[:30] if n < 2 else key[:30]}" for key, n in rows]
            return pa.table(
                {"k0": [key for key, _ in rows], "k1": [n for _, n in rows], "y": words, "z": texts}
            )

        left, right = table(shared), table([*others[:2], *shared[::-1]])
        key = ["k0", "k1"]
        assert diff(left, right, key).table == expected(schema_of(key, Column(), ["y", "z"]), left, right)


@settings(max_examples=40)
@given(table_pairs().filter(lambda pair: pair[0] and len(pair[1])), TOLERANCES)
def test_the_join_on_disk(diff, pair, column):
    key, left, right = pair
    right = right[::-1]
    assert diff(left, right, key, column, memory=1).table == expected(schema_of(key, column), left, right)


@given(table_pairs(), TOLERANCES, st.sampled_from([(None, {}), ({}, None)]))
def test_csv_against_parquet(diff, pair, column, layouts):
    key, left, right = pair
    rows = [row.values() for side in (left, right) for row in side.to_pylist()]
    assume(rows and all(any(cell is not None for cell in row) for row in rows))
    assert diff(left, right, key, column, layouts).table == expected(schema_of(key, column), left, right)


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize("layouts", [({"row_group_size": 50_000}, {}), (None, None)], ids=["parquet", "csv"])
def test_many_shuffled_rows(diff, memory, layouts):
    ids = np.arange(150_000)
    names = [f"{'row' * (1 + i // 70_000 * 9)} {i}" for i in ids]
    left = pa.table({"id": names, "x": ids + 0.5, "word": [["a", "b", None][i % 3] for i in ids]})
    right = left.set_column(1, "x", [ids + 0.5 + (ids % 1000 == 7) * ids])
    right = right.set_column(2, "word", [["c", *left["word"].to_pylist()[1:]]])
    right = right.take(np.random.default_rng(0).permutation([*ids[:-2], 5]))
    found = diff(left, right, ["id"], layouts=layouts, memory=memory).table
    assert (found.paired, found.missing.count, found.duplicated.sample) == (149_997, 2, (("row 5",),))
    assert [column.differing for column in found.columns] == [150, 1]
    assert found.columns[0].worst[0].key == (names[149_007],)


@pytest.mark.parametrize("memory", [None, 1])
@pytest.mark.parametrize(
    ("type_", "same", "other"),
    [
        (pa.timestamp("ns", "UTC"), 1, 2),
        (pa.date32(), datetime.date(2024, 1, 1), None),
        (pa.time64("ns"), 1, 2),
        (pa.duration("ns"), 1, 2),
        (pa.decimal128(30, 20), Decimal(1), Decimal("1.00000000000000000001")),
        (pa.uint64(), 2**64 - 1, 2**64 - 2),
        (pa.float16(), 1.0, 1.5),
        (pa.large_binary(), b"\xff", b""),
        (pa.string_view(), "a", "b"),
        (pa.uuid(), b"a" * 16, b"b" * 16),
        (pa.list_(pa.float32()), [NAN, 1.0], [NAN, 1.5]),
        (pa.large_list(pa.list_(pa.string())), [[], None], [None, []]),
        (pa.list_(pa.int8()), [], None),
        (pa.struct({"a": pa.float64(), "b": pa.bool_()}), {"a": None, "b": None}, None),
    ],
    ids=str,
)
def test_other_types_differ_where_their_values_do(diff, type_, same, other, memory):
    left = {"id": [1, 2, 3], "v": pa.array([same, None, same], type_), "none": pa.nulls(3)}
    right = {"id": [3, 2, 1], "v": pa.array([other, None, same], type_), "none": pa.nulls(3)}
    [column] = diff(left, right, ["id"], memory=memory).table.differing
    assert (column.differing, column.worst[0].key) == (1, ("3",))
    assert column.worst[0].left != column.worst[0].right
    if not pa.types.is_nested(type_):
        left, right = {"v": pa.array([same, other], type_)}, {"v": pa.array([other, same], type_)}
        assert diff(left, right, ["v"], memory=memory).equal


def test_maps_compare_entry_by_entry(diff):
    type_ = pa.map_(pa.string(), pa.float64())
    left = {"m": pa.array([[("a", 1.0)], [("a", NAN)], None, [("a", 1.0)]], type_)}
    right = {"m": pa.array([[("a", 1.01)], [("a", NAN)], None, [("b", 1.0)]], type_)}
    assert [cell.left_row for cell in diff(left, right, (), Column(abs=0.1)).table.columns[0].worst] == [3]
    with pytest.raises(UsageError, match=r"m .* cannot be joined on disk"):
        diff(left | {"id": [1, 2, 3, 4]}, right | {"id": [2, 1, 3, 4]}, ["id"], memory=1)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (pa.array([1], pa.timestamp("ms")), pa.array([1], pa.timestamp("us"))),
        (pa.array([-1], pa.int32()), pa.array([2**32 - 1], pa.uint32())),
    ],
    ids=["unit", "sign"],
)
def test_identical_bytes_under_another_type_prove_nothing(diff, left, right):
    layout = {"write_statistics": False, "store_schema": False}
    assert not diff({"v": left}, {"v": right}, layouts=(layout, layout)).equal


def test_a_column_with_a_dot_is_not_a_field_of_a_struct(diff):
    left, right = ({"a": [{"b": n}], "a.b": [1]} for n in (1, 2))
    assert [column.name for column in diff(left, right).table.differing] == ["a"]


@pytest.mark.parametrize("keyed", [(), ["id"]])
@pytest.mark.parametrize(
    ("early", "left", "right", "equal", "type_"),
    [
        ("1", "007", "7", False, "string"),
        ("1", "+44", "44", False, "string"),
        ("1", "0x10", "16", False, "string"),
        ("1", "9007199254740993", "9007199254740992", False, "int"),
        ("1", "1000000", "1000001", False, "int"),
        ("1", "1.5", "1.5001", True, "float"),
        ("1", "2", "2.0", True, "float"),
        ("", "0.5", "0.5001", True, "float"),
        ("1.5", "9007199254740993", "9007199254740992", False, "string"),
        ("1.5", "1e999", "2e999", False, "string"),
        ("1.5", "NaN", "nan", True, "float"),
        ("1.5", "nan", "", False, "float"),
        ("1.5", "NA", "", False, "string"),
        ("a", '""', "", False, "string"),
        ("a", "1.10", "1.1", False, "string"),
        ("true", "TRUE", "true", True, "bool"),
        ("true", "1", "true", False, "string"),
    ],
)
def test_a_csv_column_is_typed_by_all_its_cells(diff, small_blocks, keyed, early, left, right, equal, type_):
    start = "id,v\n" + "".join(f"{i},{early}\n" for i in range(200))
    found = diff(f"{start}200,{left}\n", f"{start}200,{right}\n", keyed, Column(rel=1e-3))
    assert (found.equal, found.types["v"]) == (equal, type_)


@pytest.mark.parametrize("mark", ",;\t")
@pytest.mark.parametrize("row", ["{}|a-07", "a 07|{}", "012|{}", '{}|"+"1', "0|{}|1"])
def test_numbers_read_directly_are_those_read_from_text(tmp_path, monkeypatch, mark, row):
    def read(type_):
        source = csv_source.CsvSource(path, (), False)
        while True:
            try:
                return repr([column.to_pylist() for [column] in source.batches({"v": type_})])
            except csv_body.ReadAgainError:
                continue
            except ParityError as error:
                return str(error)

    path = tmp_path / "t.csv"
    header = "|".join("v" if cell == "{}" else f"c{n}" for n, cell in enumerate(row.split("|")))
    digits = ["7", "07", "0", "0.5", "07.5", "0x7", "1e-07", "", "inf", "1e999", str(2**53 + 1)]
    spellings = product(["{}", '"{}"', " {} ", '"\t{}"', '"{}"7'], ["", "-", "+"], digits)
    for n, (frame, sign, body) in enumerate(spellings):
        path.write_text(
            "\n".join([header, row.format(1), row.format(frame.format(sign + body))]).replace("|", mark)
        )
        monkeypatch.setattr(csv_numbers, "SCAN_BYTES", 1 + n % 7)
        direct = read(pa.int64()), read(pa.float64())
        with monkeypatch.context() as patch:
            patch.setattr(csv_body, "may_be_rounded", lambda _: True)
            assert (read(pa.int64()), read(pa.float64())) == direct


def test_codes_in_a_column_of_text_cost_no_second_reading(tmp_path, small_blocks):
    (path := tmp_path / "t.csv").write_text("zip,at,v\n" + '"02134",2027-01-04 09:30,1e-07\n' * 100)
    batches = csv_source.CsvSource(path, (), False).batches({"v": pa.float64()})
    assert [value for [column] in batches for value in column.to_pylist()] == [1e-7] * 100


@pytest.mark.parametrize(("order", "memory"), [(1, None), (-1, None), (-1, 1)])
@pytest.mark.parametrize("late", ["1,-07", "9007199254740992.5,a"])
def test_no_row_is_lost_or_repeated_where_a_file_is_read_again(diff, small_blocks, late, order, memory):
    def text(shift, order):
        rows = [f"{i},{i + 0.5 + shift * (i % 100 == 0)},a" for i in range(3000)]
        return "\n".join(["id,v,code", *[*rows[:2000], f"-1,{late}", *rows[2000:]][::order]])

    found = diff(text(0, 1), text(1, order), ["id"], memory=memory)
    assert (found.types["v"], found.table.paired, found.table.columns[0].differing) == ("float", 3001, 30)


def test_a_late_cell_makes_earlier_ones_text(diff, small_blocks):
    rest = "2.0\n" * 200 + "1.2.3\n"
    assert not diff(f"version\n1.10\n{rest}", f"version\n1.1\n{rest}").equal


@pytest.mark.parametrize("memory", [None, 1])
def test_a_fault_deep_in_a_joined_file_is_named(diff, small_blocks, memory):
    rows = [f"{i},1\n" for i in range(2000)]
    with pytest.raises(TableError, match="b, line 2002: 3 cells"):
        diff("id,v\n" + "".join(rows), "id,v\n" + "".join(rows[::-1]) + "1,2,3\n", ["id"], memory=memory)


def test_a_damaged_footer_never_aborts_the_process(diff):
    pq.write_table(pa.table({"x": [1.0, None]}), sink := pa.BufferOutputStream(), 1, store_schema=False)
    sound, refused = sink.getvalue().to_pybytes(), 0
    for place in range(len(sound) - 8 - int.from_bytes(sound[-8:-4], "little"), len(sound)):
        try:
            diff(sound, sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        except ParityError:
            refused += 1
    assert refused > 50


@settings(max_examples=200)
@given(st.integers(0, 10_000), st.integers(0, 255))
def test_damaged_parquet_passes_only_if_it_still_holds_the_same_values(diff, place, byte):
    table = pa.table({"id": ["a", "b", "c"], "x": [1.0, None, 2.0]})
    pq.write_table(table, sink := pa.BufferOutputStream(), write_statistics=False, store_schema=False)
    sound = sink.getvalue().to_pybytes()
    data = bytearray(sound)
    data[place % len(data)] = byte
    try:
        found = diff(sound, bytes(data), ["id"])
    except ParityError:
        return
    if found.equal:
        assert pq.ParquetFile(pa.BufferReader(bytes(data))).read().to_pylist() == table.to_pylist()
