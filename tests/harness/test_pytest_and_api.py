import socket
import subprocess
import sys
import time
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import polyglot_parity
from helpers import Folder, Ran, environment

COUNT_STARTS = "len(served) == 1 and open('starts', 'a').write('.')"


def run_pytest(project, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *arguments]
    return Ran(subprocess.run(command, cwd=project.path, env=environment(), capture_output=True, text=True))


def test_one_item_a_case_on_warm_workers_even_with_testpaths(twins):
    twins.write("pytest.ini", "[pytest]\ntestpaths = tests")
    twins.write("tests/test_own.py", "def test_own(): pass")
    twins.tweak("b", COUNT_STARTS)
    run_pytest(twins, "-v").expect(0, "polyglot-parity.toml::s/double PASSED", "4 passed")
    assert (twins / "starts").read_text() == "."
    run_pytest(twins, "-n", "2").expect(0, "4 passed")


def test_failures_read_as_on_the_command_line_and_can_be_selected(twins):
    twins.tweak("b", "stats[1][1] += request['params']['scale'] - 1")
    finding = twins.parity("check").expect(1).text.partition("ran live")[0]
    run_pytest(twins).expect(1, " ".join(finding.split()), "1 failed, 2 passed")
    assert "passed" not in run_pytest(twins, "--lf").expect(1, "1 failed").text
    run_pytest(twins, "-k", "blank").expect(0, "1 passed, 2 deselected")


def test_orphans_state_and_bad_configuration_fail(twins):
    run_pytest(twins, "--parity-changed").expect(0, "3 skipped")
    run_pytest(twins, "--parity-without", "b").expect(0, "not run: b (in 3 of the cases)")
    twins.tweak("b", "stats[1][1] += len(served) > 3")
    run_pytest(twins).expect(1, "UNSTABLE s/base")
    run_pytest(twins, "--parity-without", "b").expect(1, "STALE")
    twins.tweak("b", "").configure("double = {", "# {")
    run_pytest(twins).expect(1, "ORPHAN golden/s/double", "1 failed, 2 passed")
    twins.configure("warm", "wram")
    run_pytest(twins).expect(2, 'Did you mean "warm"?')


def test_an_audit_is_an_item_and_a_function(tmp_path):
    project = Folder(tmp_path)
    project.parity("init").expect(0)
    run_pytest(project, "-k", "audit").expect(0, "1 passed")
    assert polyglot_parity.audit(root=tmp_path)
    project.replace("example/port.py", ' if row["cohort"] == "train"', "")
    run_pytest(project, "-k", "audit").expect(1, "LEAK", "port")
    assert polyglot_parity.audit("example", root=tmp_path).exit_code == 1


def test_xdist_socket_workers_on_loopback(twins):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    script = find_spec("execnet.script.socketserver").origin
    with (twins / "server.log").open("w") as log:
        server = subprocess.Popen([sys.executable, "-u", script, address], cwd=twins.path, stdout=log)
    try:
        while server.poll() is None and "Entering Accept loop" not in (twins / "server.log").read_text():
            time.sleep(0.05)
        run_pytest(twins, "--dist=load", "--tx", f"socket={address}//chdir={twins.path}").expect(
            0, "3 passed"
        )
    finally:
        server.kill()
        server.wait()


def test_other_projects_load_nothing_but_the_hook(tmp_path):
    project = Folder(tmp_path)
    project.write(
        "test_other.py",
        """
        import sys
        def test_modules():
            ours = {m for m in sys.modules if m.startswith(("polyglot", "pyarrow", "msgspec", "click"))}
            assert ours == {"polyglot_parity", "polyglot_parity.pytest_plugin"}
        """,
    )
    run_pytest(project).expect(0, "1 passed")


def test_a_report_is_true_only_when_verified(twins):
    assert polyglot_parity.check(root=twins.path)
    twins.tweak("b", "stats[1][1] += 1")
    report = polyglot_parity.check("s/base", root=twins.path)
    assert not report
    assert report.cases[0].moved == ("b",)
    assert "DRIFT  s/base: b moved" in polyglot_parity.as_text(report)
    with pytest.raises(polyglot_parity.UsageError, match="selects no case"):
        polyglot_parity.check("nothing", root=twins.path)
    with pytest.raises(polyglot_parity.UsageError, match="does not exist"):
        polyglot_parity.check(root=twins / "mistyped")


def test_the_assertion_on_two_tables(tmp_path):
    import pandas as pd

    left = pa.table({"id": [1, 2], "p": [0.25, 0.5]})
    right = pd.DataFrame({"id": [2, 1], "p": [0.5001, 0.25]})
    pq.write_table(left, tmp_path / "left.parquet")
    polyglot_parity.assert_tables_match(tmp_path / "left.parquet", right, key="id", abs=1e-3)
    with pytest.raises(AssertionError, match=r"0\.5001"):
        polyglot_parity.assert_tables_match(left, right, key="id")
    with pytest.raises(AssertionError):
        polyglot_parity.assert_tables_match(left, right, abs=1e-3)
    with pytest.raises((AssertionError, polyglot_parity.ParityError)):
        polyglot_parity.assert_tables_match(left[:0], left[:0])
