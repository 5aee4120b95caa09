"""Statistical signs of a leak in the data. Honest data shows them too, so they only warn."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from polyglot_parity.arrays import Floats, Mask
from polyglot_parity.errors import Exit
from polyglot_parity.leakage.dataset import Cells, Dataset, meaning, numbers, translated
from polyglot_parity.leakage.rules import DUPLICATES, PROXIES, Verdict
from polyglot_parity.leakage.split import Split
from polyglot_parity.model.report import Finding, Grid
from polyglot_parity.wording import listed

COPIES_P, PURITY_P = 1e-3, 1e-9
TELLING = 0.99  # an AUC, or a rank correlation
FEWEST_ROWS = 30
MOST_CLASSES = 20


def sign_verdicts(split: Split) -> list[Verdict]:
    return [_duplicates(split), _proxies(split)]


def _warning(split: Split, rule: str, detail: str, title: str, grid: Grid, advice: str) -> Verdict:
    finding = Finding(
        "WARNING", Exit.VERIFIED, split.title, title, (grid,), (("Check", advice),), kind=split.title
    )
    return Verdict(rule, "warning", detail, finding)


def _duplicates(split: Split) -> Verdict:
    def vectors(rows: Dataset) -> list[tuple[object, ...]]:
        return list(zip(*(_values(rows[name]) for name in split.domains), strict=True))

    train, holdout = vectors(split.train), vectors(split.holdout)
    counts = Counter(train)
    copies = [row for row, vector in enumerate(holdout) if vector in counts]
    within = sum(times for times in counts.values() if times > 1)
    rates = (
        f"{len(copies) / len(holdout):.1%} of holdout rows match a training row; "
        f"{within / len(train):.1%} of training rows match another"
    )
    if (p := _fisher(len(copies), len(holdout), within, len(train))) >= COPIES_P:
        return Verdict(DUPLICATES, "held", rates)
    pairs = tuple((split.holdout.place(r), split.train.place(train.index(holdout[r]))) for r in copies[:5])
    grid = Grid(f"{rates} (Fisher, p = {p:.1g})", ("holdout row", "has the features of"), pairs)
    advice = "whether rows were copied or oversampled before the split"
    return _warning(split, DUPLICATES, rates, "the holdout repeats training rows", grid, advice)


def _values(column: Cells) -> Cells:
    """Equal wherever two cells say the same."""
    values = numbers(column)
    return np.where(np.isnan(values), translated(column, meaning), values)


def _fisher(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """The chance that the first group has this many of all the hits, or more."""

    def log_choose(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    total = hits + other_hits
    every = log_choose(size + other_size, total)
    tail = range(hits, min(size, total) + 1)
    return sum(math.exp(log_choose(size, k) + log_choose(other_size, total - k) - every) for k in tail)


def _proxies(split: Split) -> Verdict:
    labels = split.labels
    rows = split.train.where(labels.places >= 0)
    places = labels.places[labels.places >= 0]
    sizes = np.bincount(places)
    classes = len(sizes) <= MOST_CLASSES or np.isnan(numbers(labels.levels)).any()
    if (np.count_nonzero(sizes >= FEWEST_ROWS) < 2) if classes else (len(places) < 2 * FEWEST_ROWS):
        return Verdict(PROXIES, "not checked", f"it needs {FEWEST_ROWS} training rows of each of two labels")
    found = {
        name: sign
        for name in (*split.audit.features, *(name for name in split.undeclared if name in rows))
        if (sign := next(_signs(rows[name], places, labels.levels, bool(classes)), None))
    }
    if not found:
        return Verdict(
            PROXIES, "held", f"no AUC or rank correlation of {TELLING}, and no value with one label"
        )
    grid = Grid(f"In {len(rows):,} training rows", ("feature", "evidence"), tuple(found.items()))
    advice = "whether each is known before the outcome. If not, declare it in `late` and drop it"
    return _warning(
        split, PROXIES, listed(found), f"{listed(found)} may stand in for the label", grid, advice
    )


def _signs(column: Cells, places: np.ndarray, levels: Cells, classes: bool) -> Iterator[str]:
    values, sizes = numbers(column), np.bincount(places)
    known, meanings = ~np.isnan(values), translated(column, meaning)
    if classes:
        ranks = _ranks(values[known])
        categories = None if known.any() else np.unique(meanings, return_inverse=True)[1]
        for place in np.flatnonzero(sizes >= FEWEST_ROWS):
            member = places == place
            if categories is not None and (auc := _level_auc(categories, member)) >= TELLING:
                yield f'its category tells "{levels[place]}" with AUC {auc:.3f}'
            for what, auc in (
                ("its value", _auc(ranks, member[known])),
                (
                    "whether it is a number" if known.any() else "whether it is empty",
                    _gap_auc(column, known, member),
                ),
            ):
                if auc >= TELLING:
                    yield f'{what} tells "{levels[place]}" with AUC {auc:.3f}'
    elif known.sum() >= 2 * FEWEST_ROWS and np.ptp(values[known]) and np.ptp(places[known]):
        correlation = np.corrcoef(_ranks(values[known]), _ranks(places[known]))[0, 1]
        if abs(correlation) >= TELLING:
            yield f"its rank correlation with the label is {correlation:.3f}"
    totals = Counter(meanings)
    for (text, place), size in Counter(zip(meanings, places.tolist(), strict=True)).most_common():
        if size == totals[text] >= FEWEST_ROWS and (sizes[place] / len(places)) ** size < PURITY_P:
            yield f'all {size:,} rows in which it is "{text}" have the label "{levels[place]}"'


def _ranks(values: np.ndarray) -> Floats:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])


def _auc(ranks: Floats, member: Mask) -> float:
    """In whichever direction is higher."""
    inside, outside = int(member.sum()), int((~member).sum())
    if min(inside, outside) < FEWEST_ROWS:
        return 0.5
    auc = (float(ranks[member].sum()) - inside * (inside + 1) / 2) / (inside * outside)
    return max(auc, 1 - auc)


def _level_auc(codes: np.ndarray, member: Mask) -> float:
    """Each category scores its own rate, which only a few large ones cannot make perfect by chance."""
    sizes = np.bincount(codes)
    if len(sizes) > min(MOST_CLASSES, len(codes) // 10):
        return 0.5
    return _auc(_ranks((np.bincount(codes, member) / sizes)[codes]), member)


def _gap_auc(column: Cells, known: Mask, member: Mask) -> float:
    return _auc(_ranks(known if known.any() else column == ""), member)
