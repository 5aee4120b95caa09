"""Writes a failure as a case, beside the suite's declaration. Never a golden, and never over another file."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from polyglot_parity.config import load_project
from polyglot_parity.errors import ParityError
from polyglot_parity.fuzz.search import Failure
from polyglot_parity.fuzz.seeds import SAVED_PREFIX
from polyglot_parity.model.outcome import Rejected
from polyglot_parity.model.project import Project


def save(project: Project, failure: Failure) -> tuple[tuple[str, str], ...]:
    """Returns what to tell the user. The name comes from the content, so saving twice writes nothing new."""
    job, folder = failure.trial.job(), failure.trial.seed.job.suite.declared_in.parent
    contents = {name: source.content for name, source in job.inputs.items() if source.content is not None}
    digest = hashlib.sha256(repr((job.suite.name, contents, job.params)).encode()).hexdigest()[:6]
    words = re.findall(r"[a-z0-9]+", min(failure.traits, default=failure.symptom.kind).lower())
    case = SAVED_PREFIX + "_".join([*(word for word in words if word not in ("a", "an", "the")), digest])

    inputs = {name: Path(os.path.relpath(i.path, folder)).as_posix() for name, i in job.inputs.items()}
    for name, content in contents.items():
        inputs[name] = (
            f"{case}{f'_{name}' if len(contents) > 1 else ''}{job.inputs[name].path.suffix or '.csv'}"
        )
        _create(folder / inputs[name], content)
    params = {name: value for name, value in job.params.items() if job.suite.params.get(name) != value}
    refusals = [set(o.codes) if isinstance(o, Rejected) else set() for o in failure.outcomes.values()]
    settings = {"inputs": inputs, "params": params, "rejects": sorted(set.intersection(*refusals))}
    lines = [
        f"# Found by `polyglot-parity fuzz`, from the case {failure.trial.seed.case.name}.",
        f"[suites.{_key(job.suite.name)}.cases.{case}]",
        *(f"{key} = {_toml(value)}" for key, value in settings.items() if value),
    ]
    declaration = folder / f"{case}.toml"
    if case not in job.suite.cases:  # otherwise it is there already, perhaps marked `known` since
        _create(declaration, "\n".join([*lines, ""]).encode())

    saved = ("Saved", os.path.relpath(declaration))
    if case in load_project(project.root).suites[job.suite.name].cases:
        return saved, ("Reproduce", f"polyglot-parity check {job.suite.name}/{case}")
    pattern = _toml(Path(os.path.relpath(folder / f"{SAVED_PREFIX}*.toml", project.root)).as_posix())
    config = os.path.relpath(project.files[0])
    if len(project.files) > 1:
        return saved, ("To run it", f"add {pattern} to `include` in {config}")
    return saved, ("To run it", f"make this the first line of {config}: include = [{pattern}]")


def _create(path: Path, content: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        if path.read_bytes() != content:
            raise ParityError(
                f"{os.path.relpath(path)} holds something else. Move it, and run again."
            ) from None


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name)
