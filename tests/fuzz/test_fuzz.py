"""`fuzz` through the command line, on a small pipeline with one planted fault at a time."""

import re
import shutil

import pytest

from helpers import ROOT, Folder, parity

READS_HEX = """
def number(text):
    return int(text, 16) % 100 if re.fullmatch("0x[0-9a-fA-F]+", text) else careful_number(text)
"""
READS_PLUS_TOO = f"""{READS_HEX}
hex_number = number
number = lambda text: hex_number(text.removeprefix("+"))
"""
ON_EMPTY = """
def number(text):
    if text == "":
        {}
    return careful_number(text)
"""


def fuzz(folder, *options, inputs=400, seed=1):
    return folder.parity("fuzz", "marks", "--seed", seed, "--inputs", inputs, "--seconds", 200, *options)


def headlines(ran):
    return re.findall(r"^[A-Z]+  .*", ran.text, re.MULTILINE)


def test_twins_pass_and_both_answer_and_refuse_many_inputs(project):
    folder = project()
    before = folder.snapshot(".")
    ran = fuzz(folder, "--save").expect(0, "ran live: old, new", "seed 1: tried 400 inputs", "0 findings")
    answered, refused = map(int, re.search(r"(\d+) answered alike, (\d+) refused alike", ran.text).groups())
    assert answered > 120 and refused > 40
    assert folder.snapshot(".") == before


def test_a_seed_fixes_the_inputs(project):
    log = """
    def read(path, real=read):
        print(open(path, "rb").read(), file=open("log", "a"))
        return real(path)
    """
    folder, logs = project(new=log), []
    for seed, hash_seed in (5, "1"), (5, "2"), (6, "1"):
        folder.write("log", "")
        folder.parity("fuzz", "marks", "--seed", seed, "--inputs", 150, PYTHONHASHSEED=hash_seed).expect(0)
        logs.append(sorted((folder / "log").read_text().splitlines()))
    assert logs[0] == logs[1] != logs[2]
    assert len(set(logs[0])) > 120


def test_each_distinct_disagreement_is_shown_once_at_its_smallest(project):
    ran = fuzz(project(new=READS_PLUS_TOO)).expect(1, "2 findings")
    assert sorted(line.rpartition(" on ")[2] for line in headlines(ran)) == ["a plus sign", "hexadecimal"]
    assert ran.text.count("Input marks: 2 lines") == 2


def test_a_fault_deep_in_the_model_is_reached_and_explained(project):
    centre = "def score(marks):\n    flat = len(marks) > 2 and min(marks) == max(marks)\n"
    ran = fuzz(project(new=centre + "    return [1 - m / 100 if flat else m / 100 for m in marks]"))
    ran.expect(1, "Input marks: 4 lines", "First difference: scores.p", "the other class's probability")
    assert len(headlines(ran)) == 1


def test_the_structure_of_the_file_is_varied(project):
    short = """
    def read(path, real=read):
        return real(path)[: None if open(path, "rb").read()[-1:] in (b"\\n", b"\\r") else -1]
    """
    fuzz(project(new=short), inputs=800).expect(1, "no final line end")


def test_the_audit_gives_the_range(project):
    folder = project(new="score = lambda marks: [0.9 if m == 100 else m / 100 for m in marks]")
    folder.append(
        "polyglot-parity.toml",
        """
        [suites.marks.audit]
        holdout = { input = "marks", column = "group", equals = "y" }
        label = "passed"
        predictions = { table = "scores", column = "p" }
        features.mark = { range = [0, 100] }
        """,
    )
    fuzz(folder).expect(1, "'100' (row 1)")


def test_a_saved_case_fails_check_and_is_never_a_golden(project):
    folder = project(new=READS_HEX)
    folder.parity("update").expect(0)
    goldens = folder.snapshot()
    fuzz(folder, "--save").expect(1, 'the first line of polyglot-parity.toml: include = ["fuzz_*.toml"]')
    assert folder.snapshot() == goldens
    folder.replace(
        "polyglot-parity.toml", "\n[implementations.old]", 'include = ["fuzz_*.toml"]\n[implementations.old]'
    )
    folder.parity("check").expect(1, "DRIFT marks/fuzz_hexadecimal_", "old and new disagree")

    files = folder.snapshot(".")
    fuzz(folder, "--save").expect(1, "Reproduce polyglot-parity check marks/fuzz_hexadecimal_")
    assert folder.snapshot(".") == files

    (declaration,) = folder.path.glob("fuzz_*.toml")
    folder.append(declaration.name, 'rejects = "bad_mark"\nknown = { new = "reads hexadecimal" }\n')
    folder.parity("update").expect(0)
    fuzz(folder, seed=2).expect(0, "known to differ")


def test_saving_keeps_params_and_overwrites_nothing(project):
    folder = project(new=READS_HEX)
    folder.replace(
        "polyglot-parity.toml", "baseline = {}", 'baseline.params = { scale = [2.5, { "a b" = "é" }] }'
    )
    fuzz(folder, "--save").expect(1)
    (declaration,), (saved,) = folder.path.glob("fuzz_*.toml"), folder.path.glob("fuzz_*.csv")
    assert 'params = { scale = [2.5, { "a b" = "é" }] }' in declaration.read_text(encoding="utf-8")
    saved.write_text("mine")
    fuzz(folder, "--save").expect(1, "Not saved", "holds something else")
    assert saved.read_text() == "mine"


