"""A user's delimited file, as people save it: any of three separators, title rows, blank lines, padding."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct

from polyglot_parity.errors import UsageError
from polyglot_parity.wording import listed

SEPARATORS = ",;\t"
HEADER_WITHIN = 100  # lines


class Layout(Struct, frozen=True):
    line: int  # the header's, from 1
    separator: str
    names: tuple[str, ...]

    def position(self, name: str) -> int | None:
        """A column's place, whatever its letter case and padding."""
        folded = [fold(known) for known in self.names]
        return folded.index(fold(name)) if fold(name) in folded else None


def fold(text: str) -> str:
    return text.strip().casefold()


def find_layout(data: bytes, required: Collection[str] = ()) -> Layout:
    """The first line that names the required columns. With none, the first as wide as most of the others."""
    lines = list(itertools.islice(_text(data, errors="replace"), HEADER_WITHIN))
    candidates = [
        Layout(
            number, separator, tuple(_unquote(cell) for cell in split_cells(line.rstrip("\r\n"), separator))
        )
        for number, line in enumerate(lines, 1)
        for separator in SEPARATORS
        if line.strip(SEPARATORS + ' "\r\n')
    ]
    if not candidates:
        raise UsageError("it is empty")
    if not required:
        return _commonest_width(candidates)
    best = max(candidates, key=lambda layout: sum(layout.position(name) is not None for name in required))
    if absent := [f'"{name}"' for name in required if best.position(name) is None]:
        raise UsageError(f"its header does not name {listed(absent)}")
    return best


def _commonest_width(candidates: list[Layout]) -> Layout:
    widths = Counter((layout.separator, len(layout.names)) for layout in candidates if len(layout.names) > 1)
    if not widths:
        return candidates[0]
    shape = max(widths, key=lambda shape: (widths[shape], shape[1]))
    fitting = [layout for layout in candidates if (layout.separator, len(layout.names)) == shape]
    # A spreadsheet pads a title with separators, so the header is the first line that is mostly filled.
    filled = (layout for layout in fitting if sum(map(bool, layout.names)) > max(1, shape[1] // 2))
    return next(filled, fitting[0])


def read_rows(data: bytes, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header that is not blank, with its line number and its cells trimmed."""
    lines = itertools.islice(_text(data, errors="strict"), layout.line, None)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield layout.line + reader.line_num, cells
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8. Save it as CSV UTF-8") from None
    except csv.Error as error:
        raise UsageError(f"line {layout.line + reader.line_num}: {error}") from None


def split_cells(line: str, separator: str) -> list[str]:
    """One line's cells exactly as written, quotes included."""
    return re.findall(rf'{separator}( *"(?:[^"]|"")*+"[^{separator}]*|[^{separator}]*)', separator + line)


def quote(text: str, separator: str) -> str:
    """Text as one cell."""
    return '"' + text.replace('"', '""') + '"' if set(text) & set(separator + '"\r\n') else text


def _unquote(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _text(data: bytes, errors: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors=errors, newline="")
