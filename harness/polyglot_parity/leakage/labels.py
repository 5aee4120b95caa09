"""The labels that a probe may give to holdout rows. Each is one that a training row has."""

import numpy as np
from numpy.random import Generator

from polyglot_parity.arrays import Floats
from polyglot_parity.leakage.dataset import GAPS, Cells, cells, meaning, numbers, translated
from polyglot_parity.leakage.domains import in_order

MAJORITY = 0.95


class Labels:
    def __init__(self, column: Cells) -> None:
        texts = {text for text in set(column) if text.casefold() not in GAPS - {"none", "nil", "-"}}
        values = {text for text in texts if text.casefold() not in GAPS}
        if values and not np.isnan(numbers(cells(values))).any():  # among words, "none" can be a class
            texts = values
        spellings = {meaning(text): text for text in sorted(texts)}
        self.levels = in_order(cells(spellings.values()))
        self._places = {meaning(text): place for place, text in enumerate(self.levels)}
        self.places = self.places_of(column)
        self._ranked = self.levels[np.sort(self.places[self.places >= 0])]

    def places_of(self, column: Cells) -> np.ndarray:
        """Each label's place among the levels, or -1."""
        return translated(column, lambda text: self._places.get(meaning(text), -1)).astype(int)

    def of_rows(self, rows: np.ndarray, rng: Generator) -> Cells:
        """Those of the training rows, and any for a row that has none."""
        places = self.places[rows]
        return np.where(places < 0, rng.choice(self._ranked, len(rows)), self.levels[places])

    def ranked_like(self, scores: Floats, rng: Generator) -> Cells:
        """Distributed as in training, and in the order of the scores."""
        order = np.lexsort((rng.random(len(scores)), scores))
        return cells(self._ranked[np.argsort(order) * len(self._ranked) // len(scores)])

    def following(self, predicted: Cells, agree: bool, rng: Generator) -> Cells:
        """As the pipeline predicts, or the opposite way."""
        places, scores = self.places_of(predicted), numbers(predicted)
        if np.isnan(scores).all() and (places < 0).all():  # decisions in words of the pipeline's own
            scores = np.unique(predicted, return_inverse=True)[1].astype(float)
        elif (places[predicted != ""] >= 0).all() and np.isnan(scores).all():
            return cells(self.levels[(places + (not agree)) % len(self.levels)])
        return self.ranked_like(scores if agree else -scores, rng)

    def lopsided(self, high: bool, size: int, rng: Generator) -> Cells:
        tenth = max(1, len(self.levels) // 10)
        bottom, top = (rng.choice(part, size) for part in (self.levels[:tenth], self.levels[-tenth:]))
        return np.where((rng.random(size) < MAJORITY) == high, top, bottom)

    def mirrored(self, column: Cells) -> Cells:
        places = self.places_of(column)
        return np.where(places < 0, column, self.levels[::-1][places])

    def can_oppose(self, column: Cells) -> bool:
        return len(self.levels) > 1 or (len(self.levels) == 1 and bool((self.places_of(column) < 0).any()))

    def opposed(self, column: Cells) -> Cells:
        """For each cell, the end of the levels that is further from it."""
        return self.levels[np.where(2 * self.places_of(column) < len(self.levels) - 1, -1, 0)]
