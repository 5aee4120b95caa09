"""Serves the corpus's Python pipelines. With the argument "leaky", each has its leak."""

import sys
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
from parity_worker import serve

from .catalogue import CORPUS
from .corpus import Run

LEAK = sys.argv.pop() == "leaky"
warnings.simplefilter("ignore")


def handle(request: dict[str, Any]) -> None:
    rows = pd.concat(map(pd.read_csv, request["inputs"].values()), ignore_index=True)
    run, pipeline = Run(rows, LEAK), CORPUS[request["suite"]].pipeline
    assert pipeline
    predictions = pipeline(run)
    if not isinstance(predictions, pd.Series):
        predictions = pd.Series(predictions, run.holdout.index)
    table = pd.DataFrame({"id": rows["id"][predictions.index], "prediction": predictions.astype(float)})
    table.to_csv(Path(request["output"], "predictions.csv"), index=False)
    state = pd.DataFrame(run.state.items(), columns=["name", "value"])
    state.to_csv(Path(request["output"], "state.csv"), index=False)


serve(handle)
