"""Cross-validates exam_score with the gaps filled `first`, as published, or `inside` each fold."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from python_impl import exam_score
from python_impl.shared.loader import load_table
from python_impl.shared.output import write_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("fill", choices=["first", "inside"])
parser.add_argument("train")
parser.add_argument("output", type=Path)
args = parser.parse_args()

train = exam_score.encode(load_table({"train": args.train}, "train", exam_score.COLUMNS))
if args.fill == "first":
    train = train.fillna(train[exam_score.NAMES].median())  # the leak: every fold's rows have a say

tables = exam_score.evaluate(train)
args.output.mkdir(exist_ok=True)
write_table(args.output / "out_of_fold.csv", tables["out_of_fold"])
print("MAE {:.4f}, rounded {:.4f}".format(*tables["scores"]["value"]))
