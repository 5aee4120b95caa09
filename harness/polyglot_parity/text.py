"""Lays text out in columns, for the terminal and for golden summaries."""

import re
from collections.abc import Sequence

NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?[%x]?|-?inf|nan|null|")


def printable(text: str) -> str:
    """Text with its control and invisible characters escaped, so that a cell cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned lines: numbers to the right, the rest to the left."""
    columns = []
    for name, *cells in zip(header, *rows, strict=True):
        texts = [printable(text) for text in (name, *cells)]
        width = max(map(len, texts))
        numeric = any(cells) and all(NUMBER.fullmatch(cell) for cell in cells)
        columns.append([text.rjust(width) if numeric else text.ljust(width) for text in texts])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
