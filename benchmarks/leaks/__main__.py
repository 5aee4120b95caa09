"""Audits the corpus, and counts the leaks convicted and the clean pipelines accused."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.leaks.catalogue import CORPUS
from benchmarks.leaks.project import audit
from benchmarks.measure import print_table

EXPECTED = {"leaky": "convicted", "clean": "cleared"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="PIPELINE")
parser.add_argument("--rows", type=int, action="append")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--keep", type=Path, help="a folder for the project and its report")
args = parser.parse_args()

for size in args.rows or (18, 2000):
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)) / str(size)
        folder.mkdir(parents=True, exist_ok=True)
        verdicts = audit(folder, args.names or CORPUS, size, args.seed)
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {side: [] for side in EXPECTED})
    for name, sides in verdicts.items():
        for side, verdict in sides.items():
            right[CORPUS[name].kind][side].append(verdict == EXPECTED[side])
            if verdict != EXPECTED[side]:
                print(f"{size} rows: the {side} {name} is {verdict}")
    print_table(
        (f"{size:,} rows", "Leaks convicted", "Clean pipelines cleared"),
        [
            (kind, *(f"{sum(n)} of {len(n)}" if n else "" for n in sides.values()))
            for kind, sides in right.items()
        ],
    )
