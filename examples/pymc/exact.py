"""The shipped Python pipeline, with error bars of zero."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from python_impl import bayes_score
from python_impl.shared.output import write_table

train, test, output = sys.argv[1:]
tables = bayes_score.run({"train": train, "test": test})
for name in ("posterior", "predictions"):
    key, *columns = tables[name]
    errors = {f"{column}_error": [0.0 for _ in tables[name][key]] for column in columns}
    write_table(Path(output, f"{name}.csv"), {**tables[name], **errors})
