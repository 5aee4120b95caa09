"""`check`, `audit` and `merge`: the commands that give a verdict and write reports."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from polyglot_parity.cli.shared import jobs_option, progress_line, publish, report_options

if TYPE_CHECKING:
    from polyglot_parity.model.report import Report


def _parse_shard(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("give I/N with I from 1 to N, such as 2/4")
    return int(found[1]), int(found[2])


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--without", multiple=True, metavar="IMPL", help="Do not run this one; its stamps must hold.")
@click.option("--changed", is_flag=True, help="Skip whatever is stamped.")
@click.option("--isolate", is_flag=True, help="Start a new process for every case.")
@jobs_option
@click.option("--shard", metavar="I/N", callback=_parse_shard, help="Run the Ith of N equal shares.")
@report_options
def check(
    patterns: tuple[str, ...],
    without: tuple[str, ...],
    changed: bool,
    isolate: bool,
    jobs: int | None,
    shard: tuple[int, int] | None,
    **files: Path | None,
) -> None:
    """Run the implementations, and compare them with each other and with the goldens.

    A pattern is a suite, suite/case, or a glob. With none, everything runs.
    """
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs.check import check

    def produce() -> "Report":
        with progress_line("checking") as progress:
            return check(
                load_project(),
                patterns,
                without=without,
                changed=changed,
                isolate=isolate,
                jobs=jobs,
                shard=shard,
                series=bool(files["json"] or files["html"]),
                progress=progress,
            )

    publish("check", produce, files)


@click.command()
@click.argument("suites", nargs=-1)
@jobs_option
@report_options
def audit(suites: tuple[str, ...], jobs: int | None, **files: Path | None) -> None:
    """Check the leakage rules, by changing only the holdout and running again."""
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs.audit import audit

    def produce() -> "Report":
        with progress_line("auditing") as progress:
            return audit(load_project(), suites, jobs=jobs, progress=progress)

    publish("audit", produce, files)


@click.command()
@click.argument("reports", nargs=-1, required=True, type=click.Path(path_type=Path))
@report_options
def merge(reports: tuple[Path, ...], **files: Path | None) -> None:
    """Join the JSON reports of shards into one verdict. A missing shard fails."""
    from polyglot_parity.jobs.merge import merge

    publish("check", lambda: merge(reports), files)
