"""Goldens under damage, interruption, concurrency, Git and later releases."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import COMMAND, Folder, environment
from polyglot_parity.golden.content import digest_values
from polyglot_parity.model.schema import Schema
from polyglot_parity.tables import parquet_bytes, read_table

BASE = "golden/s/base"


def rewrite(project, **changes):
    path = project / f"{BASE}/scores.parquet"
    pq.write_table(
        pa.table(pq.read_table(path).to_pydict() | changes), path, compression="gzip", row_group_size=2
    )


DAMAGE = {
    "truncated": lambda p: p.write(
        f"{BASE}/scores.parquet", (p / f"{BASE}/scores.parquet").read_bytes()[:60]
    ),
    "table deleted": lambda p: (p / f"{BASE}/scores.parquet").unlink(),
    "value edited within tolerance": lambda p: rewrite(p, p=[0.1000001, 0.25, 0.43]),
    "summary edited": lambda p: p.replace(f"{BASE}/summary.txt", "0.43", "0.44"),
    "summary deleted": lambda p: (p / f"{BASE}/summary.txt").unlink(),
    "tolerance edited": lambda p: p.replace(f"{BASE}/record.json", "0.001", "0.1"),
    "merge conflict": lambda p: p.write(f"{BASE}/record.json", "<<<<<<< HEAD\n"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_golden_is_never_a_pass_and_is_replaced_only_with_a_reason(twins, damage):
    DAMAGE[damage](twins)
    twins.parity("check").expect(3, "s/base: its golden is damaged", "git restore golden/s/base")
    twins.parity("check", "--changed").expect(3, "its golden is damaged")
    twins.parity("update").expect(3)
    twins.parity("update", "--reason", "repair").expect(0)
    twins.parity("check").expect(0)


def test_other_bytes_with_the_same_values_are_the_same_golden(twins):
    rewrite(twins)
    before = twins.snapshot()
    twins.parity("check", "--changed").expect(0, "3 skipped")
    twins.parity("update").expect(0, "3 unchanged")
    assert twins.snapshot() == before


def test_a_later_format_is_refused_and_never_overwritten(twins):
    twins.replace(f"{BASE}/record.json", '"format": 1', '"format": 2')
    twins.parity("check").expect(3, "format 2", "Upgrade")
    twins.parity("update", "--reason", "x").expect(3, "format 2")


def test_a_store_of_format_1_opens_whole(tmp_path):
    """The store in format_1/ is frozen: never record it again."""
    project = Folder(shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "project"))
    (project / "config.toml").rename(project / "polyglot-parity.toml")
    before = project.snapshot()
    project.parity("check").expect(0, "3 passed")
    project.parity("check", "--changed").expect(0, "3 skipped")
    project.parity("show").expect(
        0, "9007199254740993", "-inf", "é", "bad_label 2 passed", "as port gives it"
    )
    project.parity("update").expect(0, "3 unchanged")
    assert project.snapshot() == before
    for path in (project / "golden").rglob("*.parquet"):
        pq.write_table(pq.read_table(path), path, compression="none")
    project.parity("check").expect(0, "3 passed")


KILLED_AT_STEP = """
import os, signal, sys
from polyglot_parity.cli import main
left = int(sys.argv.pop(1))
def hook(event, args):
    global left
    writes = event == "open" and args[1] and "w" in args[1]
    if (writes or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir")) and "/golden" in str(args[0]):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
main()
"""


def test_an_update_killed_at_any_step_loses_nothing_is_detected_and_can_be_run_again(twins, tmp_path):
    twins.tweak("ab", "stats[1][2] = 9").configure("double = {", "# {").configure("blank = {", "# {")
    shutil.rmtree(twins / "golden/s/double")
    arguments = ["update", "--prune", "--reason", "nine"]
    old = twins.snapshot()
    finished = Folder(shutil.copytree(twins.path, tmp_path / "finished"))
    finished.parity(*arguments).expect(0)
    new = finished.snapshot()
    seen = set()
    for step in range(200):
        project = Folder(shutil.copytree(twins.path, tmp_path / str(step)))
        command = [sys.executable, "-c", KILLED_AT_STEP, str(step), *arguments]
        if subprocess.run(command, cwd=project.path, env=environment(), capture_output=True).returncode == 0:
            break
        state = project.snapshot()
        if (key := tuple(sorted(state.items()))) in seen:
            continue
        seen.add(key)
        assert all(state.get(path) in (old[path], new[path]) for path in old.keys() & new.keys())
        if state not in (old, new):
            project.parity("check").expect(3, "An update was interrupted")
        project.parity(*arguments).expect(0)
        assert project.snapshot() == new
    assert len(seen) > 10
    assert project.snapshot() == new


def test_two_updates_at_once_take_turns(unrecorded):
    unrecorded.tweak("a", "os.mkdir('busy'); time.sleep(0.2); os.rmdir('busy')")
    options = {"cwd": unrecorded.path, "env": environment(), "stdout": subprocess.PIPE, "text": True}
    updates = [subprocess.Popen([*COMMAND, "update", "--jobs=1"], **options) for _ in range(2)]
    assert sorted(update.communicate()[0].splitlines()[-1] for update in updates) == ["3 new", "3 unchanged"]
    unrecorded.parity("check").expect(0)


def test_a_full_disk_changes_nothing(twins):
    before = twins.snapshot()
    twins.tweak("ab", "stats[1][2] = 9")
    limited = "from resource import *; setrlimit(RLIMIT_FSIZE, (600, 600)); import polyglot_parity.__main__"
    command = [sys.executable, "-B", "-c", limited, "update", "--reason", "x"]
    done = subprocess.run(command, cwd=twins.path, env=environment(), capture_output=True, text=True)
    assert (done.returncode, twins.snapshot()) == (3, before)
    assert "Cannot write to golden/" in done.stderr
    assert not (twins / "golden/.update").exists()


def test_a_read_only_store_can_be_checked_and_is_never_half_updated(twins):
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not here to drop that")
    as_user = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    (twins / "golden/s/double").chmod(0o555)
    before = twins.snapshot()

    def run(*arguments):
        command = [*as_user, *COMMAND, *arguments]
        return subprocess.run(command, cwd=twins.path, env=environment(), capture_output=True, text=True)

    assert run("check").returncode == 0
    twins.tweak("ab", "stats[1][2] = 9")
    refused = run("update", "--reason", "x")
    assert (refused.returncode, twins.snapshot()) == (3, before)
    assert "golden/s/double is read-only" in refused.stderr


def git(project, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=project.path, check=True, capture_output=True)


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-m", "step")


def test_two_branches_that_each_add_a_case_merge_without_conflict(twins):
    twins.configure("[implementations.a]", 'include = ["more/*.toml"]\n[implementations.a]')
    twins.write("more/empty.toml", "")
    git(twins, "init", "-b", "main")
    commit(twins)
    for scale in (3, 4):
        git(twins, "switch", "-c", f"times{scale}", "main")
        twins.write(f"more/{scale}.toml", f"suites.s.cases.times{scale}.params.scale = {scale}")
        twins.parity("update").expect(0, "1 new")
        commit(twins)
    git(twins, "merge", "times3", "-m", "merge")
    twins.parity("check", "--changed").expect(0, "5 skipped")


def test_show_against_a_commit_gives_old_and_new_values_and_the_reason(twins):
    git(Folder(twins.path.parent), "init")
    twins.write(".gitattributes", "golden export-ignore\n")
    commit(twins)
    twins.parity("show", "--against", "HEAD").expect(0, "No golden has changed")
    twins.tweak("ab", "stats[1][2] = 9").configure("double =", "twice =").configure(
        "abs = 1e-3", "abs = 1e-2"
    )
    twins.parity("update", "--prune", "--reason", "count more").expect(0)
    twins.parity("show", "--against", "HEAD").expect(
        0,
        "feature old new off by x 3 9 +6",
        "is now abs 0.01",
        "Reason count more",
        "REMOVED s/double",
        "NEW s/twice",
    )
    twins.parity("show", "--against=--output=x").expect(2, "Git cannot read")
    commit(twins)
    twins.tweak("ab", "stats[1][2] = 9 + ('b' in sys.argv[0] and request['params']['scale'] == 2)")
    twins.configure("twice = {", 'twice = { known = { b = "half done" },').parity("update").expect(0)
    twins.parity("show", "--against", "HEAD").expect(0, "b is now known to differ: half done", "x 9 10 +1")


def test_a_crlf_checkout_in_an_odd_folder_under_the_c_locale(twins, tmp_path):
    twins.write(".gitattributes", "*.csv -text\n*.parquet binary\n")
    git(twins, "init")
    commit(twins)
    clone = type(twins)(tmp_path / "mes données (2)")
    git(twins, "clone", "-c", "core.autocrlf=true", ".", str(clone.path))
    assert b"\r\n" in (clone / f"{BASE}/summary.txt").read_bytes()
    clone.parity("check", "--without", "b", LC_ALL="C").expect(0, "3 passed")
    clone.parity("update", LC_ALL="C").expect(0, "3 unchanged")
    clone.tweak("b", "scores[1][0] = 'Zoë'").parity("check", LC_ALL="C").expect(1, "Zoë")


CELLS = {
    pa.float64(): st.floats(),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.string(): st.text(max_size=4),
    pa.bool_(): st.booleans(),
}


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 6))
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))
    cells = [draw(st.lists(st.none() | CELLS[kind], min_size=rows, max_size=rows)) for kind in kinds]
    return pa.table({f"c{n}": pa.array(cells[n], kind) for n, kind in enumerate(kinds)})


@given(tables(), st.integers(0, 6))
def test_a_table_survives_the_round_trip_and_its_digest_ignores_chunks(tmp_path_factory, table, cut):
    path = tmp_path_factory.getbasetemp() / "round_trip.parquet"
    path.write_bytes(parquet_bytes(table))
    back = read_table(path, Schema())
    assert repr(back.to_pydict()) == repr(table.to_pydict())
    assert digest_values(back) == digest_values(pa.concat_tables([table[:cut], table[cut:]]))


@given(tables(), tables())
def test_digests_differ_exactly_when_values_do(a, b):
    same = a.schema == b.schema and repr(a.to_pydict()) == repr(b.to_pydict())
    assert (digest_values(a) == digest_values(b)) == same


@pytest.mark.parametrize(
    ("a", "b"), [(["ab", "c"], ["a", "bc"]), (["", None], [None, ""]), ([0.0, None], [None, 0.0])]
)
def test_digests_keep_near_misses_apart(a, b):
    assert digest_values(pa.table({"c": a})) != digest_values(pa.table({"c": b}))
