"""Inputs a second on pass_fail with both workers warm, and whether memory grows with their number."""

import sys

from benchmarks.measure import measure, print_table

SIZES = (2000, 8000)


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
    start = measure([sys.executable, "-m", "polyglot_parity", "check", "pass_fail/baseline"]).seconds
    print_table(
        (
            "Inputs",
            "Seconds, start-up included",
            "Inputs a second, once warm",
            "Peak MB of the largest process",
        ),
        (
            (
                f"{inputs:,}",
                f"{run.seconds:.1f}",
                f"{inputs / (run.seconds - start):.0f}",
                f"{run.peak_mb:.0f}",
            )
            for inputs, run in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
