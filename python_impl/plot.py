"""The picture of a bayes_score forecast. Python only, and never drawn under the harness."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from .bayes_score import LABEL
from .shared.output import Table


def plot_forecast(curve: Table, test: pd.DataFrame, path: Path) -> None:
    maths, mean, lower, upper = (list(curve[name]) for name in ("math_score", "mean", "lower", "upper"))
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.fill_between(maths, lower, upper, alpha=0.25, linewidth=0, label="94% predictive interval")
    axes.plot(maths, mean, label="Forecast")
    if LABEL in test:
        label = "Test students, whose other features vary"
        axes.scatter(test["math score"], test[LABEL], s=10, color="0.3", alpha=0.6, label=label)
    axes.set(
        xlabel="Maths score", ylabel="Writing score", title="Forecast with other features at their medians"
    )
    axes.legend(loc="upper left", frameon=False)
    figure.savefig(path, dpi=150)
