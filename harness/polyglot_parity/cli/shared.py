"""What several commands share: report files, progress, and turning an exception into words."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from polyglot_parity.errors import Exit, ParityError

if TYPE_CHECKING:
    from polyglot_parity.model.report import Finding, Report

Command = Callable[..., Any]
REPORTS = {
    "json": "the result model, as JSON",
    "junit": "JUnit XML, for a CI service",
    "markdown": "Markdown, for a job summary or pull request",
    "html": "one self-contained page, with plots",
}
QUIET_SECONDS = 0.5

jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes for each implementation. [default: fastest]",
)


def named_values(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """The callback of an option that is repeated as NAME=VALUE."""
    pairs = [text.partition("=") for text in given]
    values = {name: value for name, _, value in pairs if name and value}
    if len(values) < len(given):
        raise click.BadParameter(f"give {option.metavar}, and each name once")
    return values


def report_options(command: Command) -> Command:
    for name, content in reversed(REPORTS.items()):
        path = click.Path(dir_okay=False, path_type=Path)
        command = click.option(f"--{name}", type=path, help=f"Write {content}.")(command)
    return command


def publish(command: str, produce: Callable[[], "Report"], files: dict[str, Path | None]) -> None:
    """Print a report and write its files. A run that fails still writes them, so that no old one stands."""
    from polyglot_parity.model.report import make_report
    from polyglot_parity.report import terminal, write_reports

    try:
        report = produce()
    except BaseException as error:
        write_reports(make_report(command, findings=[as_finding(error)]), files)
        raise
    try:
        write_reports(report, files)
    finally:
        click.echo(terminal.render(report))
    sys.exit(report.exit_code)


def as_finding(error: BaseException) -> "Finding":
    from polyglot_parity.model.report import Finding

    if isinstance(error, ParityError):
        return Finding("ERROR", error.exit_code, "", str(error))
    if isinstance(error, OSError):
        message = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    elif isinstance(error, KeyboardInterrupt):
        message = "Interrupted."
    else:
        message = f"Internal error: {error!r}. Please report it; PARITY_DEBUG=1 shows the traceback."
    return Finding("ERROR", Exit.UNVERIFIED, "", message)


@contextlib.contextmanager
def progress_line(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A line that counts upward, on a terminal only, once a run has taken long enough to need one."""
    due = time.monotonic() + QUIET_SECONDS

    def show(done: int, total: int) -> None:
        nonlocal due
        if sys.stderr.isatty() and time.monotonic() >= due:
            due = time.monotonic() + 0.1
            click.echo(
                f"\r{doing} [{'#' * (24 * done // max(total, 1)):24}] {done:,}/{total:,}\x1b[K",
                nl=False,
                err=True,
            )

    try:
        yield show
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", nl=False, err=True)
