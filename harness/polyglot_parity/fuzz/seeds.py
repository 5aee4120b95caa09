"""The suite's own cases, read as tables: what the fuzzer starts from."""

import random
import re
from collections.abc import Iterable
from functools import cached_property

from polyglot_parity import sheet
from polyglot_parity.cases import job_for, require_inputs
from polyglot_parity.errors import UsageError
from polyglot_parity.model.outcome import Input, Job
from polyglot_parity.model.project import Case, Project, Suite

SAVED_PREFIX = "fuzz_"
DELIMITED = ("", ".csv", ".tsv", ".tab", ".txt", ".dat")
MOST_ROWS = 2000
FEW_LEVELS = 4
DECIMAL = re.compile(r"[-+]?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", re.ASCII)


class Field:
    """One column, as its cells and the suite's audit describe it."""

    def __init__(self, name: str, position: int, texts: list[str], suite: Suite) -> None:
        self.name, self.position = name, position
        audit, folded = suite.audit, sheet.fold(name)
        features = {sheet.fold(key): feature for key, feature in (audit.features if audit else {}).items()}
        roles = (audit.id, audit.label, audit.holdout and audit.holdout.column) if audit else ()
        self.declared = folded in features or folded in [sheet.fold(role or "") for role in roles]
        filled = [text for text in texts if text]
        self.levels = sorted(set(filled)) or [""]
        self.nullable = len(filled) < len(texts)
        numbers = [float(text) for text in self.levels if DECIMAL.fullmatch(text)]
        declared_range = features[folded].range if folded in features else None
        self.low, self.high = declared_range or (min(numbers, default=0), max(numbers, default=0))
        self.whole = all(number.is_integer() for number in numbers)
        self.numeric = len(numbers) == len(self.levels)
        keys = {sheet.fold(key) for schema in suite.tables.values() for key in schema.key}
        named_id = folded in keys or folded == sheet.fold((audit and audit.id) or "id")
        self.identifies = len(self.levels) == len(texts) and (named_id or not self.numeric)
        coded = self.whole and len(numbers) <= min(FEW_LEVELS, len(texts) / 2) and not declared_range
        self.measures = self.numeric and not self.identifies and not coded


class Sheet:
    """One delimited input. Of a long one, only a sample of the rows is kept."""

    def __init__(self, data: bytes, suite: Suite) -> None:
        layout = sheet.find_layout(data)
        self.title = b"".join(data.splitlines(keepends=True)[: layout.line - 1]).decode(
            "utf-8-sig", "replace"
        )
        self.separator = layout.separator
        width = len(layout.names)
        self.rows = _sample((cells + [""] * width)[:width] for _, cells in sheet.read_rows(data, layout))
        if not self.rows:
            raise UsageError("it has no row")
        columns = zip(layout.names, zip(*self.rows, strict=True), strict=True)
        self.fields = [Field(name, n, list(texts), suite) for n, (name, texts) in enumerate(columns)]

    def quote(self, text: str) -> str:
        return sheet.quote(text, self.separator)

    def values(self, row: int) -> list[str]:
        """Past the last row come copies, each with an identifier of its own."""
        cells = list(self.rows[row % len(self.rows)])
        if row >= len(self.rows):
            for field in self.fields:
                if field.identifies:
                    own = f"{field.high + row:.0f}" if field.numeric else f"{cells[field.position]}x{row}"
                    cells[field.position] = own
        return cells

    def written(self, row: int) -> list[str]:
        """A row's cells as they stand in a file. Row -1 is the header."""
        if row >= len(self.rows):
            return [self.quote(text) for text in self.values(row)]
        return list(self._written[row])

    @cached_property
    def _written(self) -> list[list[str]]:
        header = [field.name for field in self.fields]
        return [[self.quote(text) for text in row] for row in (*self.rows, header)]


class Seed:
    def __init__(self, case: Case, job: Job) -> None:
        self.case, self.job = case, job
        self.names = job.suite.expected_to_agree(case)
        self.sheets: dict[str, Sheet] = {}
        self.fixed: dict[str, str] = {}  # the inputs that cannot be varied, and why
        for name, source in job.inputs.items():
            try:
                self.sheets[name] = _read(source, job.suite)
            except UsageError as error:
                self.fixed[name] = f"{source.path.name}: {error}"

    @property
    def cells(self) -> int:
        return sum(len(table.rows) * len(table.fields) for table in self.sheets.values())


def load_seeds(project: Project, suite: Suite) -> list[Seed]:
    """The cases that are meant to be answered. Saved findings stay out, so that saving changes no search."""
    cases = list(suite.cases.values()) or [suite.default_case]
    require_inputs(project, cases)
    cases = [case for case in cases if not case.rejects and not case.name.startswith(SAVED_PREFIX)] or cases
    cases = [case for case in cases if not case.known] or cases
    seeds = [Seed(case, job_for(project, case)) for case in cases]
    if not any(seed.sheets for seed in seeds):
        why = "; ".join(seeds[0].fixed.values()) or "it has no input"
        raise UsageError(f"{suite.name} has no CSV input with rows for `fuzz` to vary ({why}).")
    return [seed for seed in seeds if seed.sheets]


def _read(source: Input, suite: Suite) -> Sheet:
    if source.path.suffix.lower() not in DELIMITED:
        raise UsageError("it is not delimited text")
    return Sheet(source.read(), suite)


def _sample(rows: Iterable[list[str]]) -> list[list[str]]:
    """At most MOST_ROWS, in their order, and the same ones every time."""
    rng = random.Random(0)
    kept: list[tuple[int, list[str]]] = []
    for number, row in enumerate(rows):
        if number < MOST_ROWS:
            kept.append((number, row))
        elif (place := rng.randrange(number + 1)) < MOST_ROWS:
            kept[place] = (number, row)
    return [row for _, row in sorted(kept)]
