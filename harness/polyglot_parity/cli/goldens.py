"""`update`, `show` and `run`: the commands that record and display results."""

import os
import sys
from pathlib import Path

import click

from polyglot_parity.cli.shared import jobs_option, named_values, progress_line
from polyglot_parity.errors import UsageError

rows_option = click.option(
    "--rows", type=click.IntRange(0), default=50, show_default=True, help="The most of a table."
)


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--reason", metavar="TEXT", help="Needed to change a value or loosen a tolerance.")
@click.option("--dry-run", is_flag=True, help="Show the old and new values, and write nothing.")
@click.option("--prune", is_flag=True, help="Delete goldens that nothing declares.")
@click.option("--allow-ci", is_flag=True, help="Write although CI is set.")
@jobs_option
def update(
    patterns: tuple[str, ...],
    reason: str | None,
    dry_run: bool,
    prune: bool,
    allow_ci: bool,
    jobs: int | None,
) -> None:
    """Record goldens, if the implementations agree and the audit passes."""
    if os.environ.get("CI", "").lower() not in ("", "0", "false") and not (allow_ci or dry_run):
        raise UsageError(
            "CI is set, and a golden that CI writes has had no review. To write anyway, add --allow-ci."
        )
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs.update import update
    from polyglot_parity.report import terminal

    reason = (reason or "").strip().encode(errors="replace").decode() or None
    with progress_line("recording") as progress:
        report, effects = update(
            load_project(),
            patterns,
            reason=reason,
            dry_run=dry_run,
            prune=prune,
            jobs=jobs,
            progress=progress,
        )
    closing = ", ".join(f"{number} {effect}" for effect, number in sorted(effects.items()))
    if report.exit_code:
        closing = "update refused: nothing was written"
    elif dry_run:
        closing += " (dry run: nothing was written)"
    click.echo(terminal.render(report, closing))
    sys.exit(report.exit_code)


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--against", metavar="GITREF", help="Show what has changed since this commit, and why.")
@rows_option
def show(patterns: tuple[str, ...], against: str | None, rows: int) -> None:
    """Print goldens as text. The path of one Parquet file works too, which suits `git diff`."""
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs import show
    from polyglot_parity.report import terminal

    if against is not None:
        changes = show.changes_since(load_project(), patterns, against)
        click.echo(terminal.findings_text(changes) or f"No golden has changed since {against}.")
    elif len(patterns) == 1 and patterns[0].endswith(".parquet") and os.path.isfile(patterns[0]):
        click.echo("\n".join(show.file_lines(Path(patterns[0]), rows)))
    else:
        lines, missing = show.golden_lines(load_project(), patterns, rows)
        click.echo("\n".join([*lines, terminal.findings_text(missing)]).rstrip())
        sys.exit(max((finding.exit_code for finding in missing), default=0))


@click.command()
@click.argument("case", metavar="SUITE/CASE")
@click.argument("implementation", metavar="IMPL")
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME=PATH",
    callback=named_values,
    help="Use this file instead.",
)
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), help="Keep its input and output here."
)
@rows_option
def run(case: str, implementation: str, inputs: dict[str, str], output: Path | None, rows: int) -> None:
    """Run one implementation on one case, and print what it wrote. Nothing is compared."""
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs.run import job_named, run_once

    project = load_project()
    job = job_named(project, case, {name: Path(path) for name, path in inputs.items()})
    lines, exit_code = run_once(project, job, implementation, output, rows)
    click.echo("\n".join(lines))
    sys.exit(exit_code)
