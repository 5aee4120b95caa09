"""The input grammar: the right values in Python, and the same in Ruby."""

import csv
import io
import json
import random
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import ROOT
from python_impl import pass_fail
from python_impl.shared import sheet
from python_impl.shared.loader import load_table
from python_impl.shared.refusal import Refusal

CASES = ROOT / "cases/pass_fail"
SAVED = [
    "bom_crlf",
    "mixed_line_ends",
    "title_and_blanks",
    "padded_and_quoted",
    "reordered",
    "semicolons",
    "tabs",
]
PIECES = [
    *'"",,;;\t \n\r\v\f\0.-+eE019xK\xa0\ufeff\u2028\x85\u212a\u0130\u0664\xe9',
    *["\r\n", '""', "1e400", "1e-400", "e99999999999999999999", "0" * 36, "1.250", "1,250", "TRAIN"],
]
READ_IN_RUBY = """
require "json"
require "./ruby_fixture/pass_fail"
outcomes = ARGV.map do |path|
  frame = Loader.load_table({ "students" => path }, "students", PassFail::COLUMNS)
  frame.names.to_h { |name| [name, frame[name].to_a] }
rescue Refusal => e
  e.faults.map { |fault| fault.to_a.first(3) }
end
puts JSON.generate(outcomes)
"""


def read(path):
    try:
        return load_table({"students": path}, "students", pass_fail.COLUMNS).to_dict("list")
    except Refusal as refusal:
        return [list(fault[:3]) for fault in refusal.faults]


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(name):
    assert read(CASES / f"{name}.csv") == pd.read_csv(CASES / "students.csv").to_dict("list")


def test_every_fault_is_listed_at_the_line_an_editor_shows(tmp_path):
    path = tmp_path / "students.csv"
    path.write_bytes(
        b'Title\r\n\r\nid,cohort,attendance,practice_hours,passed\r"a\nb",train,1,1,0\n'
        b"c,tarin,,41,x\n\nc,train,0x1A,1,1\nd,train,1\n"
    )
    assert read(path) == [
        ["unknown_cohort", 6, "cohort"],
        ["missing_value", 6, "attendance"],
        ["out_of_range", 6, "practice_hours"],
        ["bad_label", 6, "passed"],
        ["not_a_number", 8, "attendance"],
        ["duplicate_id", 8, "id"],
        ["ragged_row", 9, None],
    ]


@given(st.lists(st.lists(st.text('a",; \t\n\xe9'), min_size=1), min_size=1), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    assert [cells for _, cells in sheet.records(text.getvalue(), separator)] == rows


@pytest.mark.ruby
def test_both_languages_read_damaged_files_alike(tmp_path):
    chance = random.Random(0)
    originals = [(CASES / f"{name}.csv").read_bytes().decode() for name in ["students", *SAVED]]
    paths = [tmp_path / f"{number}.csv" for number in range(2000)]
    for path in paths:
        text = chance.choice(originals)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 3]) :]
        path.write_bytes(text.encode()[: chance.choice([None] * 9 + [chance.randrange(400)])])
    ruby = subprocess.check_output(["bundle", "exec", "ruby", "-e", READ_IN_RUBY, *paths], cwd=ROOT)
    outcomes = json.loads(ruby)
    for path, outcome in zip(paths, outcomes, strict=True):
        assert read(path) == outcome, path.read_bytes()
    assert 100 < sum(isinstance(outcome, dict) for outcome in outcomes) < 1900
