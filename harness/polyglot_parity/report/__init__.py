"""Views of one result model. Each module has a `render(report) -> str`."""

import importlib
from pathlib import Path

from polyglot_parity.errors import ParityError
from polyglot_parity.model.report import Report


def write_reports(report: Report, files: dict[str, Path | None]) -> None:
    """`files` maps the name of a view to where it goes. All are tried, so that no old one stands."""
    failures = []
    for view, path in files.items():
        if path:
            text = importlib.import_module(f"{__name__}.{view}").render(report)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", errors="backslashreplace")
            except OSError as error:
                failures.append(f"Cannot write the report {path}: {error.strerror}.")
    if failures:
        raise ParityError("\n".join(failures))
