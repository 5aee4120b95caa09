"""Mistakes in the configuration, includes, and edits to inputs."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import parity
from polyglot_parity.cases import apply_edits
from polyglot_parity.config import load_project
from polyglot_parity.errors import UsageError
from polyglot_parity.model.project import Edit
from twins import CONFIG, TOML


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "abs = 1e-3",
            "abss = 1e-3",
            'suites.s.tables.scores.columns.p.abss: unknown key. Did you mean "abs"?',
        ),
        ("golden_from", "golden_form", 'suites.s.golden_form: unknown key. Did you mean "golden_from"?'),
        ("[suites.s]", "[suite.s]", 'suite: unknown key. Did you mean "suites"?'),
        (
            'column = "x"',
            'colum = "x"',
            'suites.s.cases.blank.edit[0].colum: unknown key. Did you mean "column"?',
        ),
        ("scale = 2", "scael = 2", 'cases.double.params.scael: unknown key. Did you mean "scale"?'),
        ('n = "int"', 'n = "integer"', "columns.n: Invalid enum value 'integer'. The choices are"),
        ('n = "int"', 'n = { type = "int", abs = 1 }', '"int" is always exact'),
        ("abs = 1e-3", "abs = -1", "columns.p.abs: Expected `float` >= 0"),
        ("abs = 1e-3", "abs = inf", "columns.p.abs: Expected `float` <="),
        ("abs = 1e-3", "abs = nan", "columns.p.abs"),
        ("abs = 1e-3", 'error = "e"', "`error` and `cap` go together"),
        ("rel = 1e-9", 'error = "n", cap = 1', "never compared"),
        ('["{python}", "-S", "a.py"]', '"python a.py"', "implementations.a.command: Expected `array`"),
        ('"a.py"]\nwarm = true', '"a.py", "{ouput}"]', 'Did you mean "output"?'),
        ('"a.py"]\nwarm = true', '"a.py", "{param.scal}"]', 'Did you mean "scale"?'),
        ('"a.py"]\nwarm', '"a.py", "{output}"]\nwarm', "a warm worker serves many cases"),
        ('["a", "b"]', '["a", "c"]', '"c" is not a declared implementation'),
        ('["a", "b"]', '["a", "a"]', "each once"),
        ("base = {}", 'base = { known = { a = "x", b = "y" } }', "names every implementation"),
        ("base = {}", '"../up" = {}', "Rename it"),
        ("base = {}", "base = {}\nBase = {}", "only in letter case"),
        ("tables.scores", "tables.rejected", "Rename the table"),
        ("scale = 2", "scale = nan", "JSON has no nan"),
        ("base = {}", "base = {", "cannot be read as TOML"),
        ("base = {}", "base.params.deep = " + "[" * 5000 + "]" * 5000, "nested"),
        ("[implementations.a]", 'include = ["case/*.toml"]\n[implementations.a]', "matches no file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_place(unrecorded, old, new, message):
    unrecorded.configure(old, new).parity("check").expect(2, TOML, message)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"data.csv"', '"gone.csv"', 'the input "data" is not a file: gone.csv'),
        ("line = 3", "line = 30", "s/blank: cannot edit data.csv: it has lines 1 to 4"),
        ('column = "x"', 'column = "y"', 's/blank: cannot edit data.csv: its header does not name "y"'),
    ],
)
def test_a_case_that_cannot_be_built(twins, old, new, message):
    twins.configure(old, new).parity("check").expect(2, message)


def test_limits_and_encodings(unrecorded, tmp_path):
    parity(tmp_path, "check").expect(2, "polyglot-parity init")
    unrecorded.write(TOML, CONFIG.encode("utf-16"))
    unrecorded.parity("check").expect(2, "Save it as UTF-8")
    unrecorded.write(TOML, "#" * 9 * 2**20)
    unrecorded.parity("check").expect(2, "limit of 8 MiB")
    unrecorded.write(TOML, CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    unrecorded.parity("update").expect(0)


def test_included_paths_are_relative_to_their_file_and_the_search_walks_up(twins):
    twins.configure("[implementations.a]", 'include = ["*.toml", "more/*.toml"]\n[implementations.a]')
    twins.write("more/case.toml", 'suites.s.cases.mine.inputs.data = "data.csv"')
    twins.write("more/data.csv", "id,x\nme,50\n")
    parity(twins / "more", "run", "s/mine", "a").expect(0, "me 0.5")
    twins.write("more/typo.toml", "suites.s.cases.other.reject = 'x'")
    twins.parity("check").expect(2, "more/typo.toml: suites.s.cases.other.reject")
    twins.write("more/typo.toml", "suites.s.cases.base = {}")
    twins.parity("check").expect(2, "suites.s.cases.base: is also declared in polyglot-parity.toml")


TOML_VALUES = st.recursive(
    st.sampled_from(["1", "-1.5", "true", '""', '"a"', '"int"', '"{request}"', "2027-01-02", "inf"]),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(
            st.sampled_from(["a", "abs", "type", "error", "line", "data", "edit"]), inner, max_size=2
        ).map(lambda items: "{" + ", ".join(f"{key} = {value}" for key, value in items.items()) + "}")
    ),
)
SETTINGS = [line for line in CONFIG.splitlines() if " = " in line]


@given(st.sampled_from(SETTINGS), TOML_VALUES)
def test_any_value_anywhere_is_accepted_or_refused_with_the_file_named(tmp_path_factory, line, value):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_text(CONFIG.replace(line, f"{line.partition(' = ')[0]} = {value}"))
    try:
        suite = load_project(path).suites["s"]
    except UsageError as error:
        assert str(error).startswith("any.toml: ")
    else:
        assert suite.golden_from in suite.implementations
        assert json.dumps([case.params for case in suite.cases.values()], allow_nan=False)


CELL = st.text(alphabet='ab,;" é', max_size=4)


@given(
    rows=st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=3),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    top=st.sampled_from(["", "\ufeff", "Results\n\n"]),
    column=st.integers(0, 2),
    text=CELL,
)
def test_an_edit_changes_one_cell_and_no_other_line(rows, separator, ending, top, column, text):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=ending).writerows([["ID", " X ", "y"], *rows])
    before = (top + file.getvalue()).encode()
    line = top.count("\n") + 2
    after = apply_edits(before, [Edit(line, text, ["id", "x", "y"][column])]).splitlines(keepends=True)
    edited = after.pop(line - 1).decode()
    assert edited.endswith(ending)
    assert next(csv.reader([edited], delimiter=separator)) == [
        *rows[0][:column],
        text,
        *rows[0][column + 1 :],
    ]
    assert after == [kept for n, kept in enumerate(before.splitlines(keepends=True), 1) if n != line]