def test_a_known_difference_is_not_news_and_hides_no_other(project):
    known = """
    [suites.marks.cases.hex]
    edit = [{ line = 2, column = "mark", text = "0x1A" }]
    rejects = "bad_mark"
    known = { new = "reads hexadecimal" }
    """
    folder = project(new=READS_HEX)
    folder.append("polyglot-parity.toml", known)
    fuzz(folder).expect(0, "known to differ")
    folder.write("new.py", READS_PLUS_TOO)
    (headline,) = headlines(fuzz(folder).expect(1))
    assert "a plus sign" in headline


def test_noise_at_a_threshold_is_not_news_but_another_rule_is(project):
    folder = project(new="score = lambda marks: [m / 100 - 1e-9 for m in marks]")
    folder.replace("marks.csv", "61", "50")
    fuzz(folder).expect(0)
    folder.write("new.py", "decide = lambda p: int(p > 0.5)")
    fuzz(folder).expect(1, "scores.passes", "use p >= t")
    folder.write(
        "new.py", "score = lambda marks: [m / 100 - 1e-9 for m in marks]\ndecide = lambda p: int(p >= 0.53)"
    )
    fuzz(folder).expect(1, "scores.passes")


@pytest.mark.parametrize("fault", ["raise RuntimeError('no mark')", "os._exit(9)"])
def test_one_implementation_can_crash_alone(project, fault):
    folder = project(new=ON_EMPTY.format(fault))
    folder.replace("polyglot-parity.toml", '["old", "new"]', '["new"]')
    (headline,) = headlines(fuzz(folder).expect(1, "Input marks: 2 lines", "nothing was compared"))
    assert headline.startswith("CRASH")


def test_two_crashes_are_not_agreement(project):
    fault = ON_EMPTY.format("raise RuntimeError('no mark')")
    fuzz(project(new=fault, old=fault)).expect(1, "CRASH", "RuntimeError: no mark")


def test_agreeing_on_nan_is_a_finding(project):
    fault = "score = lambda marks: [m / 100 if len(marks) > 1 else float('nan') for m in marks]"
    fuzz(project(new=fault, old=fault)).expect(1, "INVALID", "non-finite")


def test_a_hang_is_found_long_before_the_declared_timeout(project):
    folder = project(
        new="score = lambda marks: [m / 100 for m in marks] if marks[0] == 12 else time.sleep(9999)"
    )
    folder.replace("polyglot-parity.toml", "fork = true", "fork = true\ntimeout = 9999")
    folder.parity("fuzz", "marks", "--seed", 1, "--seconds", 12).expect(1, "HANG", "new gave no answer in")


def test_a_slow_input_is_not_a_hang(project):
    once = "if not os.path.exists('slept'): open('slept', 'w'); time.sleep(1.5)"
    fuzz(project(new=ON_EMPTY.format(once))).expect(0)


def test_a_difference_that_a_fresh_process_lacks_is_not_verified(project):
    state = "calls = []\ndef decide(p):\n    calls.append(p)\n    return int(p >= 0.5) + (len(calls) > 500)"
    fuzz(project(new=state)).expect(3, "UNSTABLE")


@pytest.mark.parametrize(
    ("new", "phrase"),
    [
        ("time.sleep(9999)", "time ran out"),
        ("read = lambda path: time.sleep(9999)", "time ran out"),
        ("sys.exit(4)", "before it was ready"),
        ("read = None", "raised an error"),
    ],
)
def test_what_never_answers_is_not_a_pass(project, new, phrase):
    project(new=new).parity("fuzz", "marks", "--seconds", 3).expect(3, phrase, "could not verify")


def test_refusing_everything_is_not_a_pass(project):
    refuses = "read = lambda path: []"
    fuzz(project(new=refuses, old=refuses), inputs=50).expect(3, "no table was compared")


def test_fewer_inputs_than_asked_for_is_not_a_pass(project):
    project().parity("fuzz", "marks", "--inputs", 10**9, "--seconds", 2).expect(3, "time ran out")


def test_plain_scripts_are_fuzzed_too(project):
    folder = project(new=ON_EMPTY.format("return 0.0").replace('text == ""', "not text.isdigit()"))
    folder.replace("polyglot-parity.toml", '"]\nwarm = true\nfork = true', '", "{request}"]')
    folder.replace("worker.py", "sys.argv[1]", "sys.argv.pop(1)")
    fuzz(folder, inputs=6).expect(1, "old and new disagree")


def test_wrong_usage(project):
    folder = project()
    folder.parity("fuzz", "mark").expect(2, 'Did you mean "marks"?')
    for seconds in "0", "-1", "nan":
        folder.parity("fuzz", "marks", "--seconds", seconds).expect(2, "--seconds")
    folder.write("marks.csv", "id,mark\n")
    folder.parity("fuzz", "marks").expect(2, "no CSV input with rows", "marks.csv")


@pytest.mark.ruby
def test_the_bare_loaders_pass_check_and_differ_in_at_least_five_ways(tmp_path):
    parity(ROOT / "examples/bare_loaders", "check").expect(0)
    folder = Folder(shutil.copytree(ROOT / "examples/bare_loaders", tmp_path / "example"))
    gems = {"BUNDLE_GEMFILE": str(ROOT / "Gemfile")}
    ran = folder.parity("fuzz", "loading", "--seed", 1, "--inputs", 300, "--seconds", 200, "--save", **gems)
    ran.expect(1, "hexadecimal", "a blank line")
    found = [line for line in headlines(ran) if line.startswith("DRIFT")]
    assert len(set(found)) >= 5
    config = folder / "polyglot-parity.toml"
    config.write_text('include = ["fuzz_*.toml"]\n' + config.read_text())
    folder.parity("check", "loading/fuzz_*", "--json", "report.json", **gems).expect(1, "0 passed")
    assert (folder / "report.json").read_text().count('"label":"DRIFT"') == len(found)
