import json
import subprocess
import sys
import tomllib

import pytest

from helpers import Folder
from twins import TOML

SCRIPT = """
import sys
rows = [line.split(",") for line in open(sys.argv[1]).read().split()[1:]]
total = sum(float(x) for _, x in rows) / 7
open(sys.argv[2] + "/fit.csv", "w").write(f"n,total\\n{len(rows)},{total}\\n")
scores = ""
for id, x in rows[::ORDER]:
    scores += f"{id},{float(x) / 3 + GAP},{float(x) > 2},{'' if id == '02' else 5}\\n"
open(sys.argv[2] + "/scores.csv", "w").write("id,p,high,extra\\n" + scores)
"""


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def own_pipeline(folder, gap):
    folder.write("my data.csv", "id,x\n01,1\n02,2\n03,4\n")
    folder.write("one.py", SCRIPT.replace("GAP", "0").replace("ORDER", "1"))
    folder.write("two.py", SCRIPT.replace("GAP", str(gap)).replace("ORDER", "-1"))
    commands = [f"--impl={name}={{python}} {name}.py {{input}} {{output}}" for name in ("one", "two")]
    return ["init", *commands, "--input", "my data.csv"]


def test_the_starter_passes_at_once_and_shows_the_drift_that_it_promises(folder):
    folder.parity("init").expect(0, "wrote polyglot-parity.toml")
    for command in ("update", "check", "audit", "doctor"):
        folder.parity(command).expect(0)
    assert "golden_from" in json.dumps(json.loads((folder / "polyglot-parity.schema.json").read_text()))
    folder.replace("example/port.py", "(len(hours) - 1)", "len(hours)")
    folder.parity("check").expect(1, "port moved", "ddof")


def test_nothing_is_overwritten(folder):
    folder.write("example/port.py", "mine")
    before = folder.snapshot(".")
    folder.parity("init").expect(2, "would overwrite example/port.py")
    assert folder.snapshot(".") == before
    (folder / "example/port.py").unlink()
    folder.parity("init").expect(0)
    folder.write("parity_worker.py", "mine")
    before = folder.snapshot(".")
    folder.parity("init").expect(2, "overwrites nothing")
    folder.parity("init", "--adapters").expect(0, "kept parity_worker.py", "wrote parity_worker.rb")
    assert before.items() < folder.snapshot(".").items()


@pytest.mark.parametrize("has_own", [False, True])
def test_git_leaves_inputs_alone_and_diffs_parquet(folder, has_own):
    if has_own:
        folder.write(".gitattributes", "* text=auto\n")
    folder.parity("init").expect(0)
    subprocess.run(["git", "init", "-q"], cwd=folder.path, check=True)
    paths = ["cases/example/students.csv", "golden/example/baseline/scaler.parquet"]
    said = subprocess.check_output(
        ["git", "check-attr", "text", "diff", "--", *paths], cwd=folder.path, text=True
    )
    assert f"{paths[0]}: text: unset" in said
    assert f"{paths[1]}: diff: parquet" in said
    assert not has_own or (folder / ".gitattributes").read_text() == "* text=auto\n"


def test_tables_keys_types_and_tolerances_are_proposed_from_a_run(folder):
    folder.parity(*own_pipeline(folder, 2e-7)).expect(0, "review scores: extra has nulls")
    config = tomllib.loads((folder / TOML).read_text())
    assert config["implementations"]["two"]["sources"] == ["two.py"]
    assert config["suites"]["main"]["tables"] == {
        "fit": {"columns": {"n": "int", "total": {"rel": 1e-12}}},
        "scores": {
            "key": {"id": "string"},
            "columns": {"p": {"abs": 1e-6}, "high": "bool", "extra": {"type": "int", "nullable": True}},
        },
    }
    folder.parity("update").expect(0)
    folder.parity("check").expect(0)


def test_real_drift_is_never_proposed_as_a_tolerance(folder):
    folder.parity(*own_pipeline(folder, 0.01)).expect(0, "p DIFFERS by up to 0.01")
    folder.parity("update").expect(1, "one and two disagree")


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("no-such-ruby {input} {output}", 3, "cannot start"),
        ("true {input} {output}", 3, "wrote no .csv"),
        (f"{sys.executable} -c 1/0 {{input}} {{output}}", 3, "ZeroDivisionError"),
        ("true", 2, "must take {input}"),
    ],
)
def test_a_command_that_does_not_work_writes_nothing(folder, command, code, message):
    folder.write("in.csv", "x\n1\n")
    folder.parity("init", "--impl", f"x={command}", "--input", "in.csv").expect(code, message)
    assert list(folder.snapshot(".")) == ["in.csv"]


def test_doctor_shows_the_share_of_each_tolerance_in_use(twins):
    twins.tweak("b", "scores[1][1] += 0.00025 * request['params']['scale']")
    twins.parity("doctor").expect(
        0, "s: scores.p abs 0.001 50% b in double", "3 sound", "3 stale: run `update`"
    )


def test_doctor_gives_the_fix_for_each_problem(twins):
    twins.configure('"{python}", "-S", "b.py"', '"no-such-ruby"').add_case("new = {}")
    twins.write("golden/s/base/stats.parquet", "")
    twins.parity("doctor").expect(
        3,
        "NOT FOUND",
        "Install it",
        "2 sound, 1 missing, 1 damaged",
        "git restore",
        "polyglot-parity update s",
    )


def test_doctor_runs_a_suite_that_is_only_audited(folder):
    folder.parity("init").expect(0)
    for case in ("baseline", "more_hours", "blank_cell"):
        folder.replace("polyglot-parity.toml", f"{case} = ", "# ")
    folder.parity("doctor").expect(0)
    folder.write("example/port.py", "syntax error")
    folder.parity("doctor").expect(3, "port exited with status 1")


def test_init_writes_no_configuration_that_would_not_load(folder):
    folder.write("in.csv", "id,x\na,1\n")
    copy = "cp {input} {output}/t.csv"
    folder.parity("init", "--input", "in.csv", "--impl", f"a={copy}", "--impl", f"A={copy}").expect(
        2, "letter case"
    )
    assert not (folder / "polyglot-parity.toml").exists()
