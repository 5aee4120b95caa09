"""Each pipeline's own command in both languages, at its real size and at ten times it, on synthetic rows."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .measure import Command, measure, print_table, side_by_side

# Training and test rows in each real data set. pass_fail has none, so it goes up to a million.
ROWS = {
    "pass_fail": (80_000, 20_000),
    "exam_score": (5_285, 1_322),
    "enem_math": (13_730, 4_576),
    "robot_strategy": (1_200, 400),
    "bayes_score": (800, 200),
}
COMMANDS = {
    "Python": [sys.executable, "-m", "python_impl"],
    "Ruby": ["bundle", "exec", "ruby", "ruby_fixture/main.rb"],
}
# The same command, with scikit-learn's estimator in place of the interior-point method.
WITH_HIGHS = """
import runpy, sys, numpy as np
from sklearn.linear_model import QuantileRegressor
from python_impl.solvers.median_regression import MedianRegression
solver = sys.argv.pop(1)
def fit(x, y, names):
    model = QuantileRegressor(alpha=0, solver=solver).fit(x, y)
    return MedianRegression(np.r_[model.intercept_, model.coef_], abs(y - model.predict(x)).sum(), True)
MedianRegression.fit = fit
runpy.run_module("python_impl", run_name="__main__")
"""
# A child's peak memory starts at its parent's, so the inputs are made in a process of their own.
WRITE_INPUTS = "import sys; from benchmarks.pipelines import write_inputs; write_inputs(*sys.argv[1:])"


def write_inputs(suite: str, scale: str, folder: str) -> None:
    from cases import generate

    train, test = (rows * int(scale) for rows in ROWS[suite])
    makers = {
        "exam_score": generate.exam_students,
        "enem_math": lambda rows, seed: generate.enem_people(rows, seed, columns=167),
        "robot_strategy": generate.robots,
        "bayes_score": generate.pupils,
    }
    if suite == "pass_fail":
        tables = {"students": generate.students(train, test, seed=1)}
    else:
        tables = {"train": makers[suite](train, 1), "test": makers[suite](test, 2)}
    for name, table in tables.items():
        table.to_csv(Path(folder, f"{name}.csv"), index=False)


def arguments(suite: str, scale: int, folder: Path) -> list[str]:
    measure([sys.executable, "-c", WRITE_INPUTS, suite, str(scale), folder])
    inputs = ["students"] if suite == "pass_fail" else ["train", "test"]
    return [suite, *(f"{name}={folder / name}.csv" for name in inputs), "-o", str(folder / "out")]


def timings(commands: dict[str, Command], rounds: int) -> dict[str, tuple[float, float]]:
    runs = side_by_side(commands, rounds=rounds)
    for name, run in runs.items():
        if "Wrote" not in run.output:
            raise SystemExit(f"{name} did not finish its work:\n{run.output}")
    return {name: (run.seconds, run.peak_mb) for name, run in runs.items()}


def growth(folder: Path) -> Iterator[list[str]]:
    for suite in ROWS:
        for scale, rounds in ((1, 3), (10, 1)):
            given = arguments(suite, scale, folder)
            runs = timings({name: [*command, *given] for name, command in COMMANDS.items()}, rounds)
            cells = [f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in runs.values()]
            yield [suite, f"{scale * sum(ROWS[suite]):,}", *cells]


def against_highs(folder: Path) -> list[list[str]]:
    given = arguments("exam_score", 1, folder)
    commands: dict[str, Command] = {"interior point (shipped)": [*COMMANDS["Python"], *given]}
    for solver in ("highs", "highs-ipm"):
        commands[f"QuantileRegressor, {solver}"] = [sys.executable, "-c", WITH_HIGHS, solver, *given]
    runs = timings(commands, rounds=3)
    shipped = runs["interior point (shipped)"][0]
    return [[name, f"{seconds:.1f} s", f"{seconds / shipped:.1f}x"] for name, (seconds, _) in runs.items()]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Pipeline", "Rows", *COMMANDS], growth(Path(folder)))
        print_table(["exam_score in Python", "Time", "Against shipped"], against_highs(Path(folder)))


if __name__ == "__main__":
    main()
