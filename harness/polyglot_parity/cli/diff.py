"""`polyglot-parity diff`"""

import gc
import math
import os
import re
from pathlib import Path

import click

from polyglot_parity.cli.shared import as_finding
from polyglot_parity.errors import Exit, UsageError


def _tolerance(context: click.Context, parameter: click.Parameter, value: float) -> float:
    if not 0 <= value < math.inf:
        raise click.BadParameter("give a finite number, 0 or more")
    return value


def _size(context: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MG])B?", value.upper())
    if not match or not float(match[1]):
        raise click.BadParameter("give a size such as 500MB or 2GB")
    return math.ceil(float(match[1]) * (1e6 if match[2] == "M" else 1e9))


@click.command("diff")
@click.argument("left", metavar="A", type=click.Path(path_type=Path))
@click.argument("right", metavar="B", type=click.Path(path_type=Path))
@click.option("--key", metavar="COL", multiple=True, help="Pair rows by this column. Repeatable.")
@click.option(
    "--abs", "abs_", metavar="X", default=0.0, callback=_tolerance, help="Absolute tolerance of floats."
)
@click.option("--rel", metavar="X", default=0.0, callback=_tolerance, help="Relative tolerance of floats.")
@click.option(
    "--worst", metavar="N", type=click.IntRange(0, 1000), default=5, help="Rows to show for each column."
)
@click.option("--decimal-comma", is_flag=True, help="Read 1,5 as 1.5 in CSV that commas do not separate.")
@click.option(
    "--memory", metavar="SIZE", callback=_size, help="Join on disk past this size. Default: half of RAM."
)
@click.option(
    "--json",
    "json_path",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the result as JSON too.",
)
def diff(
    left: Path,
    right: Path,
    key: tuple[str, ...],
    abs_: float,
    rel: float,
    worst: int,
    decimal_comma: bool,
    memory: int | None,
    json_path: Path | None,
) -> None:
    """Compare two Parquet or CSV files.

    Without --key, rows pair by position. Without --abs or --rel, floats must be equal.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would spin against ours
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that Arrow and numpy reuse each other's

    gc.disable()  # imports leave no garbage, and looking for it takes a sixth of the start-up
    from polyglot_parity.jobs.diff import diff_files
    from polyglot_parity.model.schema import Column
    from polyglot_parity.report.file_diff import describe

    gc.freeze()
    gc.enable()

    if json_path and json_path.exists() and any(p.exists() and json_path.samefile(p) for p in (left, right)):
        raise UsageError(f"--json would overwrite {json_path}, which is being compared; name another file")
    key, tolerance = tuple(dict.fromkeys(key)), Column(abs=abs_, rel=rel)
    if json_path and json_path.is_file():  # an earlier verdict must not stand, even if this process is killed
        _write(json_path, {"equal": False, "error": "It did not finish."})
    try:
        found = diff_files(
            left, right, key, tolerance, worst=worst, memory=memory, decimal_comma=decimal_comma
        )
    except BaseException as error:
        _write(json_path, {"equal": False, "error": as_finding(error).title})
        raise
    click.echo("\n".join(describe(found, str(left), str(right), key, tolerance)))
    _write(json_path, found)
    raise SystemExit(Exit.VERIFIED if found.equal else Exit.FINDING)


def _write(path: Path | None, result: object) -> None:
    import msgspec

    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")
