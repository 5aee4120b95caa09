import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import Folder

CLEAN = "id,score,name\n007,1.5,Ann\n8,2.25,Bo\n9,,Cy\n"


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path)
    folder.write("a.csv", CLEAN)
    return folder


def write(folder, name, **columns):
    pq.write_table(pa.table(columns), folder / name)


def test_a_difference_is_counted_and_shown(folder):
    folder.write("b.csv", "id,score,extra\n8,2.5,1\n007,1.5001,1\n7,1,1\n")
    arguments = "diff", "a.csv", "b.csv", "--key", "id", "--abs", "0.001"
    folder.parity(*arguments).expect(
        1,
        "DIFFERENT a.csv and b.csv 2 rows paired by id, 1 column compared (floats: abs 0.001)",
        "1 column only in a.csv: name 1 column only in b.csv: extra",
        "1 key only in a.csv: 9 1 key only in b.csv: 7",
        "score: worst 1 of 1 id a.csv b.csv gap 8 2.25 2.5 0.25",
    )
    report = folder.report(*arguments)
    assert (report["equal"], report["table"]["columns"][0]["differing"]) == (False, 1)


def test_a_failed_run_leaves_no_earlier_verdict(folder):
    assert folder.report("diff", "a.csv", "a.csv")["equal"]
    report = folder.report("diff", "a.csv", "gone.csv")
    assert not report["equal"]
    assert "gone.csv" in report["error"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", "\t").rstrip().encode(),
        b"Scores,,\nExported today,,\n,,\n" + CLEAN.encode(),
        CLEAN.replace("\n", "\n\n").encode() + b",,\n",
        CLEAN.replace("\n", ",,\n").encode(),
        b'"name","id","score"\n"Ann","007","1.50"\n"Bo","8", 2.25\n"Cy","9",\n',
    ],
    ids=["windows", "semicolons", "tabs", "title", "empty rows", "empty columns", "quoted"],
)
def test_csv_as_people_save_it(folder, saved):
    folder.write("b.csv", saved)
    folder.parity("diff", "a.csv", "b.csv", "--key", "id").expect(0, "3 rows paired by id, 2 columns")


def test_a_first_row_is_never_taken_for_a_title(folder):
    folder.write("a.csv", ",x\n0,1\n1,2\n2,3\n")
    folder.write("b.csv", ",y\n0,1\n1,2\n2,3\n")
    folder.parity("diff", "a.csv", "b.csv").expect(1, "3 rows", "only in b.csv: y")


def test_lines_skipped_in_both_files_must_match_unless_a_key_confirms_the_header(folder):
    folder.write("a.csv", "Monday\n" + CLEAN)
    folder.write("b.csv", "Tuesday\n" + CLEAN)
    folder.parity("diff", "a.csv", "b.csv").expect(3, "differ above what seems to be their header")
    folder.parity("diff", "a.csv", "b.csv", "--key", "id").expect(
        0, "1 line above the header went uncompared"
    )


def test_decimal_commas_are_named_and_read_on_request(folder):
    folder.write("b.csv", CLEAN.replace(",", ";").replace(".", ","))
    folder.parity("diff", "a.csv", "b.csv").expect(1, "b.csv holds '1,5'", "--decimal-comma")
    folder.parity("diff", "a.csv", "b.csv", "--decimal-comma").expect(0)


def test_nested_columns_are_compared_and_said_to_be(folder):
    write(folder, "a.parquet", v=[[1.0, 2.0]])
    write(folder, "b.parquet", v=[[1.0, 2.01]])
    folder.parity("diff", "a.parquet", "b.parquet").expect(1, "[1.0, 2.01]", "v is nested")
    folder.parity("diff", "a.parquet", "b.parquet", "--abs", "0.1").expect(0, "v is nested")
    folder.parity("diff", "a.parquet", "b.parquet", "--key", "v").expect(2, "cannot be a key")


def test_cells_cannot_drive_the_terminal(folder):
    folder.write("a.csv", "\x1b[2Jv\n\x1b[31m\n")
    folder.write("b.csv", "\x1b[2Jv\nred\n")
    assert "[31m" in folder.parity("diff", "a.csv", "b.csv").expect(1).text.replace("\x1b[", "")


@pytest.mark.parametrize(
    ("arguments", "code", "phrase"),
    [
        ("a.csv a.csv --key ID", 2, 'a.csv has no key column "ID". It has "id"'),
        ("a.csv unnamed.csv", 3, "unnamed.csv: column 2 has values but no name"),
        ("a.csv gone.csv", 2, "gone.csv is not a file"),
        ("a.csv a.csv --abs nan", 2, "give a finite number"),
        ("a.csv a.csv --json a.csv", 2, "would overwrite a.csv"),
        ("int.parquet text.parquet", 2, "id is int in int.parquet but string in text.parquet"),
        ("a.csv int.parquet", 2, "id is int in the other file, but a.csv holds '007'"),
        ("a.csv other.csv", 2, "share no column"),
        ("int.parquet cut.parquet", 3, "cut.parquet is not readable Parquet"),
        ("a.csv latin.csv", 3, "latin.csv, line 2: the text is not UTF-8"),
        ("other.csv other.csv", 3, "nothing was compared"),
        ("empty.parquet empty.parquet", 3, "nothing was compared"),
    ],
)
def test_refusals_name_their_cause(folder, arguments, code, phrase):
    write(folder, "int.parquet", id=[7])
    write(folder, "text.parquet", id=["7"])
    write(folder, "empty.parquet", id=pa.array([], pa.int64()))
    folder.write("cut.parquet", (folder / "int.parquet").read_bytes()[:-9])
    folder.write("unnamed.csv", "id,\n" + "1,\n" * 200 + "2,x\n")
    folder.write("other.csv", "p,q")
    folder.write("latin.csv", CLEAN.replace("Ann", "Zoé").encode("latin-1"))
    folder.parity("diff", *arguments.split()).expect(code, phrase)
    assert (folder / "a.csv").read_text() == CLEAN


def test_a_join_too_large_for_memory_asks_for_duckdb(folder):
    write(folder, "a.parquet", id=list(range(50_000)))
    write(folder, "b.parquet", id=list(range(50_000))[::-1])
    arguments = ["diff", "a.parquet", "b.parquet", "--key", "id", "--memory", "1MB"]
    folder.parity(*arguments).expect(0, "50,000 rows")
    without = "import sys; sys.modules['duckdb'] = None; from polyglot_parity.cli import main; main()"
    ran = subprocess.run(
        [sys.executable, "-c", without, *arguments], cwd=folder.path, capture_output=True, text=True
    )
    assert ran.returncode == 3
    assert "polyglot-parity[duckdb]" in ran.stderr
