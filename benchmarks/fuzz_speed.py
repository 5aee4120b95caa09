"""Inputs a second on pass_fail with both workers warm, and whether memory grows with their number."""

import sys

from benchmarks.measure import measure, print_table

SIZES = (500, 2500, 10_000)


def main() -> None:
    command = [
        sys.executable,
        "-m",
        "polyglot_parity",
        "fuzz",
        "pass_fail",
        "--seed",
        "1",
        "--seconds",
        "900",
    ]
    runs = {inputs: measure([*command, "--inputs", str(inputs)]) for inputs in SIZES}
    print_table(
        ("Inputs", "Seconds, start-up included", "Inputs a second", "Peak MB of the largest process"),
        (
            (f"{inputs:,}", f"{run.seconds:.1f}", f"{inputs / run.seconds:.0f}", f"{run.peak_mb:.0f}")
            for inputs, run in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
