"""Makes a Python function a warm worker for polyglot-parity. Standard library only.

For example::

    from parity_worker import serve

    def handle(request):  # a dict: suite, inputs, params, output
        ...  # write <table>.csv, or rejected.csv, into request["output"]

    serve(handle)
"""

import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

Handler = Callable[[dict[str, Any]], object]


def serve(handle: Handler) -> None:
    """Answer requests until standard input closes. Started by hand, answer the one named as an argument."""
    token = os.environ.pop("PARITY_TOKEN", None)
    if token is None:
        if len(sys.argv) != 2:
            sys.exit("Give one request file, or declare this implementation with warm = true.")
        sys.exit(0 if _answer(handle, sys.argv[1]) else 1)
    # Private copies, so that a pipeline that reads stdin or closes stdout cannot break the conversation.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb", buffering=0) as signals:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

        def signal(word: str) -> None:
            _flush()
            signals.write(f"{token} {word}\n".encode())

        signal("forking")
        for line in requests:
            answer = _answer_in_child if line.startswith(b"fork ") else _answer
            path = os.fsdecode(line.removeprefix(b"fork ").rstrip(b"\n"))
            signal("done" if answer(handle, path) else "failed")


def _answer(handle: Handler, path: str) -> bool:
    try:
        handle(json.loads(Path(path).read_bytes()))
    except SystemExit as stop:
        if stop.code:
            traceback.print_exc()
        return not stop.code
    except Exception:
        traceback.print_exc()
        return False
    return True


def _answer_in_child(handle: Handler, path: str) -> bool:
    child = os.fork()
    if child == 0:
        answered = False
        try:
            answered = _answer(handle, path)
            _flush()
        finally:
            os._exit(0 if answered else 1)
    return os.waitpid(child, 0)[1] == 0


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
