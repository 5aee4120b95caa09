"""The loader that comes naturally in Python: pandas.read_csv."""

from pathlib import Path
from typing import Any

import pandas as pd
from parity_worker import serve

TYPES = {"attendance": float, "practice_hours": float, "passed": int}


def load_students(path: str) -> pd.DataFrame:
    students = pd.read_csv(path, dtype=TYPES)[list(TYPES)]
    if not ((students >= 0) & (students <= 100)).all(axis=None):
        raise ValueError("out of range")
    return students


def handle(request: dict[str, Any]) -> None:
    output = Path(request["output"])
    try:
        load_students(request["inputs"]["students"]).to_csv(output / "students.csv", index=False)
    except (ValueError, KeyError, OverflowError) as error:
        fault = {"code": "unreadable", "line": None, "column": None, "message": str(error)}
        pd.DataFrame([fault]).to_csv(output / "rejected.csv", index=False)


serve(handle)
