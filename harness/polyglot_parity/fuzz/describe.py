"""A failure in words: what was changed, the smallest input, and what each implementation did with it."""

import itertools

from polyglot_parity.compare import violations
from polyglot_parity.errors import Exit
from polyglot_parity.fuzz.search import Failure
from polyglot_parity.fuzz.symptoms import results_of, symptoms
from polyglot_parity.fuzz.trial import HEADER, Step, Trial
from polyglot_parity.judge.evidence import evidence
from polyglot_parity.judge.outcomes import compare_results
from polyglot_parity.model.outcome import Answered, Crashed
from polyglot_parity.model.report import Finding, Grid
from polyglot_parity.wording import count, listed

MOST_LINES, MOST_CHARACTERS, MOST_CELLS = 10, 100, 3


def describe(failure: Failure, saved: tuple[tuple[str, str], ...]) -> Finding:
    trial, (kind, names, detail) = failure.trial, failure.symptom
    suite, outcome = trial.seed.job.suite, failure.outcomes[names[0]]
    grids = [_input_grid(trial, name) for name in trial.seed.sheets]
    facts = [("Changed", "\n".join(_changes(trial)) or "no cell")]
    log = ""
    alike = listed(
        s.names[0] for s in symptoms(suite, failure.outcomes) if (s.kind, s.detail) == (kind, detail)
    )
    if isinstance(outcome, Crashed):
        log = outcome.log
        hung = f"gave no answer in {outcome.seconds:.1f} s"
        title = f"{alike} {hung if kind == 'hang' else outcome.message}"
    elif kind == "invalid" and isinstance(outcome, Answered):
        title = f"{alike} broke what the suite declares"
        rules = violations(suite.tables[detail], outcome.tables[detail])
        facts.append(("Rule", "\n".join(f"{detail}: {rule}" for rule in rules)))
    else:
        results = results_of(failure.outcomes)
        shown = evidence(suite, results, [compare_results(suite, results, *names)])
        title = f"{listed(names)} disagree{f' on {listed(sorted(failure.traits))}' if failure.traits else ''}"
        grids.append(shown.grid)
        facts += shown.facts
    if not failure.smallest:
        facts.append(("Note", "there was no time to shrink this fully"))
    return Finding(
        kind.upper(),
        Exit.FINDING,
        f"{suite.name}, from {trial.seed.case.name}",
        title,
        tuple(grids),
        (*facts, *saved),
        log,
        kind=str((failure.symptom, failure.traits)),
    )


def _input_grid(trial: Trial, name: str) -> Grid:
    lines = [line.decode(errors="backslashreplace") for line in trial.content(name).splitlines(keepends=True)]
    shown = [(str(n), _cut(line.removesuffix("\n"), MOST_CHARACTERS)) for n, line in enumerate(lines, 1)]
    more = f", the first {MOST_LINES} shown" if len(lines) > MOST_LINES else ""
    return Grid(
        f"Input {name}: {count(len(lines), 'line')}{more}", ("line", "text"), tuple(shown[:MOST_LINES])
    )


def _changes(trial: Trial) -> list[str]:
    lines = []
    for (name, note, position), group in itertools.groupby(
        trial.steps, lambda s: (s.input, s.note, s.position)
    ):
        steps = list(group)
        place = f"{name}: " if len(trial.seed.sheets) > 1 else ""
        if not steps[0].reshape:
            cells = listed((_cell(trial, step) for step in steps), MOST_CELLS + 1)
            note += f" in {trial.seed.sheets[name].fields[position].name}: {cells}"
        lines.append(place + note)
    return lines


def _cell(trial: Trial, step: Step) -> str:
    row = "the header" if step.row == HEADER else f"row {trial.rows_of(step.input).index(step.row) + 1}"
    return row if step.text is None else f"{_cut(step.text, 30)!r} ({row})"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
