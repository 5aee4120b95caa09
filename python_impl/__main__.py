"""Runs one pipeline on your own files, and writes its tables as CSV."""

import argparse
import sys
from pathlib import Path

from . import job
from .shared.refusal import Refusal

FAULTS_SHOWN = 20


def pair(argument: str) -> tuple[str, str]:
    name, _, value = argument.partition("=")
    if not value:
        raise argparse.ArgumentTypeError(f"{argument!r} is not NAME=VALUE")
    return name, value


def describe(refusal: Refusal, output: Path) -> str:
    lines = [f"Refused. Every fault is in {output / 'rejected.csv'} ({len(refusal.faults)} in all)."]
    for code, line, column, message in refusal.faults[:FAULTS_SHOWN]:
        place = [code, line and f"line {line}", column and f"column {column!r}"]
        lines.append(f"  {', '.join(filter(None, place))}: {message}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m python_impl", description=__doc__)
    parser.add_argument("suite", metavar="SUITE", help=", ".join(job.PIPELINES))
    parser.add_argument("inputs", metavar="NAME=PATH", nargs="+", type=pair, help="an input file")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, type=Path, help="where tables go")
    parser.add_argument("-p", "--param", metavar="NAME=VALUE", action="append", default=[], type=pair)
    args = parser.parse_intermixed_args()
    try:
        outcome = job.run(args.suite, dict(args.inputs), dict(args.param), args.output)
        if isinstance(outcome, Refusal):
            print(describe(outcome, args.output), file=sys.stderr)
            return
        written = [f"{name}.csv" for name in outcome]
        print(f"Wrote to {args.output}: {', '.join(written)}")
    except (job.UsageError, OSError) as error:
        parser.error(str(error))


main()
