"""Bytes to rows of text, by the grammar in docs/pipelines/input.md.

The CSV libraries of the two languages disagree on stray quotes, line ends and line numbers.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .refusal import Fault, Refusal

SPACE = " \t\n\v\f\r"
HEADER_LINES = 100
UNQUOTED_LINE = re.compile(r'([^"\n]*+)\n')
CELL = {
    separator: re.compile(rf'(?:{pad}*+"((?:[^"]++|"")*+)"{pad}*+|([^{separator}\n]*+))([{separator}\n])')
    for separator, pad in ((",", "[ \t]"), (";", "[ \t]"), ("\t", " "))
}
NOT_TEXT = re.compile("[\0\udc80-\udcff]")

Record = tuple[int, list[str]]  # the line on which it starts, and its cells


class Header(NamedTuple):
    line: int
    names: list[str]
    separator: str
    body: Iterator[Record]


def fold_case(text: str) -> str:
    """A to Z only: beyond them, the rules change with the Unicode version."""
    return text.encode().lower().decode()


def decode(data: bytes) -> str:
    """Text in which every line, the last too, ends in a line feed."""
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").replace("\r", "\n") + "\n"
    if NOT_TEXT.search(text):
        lines = [number for number, line in enumerate(text.split("\n"), 1) if NOT_TEXT.search(line)]
        raise Refusal([Fault("not_utf8", n, None, "not UTF-8 text; save it as CSV UTF-8") for n in lines])
    return text


def records(text: str, separator: str, position: int = 0, line: int = 1) -> Iterator[Record]:
    while position < len(text):
        if unquoted := UNQUOTED_LINE.match(text, position):
            yield line, unquoted[1].split(separator)
            position, line = unquoted.end(), line + 1
            continue
        cells = []
        for cell in CELL[separator].finditer(text, position):
            quoted, bare, ending = cell.groups()
            cells.append(bare if quoted is None else quoted.replace('""', '"'))
            if ending == "\n":
                break
        yield line, cells
        position, line = cell.end(), line + text.count("\n", position, cell.end())


def find_header(text: str, required: Sequence[str]) -> Header:
    """The first line that names every required column. Failing that, the first that names most is blamed."""
    closest: tuple[int | None, Sequence[str]] = (None, required)
    position = 0
    for line in range(1, HEADER_LINES + 1):
        if position == len(text):
            break
        for separator in CELL:
            body = records(text, separator, position, line)
            names = [fold_case(cell.strip(SPACE)) for cell in next(body)[1]]
            missing = [name for name in required if fold_case(name) not in names]
            if not missing:
                return Header(line, names, separator, body)
            if len(missing) < len(closest[1]):
                closest = (line, missing)
        position = text.index("\n", position) + 1
    message = "the header must name this column, and be divided by commas, semicolons or tabs"
    raise Refusal([Fault("missing_column", closest[0], name, message) for name in closest[1]])
