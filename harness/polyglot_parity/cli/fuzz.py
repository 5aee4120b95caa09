"""`fuzz`: the search for inputs that no case covers."""

import random
import sys
import time

import click

from polyglot_parity.cli.shared import progress_line


@click.command()
@click.argument("suite")
@click.option(
    "--seed", type=click.IntRange(0), metavar="N", help="Try the same inputs again. [default: random]"
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 1e7, min_open=True),
    default=30,
    show_default=True,
    metavar="N",
    help="For everything, shrinking included.",
)
@click.option("--inputs", type=click.IntRange(2), metavar="N", help="Stop after this many. Fewer is no pass.")
@click.option("--save", is_flag=True, help="Write each finding as a case, beside the suite's declaration.")
def fuzz(suite: str, seed: int | None, seconds: float, inputs: int | None, save: bool) -> None:
    """Search for inputs on which a suite's implementations disagree, crash or hang."""
    started = time.monotonic()
    if not seconds > 0:
        raise click.BadParameter("give a number", param_hint="--seconds")
    from polyglot_parity.config import load_project
    from polyglot_parity.fuzz import fuzz
    from polyglot_parity.model.report import make_report
    from polyglot_parity.report import terminal
    from polyglot_parity.text import printable
    from polyglot_parity.wording import count

    with progress_line("fuzzing, seconds") as progress:
        findings, summary = fuzz(
            load_project(),
            suite.rstrip("/"),
            seed=random.randrange(10**6) if seed is None else seed,
            deadline=started + seconds,
            inputs=inputs,
            saving=save,
            progress=lambda: progress(int(time.monotonic() - started), round(seconds)),
        )
    report = make_report("fuzz", findings=findings)
    found = count(sum(finding.exit_code == 1 for finding in findings), "finding")
    if report.exit_code == 1 and not save:
        found += "; --save writes each as a case"
    verdict = f"{'could not verify: ' * (report.exit_code > 1)}{found}"
    closing = "\n".join([*map(printable, summary), f"{time.monotonic() - started:.1f} s, {verdict}"])
    click.echo(terminal.render(report, closing))
    sys.exit(report.exit_code)
