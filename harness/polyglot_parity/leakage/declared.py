"""Rules on the data that follow from declared facts. Breaking one fails the audit."""

from collections.abc import Iterator

import numpy as np

from polyglot_parity.errors import Exit
from polyglot_parity.leakage.dataset import GAPS, meaning, translated
from polyglot_parity.leakage.rules import ENTITY, LATE, TIME, Verdict
from polyglot_parity.leakage.split import Split
from polyglot_parity.leakage.times import Times
from polyglot_parity.model.report import Finding, Grid
from polyglot_parity.sheet import fold
from polyglot_parity.wording import count, listed

SHOWN = 5


def declared_verdicts(split: Split) -> Iterator[Verdict]:
    audit = split.audit
    yield _entities(split, audit.entity) if audit.entity else _undeclared(ENTITY, "entity")
    if not split.fold:
        yield (
            _time(split, audit.time, split.times) if audit.time and split.times else _undeclared(TIME, "time")
        )
    yield _late(split) if audit.late else _undeclared(LATE, "late")


def _undeclared(rule: str, key: str) -> Verdict:
    return Verdict(rule, "not checked", f"`{key}` is not declared")


def _broken(split: Split, rule: str, detail: str, fix: str, *grids: Grid) -> Verdict:
    title, facts = f'the data breaks the rule "{rule}"', (("Usual fix", fix),)
    return Verdict(
        rule,
        "broken",
        detail,
        Finding("LEAK", Exit.FINDING, split.title, title, grids, facts, kind=split.title),
    )


def _entities(split: Split, name: str) -> Verdict:
    first: dict[str, tuple[str, str, str]] = {}
    shared: dict[str, tuple[str, ...]] = {}
    for side, rows in (("train", split.train), ("holdout", split.holdout)):
        groups = (
            translated(rows[split.cohort], meaning) if split.fold and split.cohort else [side] * len(rows)
        )
        for row, (text, group) in enumerate(zip(rows[name], groups, strict=True)):
            if text.casefold() not in GAPS:
                entity = meaning(text).lstrip("0")  # which a spreadsheet drops
                home, spelt, place = first.setdefault(entity, (group, text, rows.place(row)))
                if home != group:
                    shared.setdefault(entity, (spelt, place, text, rows.place(row)))
    if not shared:
        return Verdict(ENTITY, "held", f"{count(len(first), 'value')} of {name}")
    where = "in several folds" if split.fold else "in both training and the holdout"
    detail = f"{len(shared):,} of {count(len(first), 'value')} of {name} {where}"
    grid = Grid(detail, (name, "first in", "and as", "in"), tuple(shared.values())[:SHOWN])
    return _broken(
        split, ENTITY, detail, f"split by {name}, so that all the rows of each stay together", grid
    )


def _time(split: Split, name: str, times: Times) -> Verdict:
    train, holdout, order = split.train[name], split.holdout[name], times.order
    last = max(range(len(train)), key=lambda row: order[train.item(row)])
    early = np.flatnonzero([order[text] <= order[train.item(last)] for text in holdout])
    if not len(early):
        return Verdict(TIME, "held", f"training ends at {train[last]}")
    detail = f"{len(early):,} of {count(len(holdout), 'holdout row')} not after {train[last]}"
    rows = tuple((split.holdout.place(row), holdout[row]) for row in early[:SHOWN])
    grid = Grid(f"{detail}, where training ends ({split.train.place(last)})", ("holdout row", name), rows)
    return _broken(split, TIME, detail, f"split at one value of {name}, with all of training before it", grid)


def _late(split: Split) -> Verdict:
    used = [name for name in split.audit.late if fold(name) in split.domains]
    if not used:
        return Verdict(LATE, "held", "none is a declared feature")
    detail = f"{listed(used)}: known only after the outcome, yet among the features"
    return _broken(split, LATE, detail, "drop each from the pipeline, and from `features`", Grid(detail))
