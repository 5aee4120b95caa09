"""Makes a failing trial smaller. Each function yields every smaller trial that still fails."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec import structs

from polyglot_parity.fuzz.seeds import DECIMAL
from polyglot_parity.fuzz.spellings import plain
from polyglot_parity.fuzz.trial import HEADER, Step, Trial

Fails = Callable[[Trial], bool]
Part = TypeVar("Part")


def isolate(trial: Trial, fails: Fails) -> Trial:
    """In a few runs, drop whatever mutations and spellings play no part, so that the cause can be named."""
    for note in dict.fromkeys(step.note for step in trial.steps):
        if fails(fewer := trial.with_steps(step for step in trial.steps if step.note != note)):
            trial = fewer
    plainer = trial.with_steps(map(_plainly, trial.steps))
    return plainer if plainer != trial and fails(plainer) else trial


def shrink(trial: Trial, fails: Fails) -> Iterator[Trial]:
    """Ends when no one row or step can go."""
    before = None
    while trial != before:
        before = trial
        for trial in _without(before.rows, before.with_rows, fails, _edited_rows(before)):
            yield trial
        fewer_rows = trial
        for trial in _without(fewer_rows.steps, fewer_rows.with_steps, fails, ()):
            yield trial


def _without(
    parts: Sequence[Part], build: Callable[[Sequence[Part]], Trial], fails: Fails, guess: Sequence[Part]
) -> Iterator[Trial]:
    """Try the guess, and then cut out runs of parts, halving their length down to one."""
    if 0 < len(guess) < len(parts) and fails(build(guess)):
        yield build(parts := guess)
    length = len(parts)
    while length:
        length = (length + 1) // 2
        for end in range(len(parts), 0, -length):
            if fails(build(rest := [*parts[: max(0, end - length)], *parts[end:]])):
                yield build(parts := rest)
        length = 0 if length == 1 else length


def _edited_rows(trial: Trial) -> list[tuple[str, int]]:
    edited = {(step.input, step.row) for step in trial.steps if step.row != HEADER}
    return [row for row in trial.rows if row in edited]


def _plainly(step: Step) -> Step:
    if step.text is None or not DECIMAL.fullmatch(text := step.text.strip(' "')):
        return step
    return structs.replace(step, text=plain(round(float(text), 6)))
