"""Changes to a whole file. Each takes its text and its separator, and returns new text."""

import re
from collections.abc import Callable

from polyglot_parity.fuzz.trial import Reshape
from polyglot_parity.sheet import split_cells


def _each_line(change: Callable[[list[str], bool], list[str]], joiner: str | None = None) -> Reshape:
    """`change` is given a line's cells, and whether it is the first line."""

    def reshape(text: str, separator: str) -> str:
        lines = [split_cells(line, separator) for line in text.removesuffix("\n").split("\n")]
        return "".join(
            (joiner or separator).join(change(cells, not n)) + "\n" for n, cells in enumerate(lines)
        )

    return reshape


def _encoded(encoding: str) -> Reshape:
    def reshape(text: str, separator: str) -> str:
        noted = _each_line(lambda cells, first: [*cells, "note" if first else "caf\u00e9"])(text, separator)
        return noted.encode(encoding, "replace").decode(errors="surrogateescape")

    return reshape


def _decimal_commas(cells: list[str], first: bool) -> list[str]:
    return [re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in cells]


# As people save files: a careful loader reads all of these.
SAVED: dict[str, Reshape] = {
    "a byte order mark": lambda text, _: "\ufeff" + text,
    "CRLF line ends": lambda text, _: text.replace("\n", "\r\n"),
    "CR line ends": lambda text, _: text.replace("\n", "\r"),
    "CRLF on the first line only": lambda text, _: text.replace("\n", "\r\n", 1),
    "CRLF on all lines but the first": lambda text, _: text.replace("\n", "\r\n").replace("\r\n", "\n", 1),
    "no final line end": lambda text, _: text.removesuffix("\n"),
    "a blank first line": lambda text, _: "\n" + text,
    "a blank second line": lambda text, _: text.replace("\n", "\n\n", 1),
    "a blank last line": lambda text, _: text + "\n",
    "a row of empty cells": lambda text, sep: text + sep * text.partition("\n")[0].count(sep) + "\n",
    "a title": lambda text, _: "Exported data\n" + text,
    "semicolons": _each_line(lambda cells, _: cells, ";"),
    "semicolons and decimal commas": _each_line(_decimal_commas, ";"),
    "tabs": _each_line(lambda cells, _: cells, "\t"),
    "columns in reverse": _each_line(lambda cells, _: cells[::-1]),
    "the first column last": _each_line(lambda cells, _: cells[1:] + cells[:1]),
    "an extra column": _each_line(lambda cells, first: [*cells, "note" if first else "1"]),
    "an unnamed first column": _each_line(lambda cells, first: ["" if first else "0", *cells]),
    "a separator ending every line": _each_line(lambda cells, _: [*cells, ""]),
    "every cell quoted": _each_line(lambda cells, _: [c if '"' in c else f'"{c}"' for c in cells]),
    "a space after each separator": _each_line(lambda cells, _: [cells[0], *(f" {c}" for c in cells[1:])]),
    "the header in capitals": _each_line(lambda cells, first: [c.upper() if first else c for c in cells]),
}

BROKEN: dict[str, Reshape] = {
    "an empty file": lambda text, _: "",
    "no header": lambda text, _: text.partition("\n")[2],
    "the header twice": lambda text, _: text + text.partition("\n")[0] + "\n",
    "a cell too many in every row": _each_line(lambda cells, first: cells if first else [*cells, "1"]),
    "the last column twice": _each_line(lambda cells, first: [*cells, cells[-1] if first else "1"]),
    "no last column": _each_line(lambda cells, _: cells[:-1]),
    "bars between cells": _each_line(lambda cells, _: cells, "|"),
    "Latin-1": _encoded("latin-1"),
    "UTF-16": _encoded("utf-16"),
}
