"""Files to data frames, indexed by line number, or else to a refusal that lists every fault."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .columns import Category, Column, Identifier, Invalid, Number
from .refusal import Fault, Refusal
from .sheet import SPACE, Header, Record, decode, find_header, fold_case

BATCH = 200  # rows held as text at one time: few enough to be gone before the garbage collector looks
MOST_COLUMNS = 200
MOST_LEVELS = 100
DECIMAL_CELLS = [re.compile(rf'[;\n][ "]*+[+-]?[0-9]++{mark}[0-9]++[ "]*+[;\n]') for mark in (",", r"\.")]
THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")

Columns = Mapping[str, Column]
Inputs = Mapping[str, str | Path]


def load_table(inputs: Inputs, name: str, columns: Columns) -> pd.DataFrame:
    file = InputFile(name, inputs[name], columns)
    refuse_faults(file)
    return file.frame()


def load_split(
    inputs: Inputs, columns: Columns, label: str, others: Column | None = None, test_label: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read `train` and `test`. The test file needs every feature of the training file, and no new level."""
    train = InputFile("train", inputs["train"], columns, others)
    features = {name: kind for name, kind in train.columns.items() if name != label and not kind.optional}
    known_label = {label: replace(columns[label], optional=True, nullable=True)} if test_label else {}
    test = InputFile("test", inputs["test"], features | known_label)
    refuse_faults(train, test)
    for name, kind in columns.items():
        if isinstance(kind, Category):
            check_levels(train, test, name)
    refuse_faults(train, test)
    return train.frame(), test.frame()


def check_levels(train: "InputFile", test: "InputFile", name: str) -> None:
    levels = set(train.values[name])
    if len(levels) > MOST_LEVELS:
        train.fault("too_many", None, name, f"has {len(levels)} levels, and the limit is {MOST_LEVELS}")
    for line, level in zip(test.lines, test.values.get(name, ()), strict=False):
        if level not in levels:
            test.fault("unknown_category", line, name, f"{level[:50]!r} is in no training row")


def refuse_faults(*files: "InputFile") -> None:
    faults = [
        fault._replace(message=f"{file.name}: {fault.message}")
        for file in files
        for fault in sorted(file.faults, key=lambda fault: fault.line or 0)
    ]
    if faults:
        raise Refusal(faults)


class InputFile:
    """One file's values and faults. Columns that are not declared are of the kind `others`, or ignored."""

    def __init__(self, name: str, path: str | Path, columns: Columns, others: Column | None = None) -> None:
        self.name = name
        self.columns = dict(columns)
        self.faults: list[Fault] = []
        self.lines: list[int] = []
        self.values: dict[str, list[Any]] = {}
        try:
            text = decode(Path(path).read_bytes())
            header = find_header(text, [name for name, kind in columns.items() if not kind.optional])
            self.read_body(header, self.locate(header, others), text)
        except Refusal as refusal:
            self.faults += refusal.faults

    def fault(self, code: str, line: int | None, column: str | None, message: str) -> None:
        self.faults.append(Fault(code, line, column, message))

    def frame(self) -> pd.DataFrame:
        arrays = {
            name: np.array(values, dtype=float if isinstance(self.columns[name], Number) else object)
            for name, values in self.values.items()
        }
        return pd.DataFrame(arrays, index=np.array(self.lines), copy=False)

    def locate(self, header: Header, others: Column | None) -> dict[str, int]:
        if others:
            rest = sorted(set(header.names) - {"", *map(fold_case, self.columns)})
            if len(rest) > MOST_COLUMNS:
                raise Refusal([Fault("too_many", header.line, None, f"over {MOST_COLUMNS} further columns")])
            self.columns |= dict.fromkeys(rest, others)
        repeated = [name for name in self.columns if header.names.count(fold_case(name)) > 1]
        if repeated:
            message = "the header names this column more than once"
            raise Refusal([Fault("duplicate_column", header.line, name, message) for name in repeated])
        present = [name for name in self.columns if fold_case(name) in header.names]
        return {name: header.names.index(fold_case(name)) for name in present}

    def read_body(self, header: Header, positions: Mapping[str, int], text: str) -> None:
        commas = header.separator == ";"
        both_marks = commas and all(pattern.search(text) for pattern in DECIMAL_CELLS)
        self.values = {name: [] for name in positions}
        parsers = {name: cell_parser(self.columns[name], commas, both_marks) for name in positions}
        rows = self.whole_rows(header, list(positions.values()))
        while batch := list(islice(rows, BATCH)):
            lines, cells = zip(*batch, strict=True)
            self.lines += lines
            for name, texts in zip(positions, zip(*cells, strict=True), strict=True):
                self.read_column(name, lines, texts, parsers[name])
        if not self.lines and not self.faults:
            self.fault("empty_cohort", None, None, "there are no rows under the header")
        for name in positions:
            if isinstance(self.columns[name], Identifier):
                self.check_unique(name)

    def whole_rows(self, header: Header, positions: Sequence[int]) -> Iterator[Record]:
        width = len(header.names)
        for line, cells in header.body:
            if not cells[0].strip(SPACE) and not "".join(cells).strip(SPACE):
                continue
            if len(cells) == width:
                yield line, [cells[position] for position in positions]
            else:
                self.fault(
                    "ragged_row", line, None, f"the header has {width} cells, and this row {len(cells)}"
                )

    def read_column(
        self, name: str, lines: Sequence[int], texts: Sequence[str], parse: Callable[[str], object]
    ) -> None:
        parsed = list(map(parse, texts))
        self.values[name] += parsed
        if Invalid in set(map(type, parsed)):
            for value, line, text in zip(parsed, lines, texts, strict=True):
                if isinstance(value, Invalid):
                    self.fault(value.code, line, name, f"{text[:50]!r} {value.reason}")

    def check_unique(self, name: str) -> None:
        if len(set(self.values[name])) == len(self.lines):
            return
        first: dict[str, int] = {}
        for line, value in zip(self.lines, self.values[name], strict=True):
            if isinstance(value, str) and first.setdefault(value, line) != line:
                self.fault("duplicate_id", line, name, f"{value[:50]!r} is also on line {first[value]}")


def cell_parser(kind: Column, commas: bool, both_marks: bool) -> Callable[[str], object]:
    empty = None if kind.nullable else Invalid("missing_value", "is empty, and a value is needed")
    commas = commas and isinstance(kind, Number)

    def parse(cell: str) -> object:
        text = cell.strip(SPACE)
        if not text:
            return empty
        if not commas:
            return kind.parse(text)
        if both_marks and THOUSANDS.fullmatch(text):
            return Invalid("not_a_number", "may be thousands; use one decimal mark, and no digit grouping")
        return kind.parse(text.replace(",", "."))

    return parse if isinstance(kind, Identifier) else lru_cache(4096)(parse)
