"""The command line. Commands import their work when they run, so that each starts quickly."""

import os
import signal
import sys
from typing import NoReturn

import click

from polyglot_parity.cli.diff import diff
from polyglot_parity.cli.fuzz import fuzz
from polyglot_parity.cli.goldens import run, show, update
from polyglot_parity.cli.setup import doctor, init
from polyglot_parity.cli.shared import as_finding
from polyglot_parity.cli.verify import audit, check, merge
from polyglot_parity.text import printable

INTERRUPTED = 130


@click.group(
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
    # Unwinding, as for Ctrl-C, is what kills the workers.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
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
        click.echo("\n".join(map(printable, f"error: {finding.title}".split("\n"))), err=True)
        status = finding.exit_code
    sys.exit(int(status or 0))
