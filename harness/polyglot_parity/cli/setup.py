"""`init` and `doctor`: starting a project, and diagnosing one."""

import sys
from pathlib import Path

import click

from polyglot_parity.cli.shared import named_values, progress_line
from polyglot_parity.text import printable


@click.command()
@click.option(
    "--impl",
    "commands",
    multiple=True,
    metavar="NAME=COMMAND",
    callback=named_values,
    help="Such as ruby='ruby score.rb {input} {output}'. Repeat it; the first supplies the goldens.",
)
@click.option(
    "--input", "inputs", multiple=True, metavar="[NAME=]PATH", help="A sample input to run them on."
)
@click.option("--suite", default="main", show_default=True, help="What to call your pipeline.")
@click.option("--adapters", is_flag=True, help="Add the Python and Ruby files that make a warm worker.")
def init(commands: dict[str, str], inputs: tuple[str, ...], suite: str, adapters: bool) -> None:
    """Write a working project in this folder. No file is ever overwritten.

    Alone, it writes a small example. Given your commands and a sample input, it runs them and proposes
    the tables, keys, types and tolerances, for you to review.
    """
    from polyglot_parity.scaffold import init

    click.echo("\n".join(map(printable, init(Path.cwd(), commands, inputs, suite, adapters=adapters))))


@click.command()
@click.argument("patterns", nargs=-1)
def doctor(patterns: tuple[str, ...]) -> None:
    """Check each runtime, adapter and golden, and show how much of each tolerance is in use."""
    from polyglot_parity.config import load_project
    from polyglot_parity.jobs.doctor import diagnose
    from polyglot_parity.report import terminal

    with progress_line("checking") as progress:
        grids, report = diagnose(load_project(), patterns, progress)
    click.echo(
        "\n\n".join([*("\n".join(terminal.grid_lines(grid)) for grid in grids), terminal.render(report)])
    )
    sys.exit(report.exit_code)
