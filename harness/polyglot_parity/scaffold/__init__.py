"""`init`: a working project, from an example or from the user's own commands."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from polyglot_parity.config import CONFIG_NAME
from polyglot_parity.config.shape import ConfigFile
from polyglot_parity.errors import UsageError
from polyglot_parity.runner.worker import ADAPTERS
from polyglot_parity.wording import listed

EXAMPLE = Path(__file__).parent / "example"
SCHEMA_NAME = "polyglot-parity.schema.json"
ATTRIBUTES = {
    "cases": (
        "# Inputs reach the implementations byte for byte, so Git must not touch their line ends.",
        "** -text",
    ),
    "golden": (
        '# To see values in `git diff`: git config diff.parquet.textconv "polyglot-parity show"',
        "**/*.parquet binary diff=parquet",
        "**/*.json linguist-generated",
    ),
}
NEXT_STEPS = (
    "",
    "Next:",
    f"  read {CONFIG_NAME}",
    "  polyglot-parity update    records the goldens; commit golden/",
    "  polyglot-parity check     runs everything and compares; put this in CI",
)


def init(
    root: Path, commands: dict[str, str], inputs: Sequence[str], suite: str, *, adapters: bool
) -> list[str]:
    """Write the files, and return what to tell the user."""
    if bool(commands) != bool(inputs):
        raise UsageError("Give --impl and --input together, or neither.")
    extras = (
        {path.name: path.read_bytes() for path in sorted(ADAPTERS.glob("parity_worker.*"))}
        if adapters
        else {}
    )
    if (root / CONFIG_NAME).exists():
        if commands or not adapters:
            raise UsageError(f"{CONFIG_NAME} is here already, and init overwrites nothing.")
        return _write(root, {}, extras)
    notes: list[str] = []
    if commands:
        from polyglot_parity.scaffold.trial import propose_project

        needed, notes = propose_project(root, commands, inputs, suite)
    else:
        paths = [path for path in sorted(EXAMPLE.rglob("*.*")) if "__pycache__" not in path.parts]
        needed = {
            path.relative_to(EXAMPLE).as_posix().removesuffix(".in"): path.read_bytes() for path in paths
        }
    needed[CONFIG_NAME] = f"#:schema ./{SCHEMA_NAME}\n".encode() + needed.pop(CONFIG_NAME)
    extras[SCHEMA_NAME] = msgspec.json.format(msgspec.json.encode(msgspec.json.schema(ConfigFile))) + b"\n"
    return [*notes, *_write(root, needed, extras | _attributes(root)), *NEXT_STEPS]


def _attributes(root: Path) -> dict[str, bytes]:
    """At the top, or, where the user has a file there, in the two folders that they concern."""
    if (root / ".gitattributes").exists():
        return {
            f"{folder}/.gitattributes": "\n".join([*lines, ""]).encode()
            for folder, lines in ATTRIBUTES.items()
        }
    lines = [
        line if line[0] == "#" else f"{folder}/{line}"
        for folder, lines in ATTRIBUTES.items()
        for line in lines
    ]
    return {".gitattributes": "\n".join([*lines, ""]).encode()}


def _write(root: Path, needed: dict[str, bytes], extras: dict[str, bytes]) -> list[str]:
    """An extra that exists is kept. A needed file that exists with other content stops everything."""
    if taken := [
        name
        for name, content in needed.items()
        if (root / name).exists() and (root / name).read_bytes() != content
    ]:
        raise UsageError(
            f"init would overwrite {listed(taken)}, so it wrote nothing. Move that, or use another folder."
        )
    lines = []
    for name, content in (extras | needed).items():
        path = root / name
        if path.exists() or path.is_symlink():
            lines.append(f"kept   {name}")
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
        lines.append(f"wrote  {name}")
    return lines
