"""What is wrong with the outcomes of one input, in terms that stay the same as the input shrinks."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from polyglot_parity.compare import violations
from polyglot_parity.fuzz.traits import Traits
from polyglot_parity.hints import tipped_by_noise
from polyglot_parity.judge.outcomes import compare_results, fault_places
from polyglot_parity.model.outcome import Answered, Crashed, Outcome, Result
from polyglot_parity.model.project import Suite


class Symptom(NamedTuple):
    kind: Literal["crash", "hang", "drift", "invalid"]
    names: tuple[str, ...]  # one implementation, or the two that disagree
    detail: str = ""


Seen = list[tuple[Symptom, Traits]]


def symptoms(suite: Suite, outcomes: dict[str, Outcome]) -> list[Symptom]:
    found = [_failure(name, o) for name, o in outcomes.items() if isinstance(o, Crashed)]
    results = results_of(outcomes)
    for pair in itertools.combinations(results, 2):
        found += [Symptom("drift", pair, detail) for detail in _differences(suite, results, *pair)]
    # Agreeing on NaN is no better than disagreeing.
    return found or [
        Symptom("invalid", (name,), table)
        for name, result in results.items()
        if isinstance(result, Answered)
        for table, schema in suite.tables.items()
        if violations(schema, result.tables[table])
    ]


def uncovered(found: list[Symptom], marks: Traits, seen: Seen) -> list[Symptom]:
    """A disagreement is the same as another if it has that symptom and shares a trait, or neither has any.

    What else the same two implementations then do follows from it. A crash is known by its message alone.
    """
    covered = {
        (symptom.kind, symptom.names)
        for symptom, others in seen
        if symptom in found and (symptom.kind != "drift" or marks & others or marks == others)
    }
    return [symptom for symptom in found if (symptom.kind, symptom.names) not in covered]


def results_of(outcomes: dict[str, Outcome]) -> dict[str, Result]:
    return {name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, Crashed)}


def _failure(name: str, crash: Crashed) -> Symptom:
    """Crashes are alike if their messages are, apart from the values that they quote."""
    if crash.kind == "timeout":
        return Symptom("hang", (name,))
    errors = [line for line in crash.log.splitlines() if re.search(r"Error|Exception", line)]
    words = "".join(errors[-1:]) if crash.kind == "crash" else crash.message
    return Symptom("crash", (name,), re.sub(r"""["'].*["']|[-+]?\d[\w.+-]*""", "", words))


def _differences(suite: Suite, results: dict[str, Result], left: str, right: str) -> Iterator[str]:
    """Each code that only one side gives, or else the first place at which their tables differ."""
    a, b = results[left], results[right]
    if not (isinstance(a, Answered) and isinstance(b, Answered)):
        faults = Counter(fault_places(a)), Counter(fault_places(b))
        for name, alone in (left, faults[0] - faults[1]), (right, faults[1] - faults[0]):
            yield from (f"{name} refuses: {code}" for code in sorted({code for code, _, _ in alone}))
        return
    for table, diff in compare_results(suite, results, left, right).differing.items():
        if not diff.same_rows or diff.missing_columns or diff.extra_columns or diff.retyped:
            yield table
            return
        for column in diff.differing:
            if not tipped_by_noise(suite.tables, a.tables, b.tables, table, column.name):
                yield f"{table}.{column.name}"
                return
