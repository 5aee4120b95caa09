"""One input to try: a seed, the rows taken from it, and the steps that change them."""

from collections.abc import Callable, Iterable

from msgspec import Struct, structs

from polyglot_parity.fuzz.seeds import Seed
from polyglot_parity.model.outcome import Input, Job

HEADER = -1

Reshape = Callable[[str, str], str]  # from a file's text and its separator
Row = tuple[str, int]  # an input's name, and a row of its sheet


class Step(Struct, frozen=True):
    """New text for one cell, exactly as it will stand in the file, or else a change to the whole file."""

    input: str
    note: str  # shared by the steps of one mutation
    row: int = HEADER
    position: int = 0
    text: str | None = None  # None takes the cell out
    reshape: Reshape | None = None


class Trial(Struct, frozen=True):
    seed: Seed
    rows: tuple[Row, ...]
    steps: tuple[Step, ...] = ()

    @classmethod
    def unchanged(cls, seed: Seed) -> "Trial":
        return cls(seed, tuple((name, row) for name, s in seed.sheets.items() for row in range(len(s.rows))))

    def with_steps(self, steps: Iterable[Step]) -> "Trial":
        return Trial(self.seed, self.rows, tuple(steps))

    def with_rows(self, rows: Iterable[Row]) -> "Trial":
        rows = tuple(rows)
        kept = set(rows)
        return Trial(
            self.seed, rows, tuple(s for s in self.steps if s.row == HEADER or (s.input, s.row) in kept)
        )

    def rows_of(self, name: str) -> list[int]:
        return [row for source, row in self.rows if source == name]

    def content(self, name: str) -> bytes:
        sheet = self.seed.sheets[name]
        steps = [step for step in self.steps if step.input == name]
        lines: dict[int, list[str | None]] = {
            row: [*sheet.written(row)] for row in (HEADER, *self.rows_of(name))
        }
        for step in steps:
            if not step.reshape:
                lines[step.row][step.position] = step.text
        text = sheet.title + "".join(
            sheet.separator.join([cell for cell in cells if cell is not None]) + "\n"
            for cells in lines.values()
        )
        for step in steps:
            if step.reshape:
                text = step.reshape(text, sheet.separator)
        return text.encode(errors="surrogateescape")

    def job(self) -> Job:
        job = self.seed.job
        varied = {name: Input(job.inputs[name].path, self.content(name)) for name in self.seed.sheets}
        return structs.replace(job, inputs=job.inputs | varied)
