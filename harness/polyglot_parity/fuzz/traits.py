"""What is unusual about an input. Read from its bytes, so that a case written by hand has traits too."""

import re
from collections.abc import Iterator

from polyglot_parity.errors import UsageError
from polyglot_parity.fuzz.seeds import MOST_ROWS, Seed, Sheet
from polyglot_parity.fuzz.spellings import spelling_of
from polyglot_parity.fuzz.trial import Trial
from polyglot_parity.model.outcome import Job
from polyglot_parity.sheet import find_layout, fold, split_cells

IN_TEXT = {
    "a byte order mark": r"\A\ufeff",
    "CRLF": r"\r\n",
    "CR": r"\r(?!\n)",
    "no final line end": r"[^\r\n]\Z",
    "a blank line": r"(\A|\n)[,;\t]*\r?\n",
}
LINE = re.compile(r'(?:(?<![^,;\t\r\n])"(?:[^"]|"")*+"(?![^,;\t\r\n])|[^\r\n])+')

Traits = frozenset[str]


def traits(job: Job, seed: Seed) -> Traits:
    """Those that the seed does not have in the same column."""
    usual = Trial.unchanged(seed)
    found: set[tuple[str, str]] = set()
    for name, sheet in seed.sheets.items():
        if name in job.inputs:
            found |= set(_traits(job.inputs[name].read(), sheet)) - set(_traits(usual.content(name), sheet))
    return frozenset(trait for trait, _ in found)


def _traits(data: bytes, usual: Sheet) -> Iterator[tuple[str, str]]:
    """Each with the column in which it is, if any."""
    expected = [field.name for field in usual.fields]
    try:
        text, layout = data.decode(), find_layout(data, expected)
    except UnicodeDecodeError:
        yield "not UTF-8", ""
        return
    except UsageError:
        yield "a missing column", ""
        return
    yield from ((name, "") for name, pattern in IN_TEXT.items() if re.search(pattern, text))
    lines = LINE.findall(b"".join(data.splitlines(keepends=True)[layout.line - 1 :]).decode("utf-8-sig"))
    header, *rows = (split_cells(line, layout.separator) for line in lines[: MOST_ROWS + 1])
    rows = [row for row in rows if any(row)]
    names = [fold(name) for name in layout.names]
    shapes = {
        "a title": layout.line > 1,
        f"the separator {layout.separator!r}": True,
        "a duplicate column": len(set(names)) < len(names),
        "an extra column": len(set(names)) > len(expected),
        "another column order": [n for n in names if n in map(fold, expected)] != list(map(fold, expected)),
        "another spelling of the header": not set(expected) <= set(header),
        "a short row": any(len(row) < len(header) for row in rows),
        "a long row": any(len(row) > len(header) for row in rows),
        "a duplicate row": len(set(map(tuple, rows))) < len(rows) and any(f.identifies for f in usual.fields),
    }
    yield from ((name, "") for name, present in shapes.items() if present)
    for field in usual.fields:
        position, levels = names.index(fold(field.name)), set(field.levels)
        folded = set(map(fold, levels))
        for cell in {row[position] for row in rows if len(row) == len(header)}:
            if cell not in levels and cell.casefold() in folded:
                yield "another letter case", field.name
            elif spelling := spelling_of(cell):
                yield spelling, field.name
