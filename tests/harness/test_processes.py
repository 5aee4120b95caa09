"""Implementations that crash, hang, chatter, remember or write nonsense."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import time

import pytest

import polyglot_parity
from helpers import COMMAND, environment
from polyglot_parity.cases import job_for
from polyglot_parity.config import load_project
from polyglot_parity.model.outcome import Answered
from polyglot_parity.runner import Runner
from twins import TOML

LEAVE_A_CHILD = "open('pids', 'a').write(f\"{os.getpid()} {subprocess.Popen(['sleep', '100']).pid} \")"
B = 'command = ["{python}", "-S", "b.py"]\nwarm = true'


def survivors(project):
    pids = (project / "pids").read_text().split()
    assert pids
    for _ in range(50):
        states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True)
        alive = [state for state in states.stdout.split() if not state.startswith("Z")]
        if not alive:
            break
        time.sleep(0.1)
    return alive


@pytest.mark.parametrize(
    ("tweak", "message"),
    [
        ("raise ValueError('boom')", "ValueError: boom"),
        ("sys.exit(4)", "b raised an error"),
        ("os._exit(0)", "b exited with status 0 in the middle of the case"),
        ("os.kill(os.getpid(), 11)", "b was killed (Segmentation fault"),
        ("del tables['scores']", "It must write scores.csv"),
        ("tables['extra'] = stats", "nothing would compare extra.csv"),
        ("(out / 'stats.parquet').write_text('')", "two formats"),
        ("scores[2].append(1)", "scores.csv"),
        ("scores[2][1] = 'high'", "line 3"),
        ("(out / 'rejected.csv').write_text('')", "never both"),
        ("tables = {'rejected': [['code', 'line', 'column', 'message']]}", "a row for every fault"),
        ("faults = [['odd', 'two', '', '']]", "a whole line or none"),
        ("(out / 'versions.json').write_text('[')", "versions.json"),
    ],
)
def test_anything_but_tables_or_a_refusal_is_an_error(twins, tweak, message):
    twins.tweak("b", tweak).parity("check", "s/base").expect(3, message, "polyglot-parity run s/base b")


@pytest.mark.parametrize(
    "litter",
    [
        "(out / 'note.txt').write_text(''); (out.parent / 'note.txt').write_text('')",
        "(out / 'deep/er').mkdir(parents=True)",
        "(out / 'link').symlink_to(Path('cases').resolve())",
        "out.rmdir(); out.symlink_to(Path('cases').resolve())",
        "os.chdir(out)",
        "out.chmod(0o711)",
    ],
)
def test_every_job_gets_an_empty_folder_with_a_new_name(twins, litter):
    twins.write("cases/precious.txt", "mine")
    twins.tweak(
        "b",
        "assert not os.listdir(out) and len(os.listdir(out.parent)) == 3 and not out.is_symlink()",
        "assert len({each['output'] for each in served}) == len(served)",
        "assert out.stat().st_mode == out.parent.stat().st_mode",
        litter,
    )
    project = load_project(twins.path)
    job = job_for(project, project.suites["s"].cases["base"])
    with Runner(project, {"b": 1}) as runner:
        outcomes = [runner.run(["b"], job)["b"] for _ in range(3)]
    assert all(isinstance(outcome, Answered) for outcome in outcomes), outcomes
    assert (twins / "cases/precious.txt").read_text() == "mine"


def test_output_that_links_to_a_shared_file_is_read_before_the_next_job_runs(twins):
    link = "(out / 'scores.csv').symlink_to(Path('shared.csv').resolve())"
    twins.tweak("a", "time.sleep(0.2)").tweak("b", link)
    twins.parity("check", "--jobs", "1", "s/base", "s/double").expect(0, "2 passed")


def test_two_errors_are_not_agreement(twins):
    twins.tweak("ab", "sys.exit(1)").parity("check", "s/blank").expect(3, "0 passed")


def test_a_crash_costs_one_case_and_is_never_retried(twins):
    twins.tweak("b", "if not os.path.exists('once'): open('once', 'w'); os._exit(1)")
    twins.parity("check").expect(3, "2 passed, 0 failed, 1 not verified")


def test_a_hang_is_killed_with_its_children(twins):
    twins.configure(B, f"{B}\ntimeout = 1").tweak("b", LEAVE_A_CHILD, "time.sleep(100)")
    twins.parity("check", "s/base").expect(3, "did not finish in 1 s", "implementations.b.timeout")
    assert not survivors(twins)


def test_starting_has_its_own_timeout_and_is_tried_once(twins):
    twins.write("b.py", "import time; open('starts', 'a').write('.'); time.sleep(100)")
    twins.configure(B, f"{B}\nstart_timeout = 1").parity("check").expect(
        3, "not ready in 1 s", "3 not verified"
    )
    assert (twins / "starts").read_text() == "."
    twins.configure("start_timeout", "timeout").tweak("b", "")
    twins.replace("b.py", "served = []", "served = []; time.sleep(1.5)")
    twins.parity("check").expect(0)


def test_a_missing_runtime_and_a_worker_that_never_serves(twins):
    twins.write("b.py", "print('no adapter here')")
    twins.parity("check").expect(3, "before it was ready", "no adapter here")
    twins.configure('"{python}", "-S", "b.py"', '"no-such-ruby"')
    twins.parity("check").expect(3, 'b cannot start: "no-such-ruby"', "implementations.b.command")


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), OSError(8, "Exec format error")])
def test_each_launch_failure_is_explained(twins, fp, monkeypatch, error):
    class Unlaunchable(fp.program):
        def __eq__(self, other):  # a callback would run too late, once Popen had returned
            raise error

        __hash__ = fp.program.__hash__

    # A fake process has a made-up pid, which must never reach the real killpg.
    monkeypatch.setattr(os, "killpg", lambda *_: pytest.fail("there is nothing to kill"))
    fp.register([Unlaunchable("python"), fp.any()])
    report = polyglot_parity.check(root=twins.path)
    assert report.exit_code == 3
    assert all(error.strerror in finding.title for finding in report.all_findings)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_and_no_scratch_folder(twins, tmp_path, stop):
    twins.tweak("ab", LEAVE_A_CHILD, "time.sleep(100)")
    (tmp_path / "scratch").mkdir()
    env = environment(TMPDIR=str(tmp_path / "scratch"))
    run = subprocess.Popen(
        [*COMMAND, "check", "--json", "report.json"],
        cwd=twins.path,
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while run.poll() is None and not (
        (twins / "pids").exists() and len((twins / "pids").read_text().split()) == 4
    ):
        time.sleep(0.05)
    run.send_signal(stop)
    assert run.communicate(timeout=20)[1].strip() == "Interrupted. Nothing was verified."
    assert run.returncode == 130
    assert not survivors(twins)
    assert not list((tmp_path / "scratch").iterdir())
    assert json.loads((twins / "report.json").read_text())["exit_code"] == 3


def test_a_flood_of_log_changes_no_verdict_and_is_cut(twins):
    flood = "sys.stdout.buffer.write(b'\\xff noise' * 3_000_000); sys.stderr.write('x' * 10**6)"
    twins.tweak("b", flood).parity("check").expect(0)
    ran = twins.tweak("b", flood, "1 / 0").parity("check", "s/base").expect(3, "ZeroDivisionError")
    assert len(ran.text) < 40_000


@pytest.mark.parametrize("fork", ["false", "true"])
def test_a_failure_that_a_fresh_process_does_not_repeat_is_not_drift(twins, fork):
    twins.configure(B, f"{B}\nfork = {fork}").tweak("b", "stats[1][1] += len(served) == 2")
    ran = twins.parity("check").expect(3, "UNSTABLE s/double: b gives one result in a warm worker")
    assert "DRIFT" not in ran.text
    twins.parity("check", "--isolate").expect(0)


def test_the_first_case_is_repeated_last(twins):
    twins.tweak("b", "stats[1][1] += len(served) > 3")
    twins.parity("check").expect(3, "UNSTABLE s/base")
    twins.parity("update").expect(3, "UNSTABLE s/base")


def test_a_new_golden_is_confirmed_in_a_fresh_process(unrecorded):
    unrecorded.tweak("ab", "stats[1][1] += len(served) == 2").parity("update").expect(3, "UNSTABLE s/double")
    assert not (unrecorded / "golden").exists()


def test_workers_stay_warm_and_run_side_by_side(twins):
    meet = "while len(open('pids').read().split()) < 2: time.sleep(0.01)"
    twins.tweak("ab", "len(served) == 1 and open('pids', 'a').write(f'{os.getpid()} ')", meet)
    twins.parity("check", "--jobs", "1").expect(0)
    assert len((twins / "pids").read_text().split()) == 2


def test_a_request_gives_nothing_away_and_inputs_arrive_byte_for_byte(twins):
    data = b'id,x\r\n"0,7",10\r\n\xc3\xa9, 25\nk3,43'
    twins.write("secret_name.csv", data)
    twins.add_case('secret_name = { inputs = { data = "secret_name.csv" }, rejects = "secret_code" }')
    record = "open('seen', 'wb').write(json.dumps(request).encode() + open(data, 'rb').read())"
    twins.tweak("b", "data = request['inputs']['data']", record, "open(data, 'w')").parity(
        "run", "s/secret_name", "b"
    )
    seen = (twins / "seen").read_bytes()
    assert seen.endswith(data)
    assert list(json.loads(seen.removesuffix(data))) == ["suite", "inputs", "params", "output"]
    assert b"secret" not in seen
    assert (twins / "secret_name.csv").read_bytes() == data


def test_a_plain_script_gets_its_arguments_as_text_and_leaves_nothing_running(unrecorded):
    unrecorded.write("run.sh", 'sleep 100 & echo $! >> pids; printf "v\\n%s\\n%s\\n" "$2" "$3" > "$1/t.csv"')
    unrecorded.write(
        TOML,
        """
        implementations.sh.command = ["sh", "run.sh", "{output}", "{param.text}", "{x} {param.flag}"]
        [suites.s]
        implementations = ["sh"]
        params = { text = "$(touch owned); {output}", flag = true }
        tables.t.columns.v = "string"
        cases.only = {}
        """,
    )
    unrecorded.parity("update").expect(0)
    unrecorded.parity("show").expect(0, "$(touch owned); {output}", "{x} true")
    assert not survivors(unrecorded)
    unrecorded.append("run.sh", "; exit 1")
    unrecorded.parity("check").expect(3, "sh exited with status 1")


def test_an_adapter_also_answers_one_request_as_a_script(twins):
    twins.configure(B, 'command = ["{python}", "b.py", "{request}"]').parity("check").expect(0)


@pytest.mark.ruby
@pytest.mark.parametrize("fork", ["false", "true"])
def test_the_ruby_adapter(unrecorded, fork):
    unrecorded.write(
        "w.rb",
        """
        require "parity_worker"
        served = 0
        ParityWorker.serve do |request|
          print "stray", $stdin.read
          served += 1
          raise "boom é" if request["params"]["mode"] == "raise"
          n = request["params"]["mode"] == "count" ? served : 1
          File.write("#{request['output']}/t.csv", "n\\n#{n}\\n")
        end
        """,
    )
    unrecorded.write(
        TOML,
        f"""
        implementations.ruby = {{ command = ["ruby", "w.rb"], warm = true, fork = {fork} }}
        [suites.s]
        implementations = ["ruby"]
        tables.t.columns.n = "int"
        cases = {{ one = {{}}, two = {{}}, count.params.mode = "count", raise.params.mode = "raise" }}
        """,
    )
    (unrecorded / "tmp é").mkdir()
    unrecorded.parity("update", "s/one", "s/two", LC_ALL="C", TMPDIR=str(unrecorded / "tmp é")).expect(0)
    unrecorded.parity("update", "s/one", "s/count").expect(3, "UNSTABLE s/count")
    unrecorded.parity("check", "s/raise").expect(3, "boom é")


def test_run_keeps_the_edited_input_and_the_output(twins):
    twins.parity("run", "s/blank", "a", "-o", "kept").expect(0, "missing_value 3 x blank")
    assert (twins / "kept/input-data.csv").read_text() == "id,x\n007,10\nk2,\nk3,43\n"
    twins.parity("run", "s/base", "a", "-o", "kept").expect(2, "not empty")
    twins.write("mine.csv", "id,x\nme,50\n")
    twins.parity("run", "s", "b", "--input", "data=mine.csv").expect(0, "me 0.5")


def test_progress_shows_on_a_terminal_only(twins):
    twins.tweak("b", "time.sleep(0.3)")
    assert "checking" not in twins.parity("check").expect(0).text
    screen, terminal = pty.openpty()
    with subprocess.Popen([*COMMAND, "check"], cwd=twins.path, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert b"checking [" in shown
    assert b"3 passed" in shown


def test_a_verdict_that_cannot_be_printed_is_not_a_finding(twins):
    closed, pipe = os.pipe()
    os.close(closed)
    with open("/dev/full", "w") as full, open(pipe, "w") as broken:
        for stdout, stderr in ((full, full), (full, subprocess.DEVNULL), (broken, subprocess.DEVNULL)):
            assert (
                subprocess.run([*COMMAND, "check"], cwd=twins.path, stdout=stdout, stderr=stderr).returncode
                == 3
            )


def test_one_report_that_cannot_be_written_leaves_no_other_stale(twins):
    twins.parity("check", "--junit", "report.xml").expect(0)
    twins.tweak("b", "stats[1][1] += 1").parity(
        "check", "--json", "/dev/full", "--junit", "report.xml"
    ).expect(3)
    assert "b moved" in (twins / "report.xml").read_text()
