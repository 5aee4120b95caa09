"""The folders in which jobs get their inputs and leave their output."""

import contextlib
import itertools
import json
import os
import shutil
from collections import deque
from pathlib import Path
from typing import Any

from polyglot_parity.model.outcome import Job


class Folders:
    """Each is emptied and renamed for a later job, since removing one can take longer than a small job."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._numbers = itertools.count()
        scratch.mkdir()
        self._mode = scratch.stat().st_mode  # that of a folder which no job has changed, or made a link
        self._empty: deque[Path] = deque()

    def take(self) -> Path:
        folder = self._scratch / str(next(self._numbers))
        try:
            self._empty.pop().rename(folder)
        except (IndexError, OSError):
            (folder / "output").mkdir(parents=True)
        return folder

    def give_back(self, folder: Path) -> None:
        with contextlib.suppress(OSError):
            output = f"{folder}/output"
            if os.lstat(folder).st_mode == os.lstat(output).st_mode == self._mode:
                for path in [f"{level}/{name}" for level in (output, folder) for name in os.listdir(level)]:
                    if path != output:
                        os.unlink(path)
                self._empty.append(folder)
                return
        shutil.rmtree(folder, ignore_errors=True)


def write_request(job: Job, folder: Path) -> dict[str, str]:
    """Lay a job out in a folder, and return what the placeholders of a command stand for."""
    output, request = f"{folder}/output", f"{folder}/request.json"
    inputs = {}
    for name, source in job.inputs.items():
        # A copy: the original's path could give the case away, and an implementation could write to it.
        suffix = "".join(source.path.suffixes[-2:]) if source.path.suffix == ".gz" else source.path.suffix
        inputs[name] = f"{folder}/input-{name}{suffix}"
        if source.content is None:
            shutil.copyfile(source.path, inputs[name])
        else:
            Path(inputs[name]).write_bytes(source.content)
    body = {"suite": job.suite.name, "inputs": inputs, "params": job.params, "output": output}
    Path(request).write_bytes(json.dumps(body, default=str).encode())
    values = {"request": request, "output": output, "suite": job.suite.name}
    values |= {f"input.{name}": path for name, path in inputs.items()}
    return values | {f"param.{name}": _argument(value) for name, value in job.params.items()}


def _argument(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
