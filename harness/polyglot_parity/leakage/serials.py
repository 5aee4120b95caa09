"""The ids, entities and times of a probe's holdout rows. They are as distinct as the real ones are."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from polyglot_parity.errors import UsageError
from polyglot_parity.leakage.dataset import NUMBER, Cells, Columns, cells, numbers
from polyglot_parity.leakage.domains import Numbers
from polyglot_parity.leakage.split import Split
from polyglot_parity.leakage.times import Times, read_times
from polyglot_parity.sheet import fold

ENTITIES = 16  # few, so that canaries share theirs with the flood
FEW_TIMES = 12  # no more than this are periods, such as terms, which a pipeline may well check
NUMBERED = re.compile(r"(.*?)(\d{1,30})(\.0+|\D*)", re.ASCII | re.DOTALL)


class Serials:
    """Of `size` rows, the first `usual` are in every probe, and those after `last_canary` are flood."""

    def __init__(self, split: Split, size: int, usual: int, last_canary: int) -> None:
        self._split, self._size, self._usual, self._last = split, size, usual, last_canary
        audit = split.audit
        named = [name for name in split.undeclared if _identifies(split.pool(name))]
        self.columns: Columns = {name: self._names(name) for name in (*named, fold(audit.id or "")) if name}
        self.later: Columns = {}  # for `high`: the flood's last rows, further into the future
        if audit.time and split.times:
            name = fold(audit.time)
            times, later = self._times(name, split.times)
            if name not in self.columns or _distinct(times):
                self.columns[name] = times
                self.later = {} if name == fold(audit.id or "") else {name: later}
        if audit.entity and fold(audit.entity) not in split.domains:
            self.columns.setdefault(fold(audit.entity), self._entities(audit.entity))

    def _names(self, name: str) -> Cells:
        return new_names([text for text in self._split.pool(name) if text], self._size)

    def _entities(self, name: str) -> Cells:
        names, time = self._names(name), fold(self._split.audit.time or "")
        if _distinct(self._split.pool(name)):
            return names
        once_a_time = time in self.columns and _distinct(
            self._split.pool(name) + "\0" + self._split.pool(time)
        )
        at_once = max(Counter(self.columns[time]).values()) if once_a_time else 0
        return np.resize(names[: max(ENTITIES, at_once)], self._size)

    def _times(self, name: str, times: Times) -> tuple[Cells, Cells]:
        split, rows = self._split, np.arange(self._size)
        ties = sorted(Counter(split.pool(name)).values())
        periods = len(ties) <= FEW_TIMES and ties[-1] > 1 and not split.audit.causal
        # As many rows share a time as in the data, and the last canary shares its own with the flood.
        steps = (rows - self._last) // (min(ENTITIES, ties[len(ties) // 2] if ties[-1] > 1 else 1))
        steps -= steps[0]
        far = steps > steps[self._last]
        leap = int(steps[self._usual - 1]) // 2
        if not periods and name not in split.domains and (new := times.following(steps[-1] + leap + 1)):
            texts = cells(new)
            return texts[steps], texts[steps + leap * far]
        known = cells(sorted(split.holdout[name], key=times.order.__getitem__))
        places = np.minimum(rows * len(known) // self._usual, len(known) - 1)
        later = known[places]
        if isinstance(domain := split.domains.get(name), Numbers):
            later[self._usual - 1] = domain.top
        elif not domain and (new := times.following(1)):
            later[self._usual - 1] = new[0]
        return known[places], later


def new_names(taken: Sequence[str], size: int) -> Cells:
    """Identifiers of the form of those taken, and after them. The first ones do not depend on `size`."""
    if taken and not NUMBER.fullmatch(taken[0]):
        with contextlib.suppress(UsageError):
            if dates := read_times(set(taken)).following(size):
                return cells(dates)
    numbered = [found for text in taken if (found := NUMBERED.fullmatch(text))]
    if not numbered:
        return cells([f"{max(taken, default='row')}-{number:07}" for number in range(size)])
    before, digits, after = max(numbered, key=lambda found: int(found[2])).groups()
    return cells([f"{before}{int(digits) + n:0{len(digits)}}{after}" for n in range(1, size + 1)])


def _distinct(column: Cells) -> bool:
    return len(set(column)) == len(column)


def _identifies(column: Cells) -> bool:
    """Whether a column only tells rows apart, as an address or an exported index does."""
    values = numbers(column)
    counts = (np.diff(np.sort(values)) == 1).all()
    return len(column) > 9 and _distinct(column) and bool(counts or np.isnan(values).all())
