"""Runs one pipeline on your own files, and writes its tables as CSV."""

import argparse
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from . import bayes_score, job
from .shared.output import Tables, write_table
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
        place = [code, f"line {line}" if line else "", f"column {column!r}" if column else ""]
        lines.append(f"  {', '.join(filter(None, place))}: {message}")
    return "\n".join(lines)


def write_extras(args: argparse.Namespace, tables: Tables) -> list[str]:
    """What only this command makes. The imports are slow, so they wait until they are needed."""
    inputs = dict(args.inputs)
    if args.suite == "bayes_score":
        from .plot import plot_forecast

        plot_forecast(tables["curve"], bayes_score.load(inputs)[1], args.output / "forecast.png")
        return ["forecast.png"]
    if args.compare:
        from .comparisons import COMPARISONS

        settings = job.settle_params(dict(args.param), job.PIPELINES[args.suite].PARAMS)
        settings.pop("absence", None)  # only the second stage is compared
        try:
            write_table(args.output / "comparison.csv", COMPARISONS[args.suite](inputs, **settings))
        except (Refusal, ValueError) as error:
            raise job.UsageError(
                f"the tables are written, but another model cannot be fitted: {error}"
            ) from None
        return ["comparison.csv"]
    return []


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m python_impl", description=__doc__)
    parser.add_argument("suite", metavar="SUITE", help=", ".join(job.PIPELINES))
    parser.add_argument("inputs", metavar="NAME=PATH", nargs="+", type=pair, help="an input file")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, type=Path, help="where tables go")
    parser.add_argument("-p", "--param", metavar="NAME=VALUE", action="append", default=[], type=pair)
    parser.add_argument("--compare", action="store_true", help="also score other models on the same folds")
    args = parser.parse_intermixed_args()
    if args.compare and args.suite in ("pass_fail", "bayes_score"):
        parser.error(f"{args.suite} has no other models to compare")
    threadpool_limits(1)  # the matrices are narrow, so more threads only wait for each other
    try:
        outcome = job.run(args.suite, dict(args.inputs), dict(args.param), args.output)
        if isinstance(outcome, Refusal):
            print(describe(outcome, args.output), file=sys.stderr)
            return
        written = [f"{name}.csv" for name in outcome] + write_extras(args, outcome)
        print(f"Wrote to {args.output}: {', '.join(written)}")
    except (job.UsageError, OSError) as error:
        parser.error(str(error))


main()
