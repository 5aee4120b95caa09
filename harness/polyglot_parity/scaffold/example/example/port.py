"""Stands in for a port to another language. To see drift, change `len(hours) - 1` to `len(hours)`."""

import re
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
rows = [dict(zip(lines[0].split(","), line.split(","), strict=True)) for line in lines[1:]]
output = Path(sys.argv[2])

faults = ""
for number, row in enumerate(rows, 2):
    if not re.fullmatch(r"[0-9]+\.?[0-9]*", row["hours"]):
        faults += f"not_a_number,{number},hours,messages are never compared\n"
if faults:
    (output / "rejected.csv").write_text(f"code,line,column,message\n{faults}")
    sys.exit()

hours = [float(row["hours"]) for row in rows if row["cohort"] == "train"]
mean = sum(hours) / len(hours)
std = (sum((value - mean) ** 2 for value in hours) / (len(hours) - 1)) ** 0.5
scores = [f"{row['id']},{(float(row['hours']) - mean) / std}\n" for row in rows if row["cohort"] == "holdout"]
(output / "scaler.csv").write_text(f"feature,mean,std\nhours,{mean},{std}\n")
(output / "scores.csv").write_text("id,score\n" + "".join(scores), encoding="utf-8")
