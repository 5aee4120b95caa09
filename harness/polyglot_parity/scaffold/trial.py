"""Runs the user's commands on a sample, and writes a configuration from what they did."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from polyglot_parity.config import CONFIG_NAME, load_project
from polyglot_parity.config.resolve import NAME
from polyglot_parity.errors import ParityError, TableError, UsageError
from polyglot_parity.model.outcome import Crashed, Input, Job, Outcome, Rejected
from polyglot_parity.model.project import Implementation, Project, Suite
from polyglot_parity.model.schema import Schema
from polyglot_parity.runner import Runner
from polyglot_parity.scaffold.infer import propose_table, toml_key
from polyglot_parity.tables import read_table
from polyglot_parity.wording import listed

TRIAL_SECONDS = 600


def propose_project(
    root: Path, commands: dict[str, str], given_inputs: Sequence[str], suite: str
) -> tuple[dict[str, bytes], list[str]]:
    """The files to write, and what the user should know before trusting them."""
    inputs = _inputs(given_inputs)
    for name in (suite, *commands, *inputs):
        if not NAME.fullmatch(name):
            raise UsageError(f"\"{name}\" cannot be a name. Use letters, digits, '_' and '-'.")
    implementations = {
        name: _implementation(root, name, command, inputs) for name, command in commands.items()
    }
    outputs, seconds = _run(Project(root, (), implementations, {}), suite, inputs)
    copies = {name: f"cases/{suite}/{name}{path.suffix}" for name, path in inputs.items()}

    lines = ["# Proposed from one run on one sample. Review every line: it decides what a pass means."]
    for name, implementation in implementations.items():
        lines += ["", f"[implementations.{toml_key(name)}]", f"command = {_toml(implementation.command)}"]
        lines += ["# List every file that affects the results. `--changed` and `--without` trust this list."]
        lines += [f"sources = {_toml(implementation.sources)}"]
        lines += [f"timeout = {round(10 * seconds[name])}"] if seconds[name] > 6 else []
    section = f"suites.{toml_key(suite)}"
    lines += ["", f"[{section}]", f"implementations = {_toml(list(commands))}"]
    lines += [f"golden_from = {_toml(next(iter(commands)))}"]
    lines += [
        "inputs = { " + ", ".join(f"{toml_key(n)} = {_toml(path)}" for n, path in copies.items()) + " }"
    ]
    lines += [
        "",
        "# Keep the tables in the order of the pipeline's stages: a failure names the first that differs.",
    ]
    notes = []
    for table in next(iter(outputs.values())):
        proposal, warnings = propose_table({name: tables[table] for name, tables in outputs.items()})
        lines += [f"[{section}.tables.{toml_key(table)}]", *proposal, ""]
        notes += [f"review {table}: {warning}" for warning in warnings]
    lines += [f"[{section}.cases]", "baseline = {}"]
    lines += [
        '# blank_cell = { edit = [{ line = 2, column = "NAME", text = "" }], rejects = "missing_value" }',
        "",
    ]
    files = {copies[name]: path.read_bytes() for name, path in inputs.items()}
    config = "\n".join(lines).encode()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, CONFIG_NAME).write_bytes(config)
        try:
            load_project(Path(scratch))
        except UsageError as error:
            raise UsageError(f"init wrote nothing, as its proposal would not be valid: {error}") from None
    return files | {CONFIG_NAME: config}, notes


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _inputs(given: Sequence[str]) -> dict[str, Path]:
    inputs = {}
    for text in given:
        name, _, path = ("", "", text) if os.path.isfile(text) else text.rpartition("=")
        if not os.path.isfile(path):
            raise UsageError(f"--input: {path} is not a file.")
        inputs[name or re.sub(r"\W", "_", Path(path).stem)] = Path(path).resolve()
    if len(inputs) < len(given):
        raise UsageError("--input: two inputs have one name. Give each as NAME=PATH.")
    return inputs


def _implementation(root: Path, name: str, text: str, inputs: dict[str, Path]) -> Implementation:
    if "{input}" in text and len(inputs) > 1:
        raise UsageError(
            f"--impl {name}: with several inputs, say which, as in {{input.{next(iter(inputs))}}}."
        )
    try:
        command = tuple(shlex.split(text.replace("{input}", f"{{input.{next(iter(inputs))}}}")))
    except ValueError as error:
        raise UsageError(f"--impl {name}: {error}.") from None
    for used in re.findall(r"\{input\.([^}]*)\}", text):
        if used not in inputs:
            raise UsageError(f'--impl {name}: no input is called "{used}". Give it as --input {used}=PATH.')
    if "{request}" not in text and not ("{output}" in text and "{input" in text):
        raise UsageError(
            f"--impl {name}: the command must take {{input}}, the file to read, and {{output}}, the folder "
            "for its CSV or Parquet tables."
        )
    sources = tuple(part for part in command if not os.path.isabs(part) and os.path.isfile(root / part))
    return Implementation(name, command, False, False, sources, root, TRIAL_SECONDS, TRIAL_SECONDS, {})


def _run(
    project: Project, name: str, inputs: dict[str, Path]
) -> tuple[dict[str, dict[str, pa.Table]], dict[str, float]]:
    names = tuple(project.implementations)
    job = Job(
        Suite(name, project.root, names, names[0], inputs, {}, {}, {}, None),
        {n: Input(p) for n, p in inputs.items()},
        {},
    )
    with tempfile.TemporaryDirectory() as kept, Runner(project, dict.fromkeys(names, 1)) as runner:
        pending = {name: runner.submit(name, job, keep=Path(kept, name)) for name in names}
        outputs = {name: _tables(name, pending[name].result(), Path(kept, name, "output")) for name in names}
    for name, tables in outputs.items():
        if tables.keys() != outputs[names[0]].keys():
            raise ParityError(
                f"{names[0]} wrote {listed(outputs[names[0]])}, but {name} wrote {listed(tables)}. "
                "Make them write tables of the same names, then run init again."
            )
    return outputs, {name: run.result().seconds for name, run in pending.items()}


def _tables(name: str, outcome: Outcome, folder: Path) -> dict[str, pa.Table]:
    """In the order in which they were written. No table is declared yet, so the runner read none."""
    if isinstance(outcome, Crashed) and outcome.kind != "output":
        raise ParityError(
            "\n".join(
                [f"{name} {outcome.message}.", *(f"| {line}" for line in outcome.log.splitlines()[-15:])]
            )
        )
    if isinstance(outcome, Rejected):
        raise ParityError(f"{name} refused the sample ({listed(outcome.codes)}). Give one that it accepts.")
    files = sorted(
        (path for path in folder.iterdir() if path.suffix in (".csv", ".parquet")),
        key=lambda p: (p.stat().st_mtime_ns, p.name),
    )
    if not files:
        raise ParityError(f"{name} wrote no .csv or .parquet file into the folder {{output}}.")
    if odd := [path.name for path in files if not NAME.fullmatch(path.stem) or path.stem == "rejected"]:
        raise ParityError(
            f"{name} wrote {listed(odd)}, which cannot be a table. Name it with letters, digits and '_'."
        )
    try:
        return {path.stem: read_table(path, Schema()) for path in files}
    except TableError as error:
        raise ParityError(f"{name} left malformed output: {error}") from None
