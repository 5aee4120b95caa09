"""The endless series of inputs to try. It depends only on the random seed and the suite's cases."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from polyglot_parity.fuzz.seeds import DECIMAL, FEW_LEVELS, Field, Seed
from polyglot_parity.fuzz.shapes import BROKEN, SAVED
from polyglot_parity.fuzz.spellings import SPELLINGS, plain, spell
from polyglot_parity.fuzz.trial import HEADER, Reshape, Step, Trial

USUAL_CELLS = 2000  # in a file; larger ones are slow, and hide a small error in their averages
Steps = list[Step]


def trials(seeds: Sequence[Seed], random_seed: int) -> Iterator[Trial]:
    """Every other input is changed only in ways that tend to keep it valid, so that it reaches the model."""
    rng = random.Random(random_seed)
    weights = [seed.cells**-0.5 for seed in seeds]
    # In turn, not at random, so that even a short run meets most of them.
    spellings = itertools.cycle(rng.sample(list(SPELLINGS), len(SPELLINGS)))
    for number in itertools.count():
        trial = _choose_rows(rng, rng.choices(seeds, weights)[0])
        mutator = Mutator(rng, trial)
        deep = number % 2
        steps = [] if deep else mutator.respell(next(spellings)) if number % 6 else mutator.damage()
        for _ in range(rng.choice((1, 1, 2, 3, 6) if deep else (0, 0, 0, 1, 2))):
            mutator = Mutator(rng, trial)
            steps = (mutator.damage() if not deep and rng.random() < 0.3 else mutator.vary()) + steps
        yield trial.with_steps(steps)


def _choose_rows(rng: random.Random, seed: Seed) -> Trial:
    chosen = []
    for name, sheet in seed.sheets.items():
        size, usual = len(sheet.rows), max(60, USUAL_CELLS // len(sheet.fields))
        sizes = (
            min(size, usual),
            rng.randint(1, min(size, usual)),
            rng.randint(min(size, usual), usual),
            size,
        )
        wanted = rng.choices(sizes, (75, 14, 8, 3))[0]
        rows = sorted(rng.sample(range(size), wanted)) if wanted < size else list(range(wanted))
        if rng.random() < 0.1:
            rng.shuffle(rows)
        chosen += [(name, row) for row in rows]
    return Trial(seed, tuple(chosen))


class Mutator:
    """One change to one of a trial's inputs, at a random row and column."""

    def __init__(self, rng: random.Random, trial: Trial) -> None:
        self.rng = rng
        self.name = rng.choice(list(trial.seed.sheets))
        self.sheet, self.rows = trial.seed.sheets[self.name], trial.rows_of(self.name)
        self.row = rng.choice(self.rows)
        fields = self.sheet.fields
        # What the audit names is certainly read, however many other columns there are.
        weights = [(len(fields) if field.declared else 1) * (2 if field.numeric else 1) for field in fields]
        self.field = rng.choices(fields, weights)[0]

    def vary(self) -> Steps:
        numeric = (self.outlier, self.collinear, self.nearly_constant, self.rescaled) * self.field.measures
        usual = (self.one_value, self.one_value, self.new_column, self.constant, self.by_group, self.gaps)
        choices = (self.respell,) if self.field.identifies else (*usual, *numeric)
        return self.rng.choice((*choices, self.letter_case, self.resaved))()

    def damage(self) -> Steps:
        shapes = (self.resaved, self.resaved, self.broken, self.misshapen_row, self.header)
        return self.rng.choice((*shapes, self.past_the_range))()

    def resaved(self) -> Steps:
        return self._reshape(SAVED)

    def broken(self) -> Steps:
        return self._reshape(BROKEN)

    def respell(self, spelling: str | None = None) -> Steps:
        """A library that infers types may read a whole column otherwise than one odd cell."""
        spelling = spelling or self.rng.choice(list(SPELLINGS))
        rows = self.rows if self.rng.random() < 0.1 else [self.row]
        texts = {row: spell(self.rng, spelling, self._text(row)) for row in rows}
        return [Step(self.name, spelling, row, self.field.position, text) for row, text in texts.items()]

    def letter_case(self) -> Steps:
        return self._set("another letter case", {self.row: self._text(self.row).swapcase()})

    def header(self) -> Steps:
        name, other = self.field.name, self.rng.choice(self.sheet.fields).name
        return self._set("another header", {HEADER: self.rng.choice((f" {name} ", name.title(), other, ""))})

    def misshapen_row(self) -> Steps:
        cells, separator = self.sheet.written(self.row), self.sheet.separator
        endings = {
            "a cell too few": None,
            "a cell too many": cells[-1] + separator + self.rng.choice(("", "1")),
            "a duplicate row": f"{cells[-1]}\n{separator.join(cells)}",
        }
        note = self.rng.choice(list(endings))
        return [Step(self.name, note, self.row, len(cells) - 1, endings[note])]

    def past_the_range(self) -> Steps:
        low, high = self.field.low, self.field.high
        values = (math.nextafter(low, -math.inf), math.nextafter(high, math.inf), low - 1, high + 1, -high)
        far = (low + 0.5, high * 1000, 2.0**31, 1e12)
        text = plain(self.rng.choice(values + far)) if self.field.numeric else "other"
        repeated = self._text(self.rng.choice(self.rows))
        return self._set("an unexpected value", {self.row: repeated if self.field.identifies else text})

    def one_value(self) -> Steps:
        return self._set("a boundary, round or tied value", {self.row: self._draw(self.rng.randrange(7))})

    def new_column(self) -> Steps:
        style = self.rng.randrange(7)
        return self._set("new values", {row: self._draw(style) for row in self.rows})

    def constant(self) -> Steps:
        rows = self.rng.choice((self.rows, [row for row in self.rows if row != self.row]))
        return self._set("a constant column", dict.fromkeys(rows, self._draw(self.rng.randrange(7))))

    def by_group(self) -> Steps:
        """One value for each level of another column: one class in a cohort, or classes that separate."""
        groups = [field for field in self.sheet.fields if 1 < len(field.levels) <= FEW_LEVELS]
        by = self.rng.choice(groups or self.sheet.fields)
        levels = {row: self._text(row, by) for row in self.rows}
        drawn = {level: self._draw(self.rng.randrange(7)) for level in dict.fromkeys(levels.values())}
        if len(drawn) > 1 and self.rng.random() < 0.5:
            drawn.popitem()
        texts = {row: drawn[level] for row, level in levels.items() if level in drawn}
        return self._set(f"one value for each {by.name}", texts)

    def gaps(self) -> Steps:
        share = self.rng.choice((0.1, 0.5, 1))
        rows = [row for row in self.rows if self.rng.random() < share]
        return self._set("gaps", dict.fromkeys(rows, "")) if self.field.nullable else self.one_value()

    def outlier(self) -> Steps:
        texts = {row: self._scaled(self.rng.random() / 100) for row in self.rows}
        return self._set("an outlier", texts | {self.row: self._scaled(1)})

    def nearly_constant(self) -> Steps:
        middle, spread = self.rng.uniform(0, 0.9), 10.0 ** -self.rng.randint(2, 15)
        texts = {row: self._scaled(middle + spread * self.rng.random(), 17) for row in self.rows}
        return self._set("a nearly constant column", texts)

    def rescaled(self) -> Steps:
        factor = 10.0 ** -self.rng.choice((1, 3, 8, 30, 160))
        return self._set(
            "tiny values", {row: self._scaled(factor * self.rng.random(), 200) for row in self.rows}
        )

    def collinear(self) -> Steps:
        source = self.rng.choice([field for field in self.sheet.fields if field.numeric])
        noise, span = self.rng.choice((0, 0, 1e-9, 1e-3)), source.high - source.low or 1
        texts = {row: self._text(row, source) for row in self.rows}
        shares = {row: (float(t) - source.low) / span for row, t in texts.items() if DECIMAL.fullmatch(t)}
        copies = {row: self._scaled(s * (1 - noise * self.rng.random()), 17) for row, s in shares.items()}
        return self._set(f"a multiple of {source.name}", copies)

    def _draw(self, style: int) -> str:
        field, rng = self.field, self.rng
        if not field.measures or style == 0:
            return rng.choice(field.levels)
        value = rng.uniform(field.low, field.high)
        tie = round(value, digits := rng.randrange(3)) + 0.5 / 10**digits
        values = (rng.choice((field.low, field.high)), round(value, -1), round(value), round(value, 1))
        drawn = (*values, round(tie, digits + 1), value)[style - 1]
        return plain(min(max(drawn, field.low), field.high))

    def _scaled(self, share: float, digits: int = 4) -> str:
        return plain(round(self.field.low + share * (self.field.high - self.field.low), digits))

    def _text(self, row: int, field: Field | None = None) -> str:
        return self.sheet.values(row)[(field or self.field).position]

    def _set(self, note: str, texts: dict[int, str]) -> Steps:
        return [
            Step(self.name, note, row, self.field.position, self.sheet.quote(t)) for row, t in texts.items()
        ]

    def _reshape(self, shapes: dict[str, Reshape]) -> Steps:
        note = self.rng.choice(list(shapes))
        return [Step(self.name, note, reshape=shapes[note])]
