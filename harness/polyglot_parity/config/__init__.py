"""Finds, reads and checks `polyglot-parity.toml`."""

from pathlib import Path

from polyglot_parity.config.document import Document
from polyglot_parity.config.resolve import resolve
from polyglot_parity.errors import UsageError
from polyglot_parity.model.project import Project

CONFIG_NAME = "polyglot-parity.toml"


def load_project(start: Path | None = None) -> Project:
    """The project whose configuration is `start`, or is in `start` or the nearest folder above it."""
    start = (start or Path.cwd()).resolve()
    if not start.exists():
        raise UsageError(f"{start} does not exist.")
    for candidate in (start, *(folder / CONFIG_NAME for folder in (start, *start.parents))):
        if candidate.is_file():
            return resolve(Document(candidate))
    raise UsageError(f"No {CONFIG_NAME} in {start} or above it. `polyglot-parity init` writes one.")
