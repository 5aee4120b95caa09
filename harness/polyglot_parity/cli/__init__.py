"""The command line. Commands import their work when they run, so that each starts quickly."""

import os
import sys
from typing import NoReturn

import click

from polyglot_parity.cli.diff import diff
from polyglot_parity.cli.fuzz import fuzz
from polyglot_parity.cli.goldens import run, show, update
from polyglot_parity.cli.setup import doctor, init
from polyglot_parity.cli.shared import as_finding
from polyglot_parity.cli.verify import audit, check, merge
from polyglot_parity.errors import Exit
from polyglot_parity.signals import unwind_on_termination
from polyglot_parity.text import printable

INTERRUPTED = 130


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except BrokenPipeError:  # for which click would exit 1
            os._exit(Exit.UNVERIFIED)


@click.group(
    cls=_Commands,
    commands=[check, update, audit, fuzz, diff, run, show, merge, doctor, init],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="polyglot-parity")
def cli() -> None:
    """Run one pipeline in several languages, and fail when they drift apart.

    \b
    Exit status:
      0  verified
      1  a finding, such as drift or a leak
      2  wrong usage or configuration
      3  could not verify
    """


def main() -> NoReturn:
    unwind_on_termination()
    try:
        sys.exit(_status())
    except OSError:  # not even the message could be printed. Exit 1 would claim a finding
        os._exit(Exit.UNVERIFIED)


def _status() -> int:
    try:
        status = cli.main(prog_name="polyglot-parity", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        click.echo("Interrupted. Nothing was verified.", err=True)
        status = INTERRUPTED
    except Exception as error:
        if os.environ.get("PARITY_DEBUG"):
            raise
        finding = as_finding(error)
        sys.stdout = sys.stderr  # a write to it that has failed must not be tried again at exit
        click.echo("\n".join(map(printable, f"error: {finding.title}".split("\n"))), err=True)
        status = finding.exit_code
    return int(status or 0)
