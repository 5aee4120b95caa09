"""`fuzz`: searches for inputs on which a suite's implementations disagree, crash or hang."""

import itertools
from collections.abc import Callable

from polyglot_parity.errors import Exit, ParityError, UsageError
from polyglot_parity.fuzz.bench import Bench
from polyglot_parity.fuzz.describe import describe
from polyglot_parity.fuzz.mutate import trials
from polyglot_parity.fuzz.save import save
from polyglot_parity.fuzz.search import MOST_FAILURES, Failure, Search
from polyglot_parity.fuzz.seeds import load_seeds
from polyglot_parity.model.project import Project
from polyglot_parity.model.report import Finding
from polyglot_parity.runner import Runner
from polyglot_parity.wording import count, listed, suggestion

MANY_JOBS = 10_000


def fuzz(
    project: Project,
    name: str,
    *,
    seed: int,
    deadline: float,
    inputs: int | None = None,
    saving: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> tuple[list[Finding], list[str]]:
    """The findings, and lines that say what was tried. `deadline` is by `time.monotonic`."""
    if name not in project.suites:
        raise UsageError(f'"{name}" is not a suite. {suggestion(name, project.suites)}')
    seeds = load_seeds(project, project.suites[name])
    names = dict.fromkeys((each for start in seeds for each in start.names), inputs or MANY_JOBS)
    with Runner(project, names) as runner:
        search = Search(project, seeds, Bench(runner, deadline))
        series = itertools.islice(trials(seeds, seed), inputs and inputs - 1)
        search.run(series, progress)

    findings = [describe(failure, _saved(project, failure) if saving else ()) for failure in search.failures]
    findings += search.errors
    if not findings and (gap := _too_little(search, inputs)):
        findings.append(Finding("ERROR", Exit.UNVERIFIED, name, gap))
    return findings, _summary(search, list(names), seed)


def _saved(project: Project, failure: Failure) -> tuple[tuple[str, str], ...]:
    """A file that cannot be written must not cost the finding."""
    try:
        return save(project, failure)
    except (ParityError, OSError) as error:
        return (("Not saved", str(error)),)


def _too_little(search: Search, inputs: int | None) -> str | None:
    if search.tried.total() < (inputs or 2):
        return f"time ran out after {count(search.tried.total(), 'input')}. Raise --seconds"
    if search.tried["answered"] < 2:
        return (
            "no changed input was answered, so no table was compared. Start from a valid case, or run longer"
        )
    return None


def _summary(search: Search, names: list[str], seed: int) -> list[str]:
    words = {
        "answered": "answered" + " alike" * (len(names) > 1),
        "refused": "refused" + " alike" * (len(names) > 1),
        "known": "known to differ",
        "failed": "failed",
    }
    tally = ", ".join(f"{search.tried[key]:,} {word}" for key, word in words.items() if search.tried[key])
    lines = [f"ran live: {', '.join(names)}" + " (alone, so nothing was compared)" * (len(names) == 1)]
    if absent := [name for name in search.suite.implementations if name not in names]:
        lines.append(f"not run: {listed(absent)} (known to differ in every case)")
    lines += [f"not varied: {why}" for why in search.seeds[0].fixed.values()]
    if search.full:
        lines.append(f"stopped early, at {MOST_FAILURES} findings")
    return [
        *lines,
        f"seed {seed}: tried {count(search.tried.total(), 'input')}{f' ({tally})' if tally else ''}",
    ]
