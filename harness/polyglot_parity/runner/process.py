"""A child process in a group of its own, with a bounded log and a deadline on every wait."""

import contextlib
import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

LOG_BYTES = 8192
POLL_SECONDS = 0.05  # a grandchild can hold the pipe open after the child has gone


class Child:
    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str], *, talks: bool) -> None:
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            bufsize=0,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._log = b""
        self._truncated = False

    @property
    def returncode(self) -> int | None:
        return self._process.returncode

    @property
    def ending(self) -> str:
        code = self._process.wait()
        return f"exited with status {code}" if code >= 0 else f"was killed ({signal.strsignal(-code)})"

    def send(self, line: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # the wait that follows reports how it ended
            self._process.stdin.write(line + b"\n")

    def wait(self, seconds: float, signal_pattern: re.Pattern[bytes] | None = None) -> str | None:
        """The word that the child signals next, or None once it has exited. Raises TimeoutError."""
        assert self._process.stdout
        deadline = time.monotonic() + seconds
        with selectors.PollSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while (left := deadline - time.monotonic()) > 0:
                exited = self._process.poll() is not None
                if exited:
                    self.kill()
                if not selector.select(0 if exited else min(left, POLL_SECONDS)):
                    if exited:
                        return None
                    continue
                chunk = self._process.stdout.read(65536)
                if not chunk:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        self._process.wait(left)
                        return None
                    break
                if word := self._record(chunk, signal_pattern):
                    return word
        raise TimeoutError

    def _record(self, chunk: bytes, signal_pattern: re.Pattern[bytes] | None) -> str | None:
        text = self._log + chunk
        found = signal_pattern.search(text) if signal_pattern else None
        if found:
            text = text[: found.start()] + text[found.end() :]
        self._truncated |= len(text) > LOG_BYTES
        self._log = text[-LOG_BYTES:]
        return found[1].decode() if found else None

    def take_log(self) -> str:
        """The end of what the child has printed since the last call."""
        log = "[earlier output cut]\n" * self._truncated + self._log.decode(errors="replace")
        self._log, self._truncated = b"", False
        return log.rstrip()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with self._process:
            pass
