"""Least absolute deviations, by Mehrotra's primal-dual interior-point method.

It minimises sum(over + under), where y = design @ weights + over - under, and both are at least zero.
The dual has one variable for each row, between -1 and 1. Its room is how far it is from either end.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..shared.features import Array, with_intercept
from ..shared.refusal import Refusal
from .linear import null_space, require_independent

ITERATIONS = 100
ON_THE_FIT = 1e-8  # a smaller residual is zero


@dataclass(frozen=True)
class MedianRegression:
    weights: Array  # the intercept comes first
    objective: float
    unique: bool

    @classmethod
    def fit(cls, x: Array, y: Array, names: Sequence[str]) -> "MedianRegression":
        """x is standardised. Where several fits are equally good, this is the one at their centre."""
        require_independent(x.T @ x / len(x), names, "follows from other features; add rows or variety")
        design = with_intercept(x)
        weights, dual = interior_point(design, y)
        residual = y - design @ weights
        off = abs(residual) > ON_THE_FIT
        free = null_space(design[~off])
        if free.size:
            weights = weights + free @ centre(design[off] @ free, residual[off])
        residual = y - design @ weights
        require_optimal(design, residual, dual)
        return cls(weights, float(abs(residual).sum()), unique=not free.size)

    def predict(self, x: Array) -> Array:
        return np.asarray(x @ self.weights[1:] + self.weights[0])


def require_optimal(design: Array, residual: Array, dual: Array) -> None:
    """A dual at right angles to every column bounds every fit's objective from below. This fit meets it."""
    gap, slope = (abs(residual) - residual * dual).mean(), abs(dual @ design).max() / len(dual)
    if not (gap <= 1e-9 and slope <= 1e-7):
        raise Refusal.of("not_converged", "the median regression did not reach its optimum")


def interior_point(design: Array, y: Array) -> tuple[Array, Array]:
    weights = np.linalg.solve(design.T @ design, y @ design)
    residual = y - design @ weights
    primal = np.array([residual, -residual]).clip(min=0) + abs(residual).mean() + 1e-3  # over, under
    room = np.ones_like(primal)  # below 1, above -1
    for _ in range(ITERATIONS):
        gap = (primal * room).mean()
        if gap < 1e-14:
            break
        system = NewtonSystem(design, y - design @ weights, primal, room)
        _, d_primal, d_room = system.solve(-primal * room)
        reachable = (
            (primal + stride(primal, d_primal) * d_primal) * (room + stride(room, d_room) * d_room)
        ).mean()
        d_weights, d_primal, d_room = system.solve(
            gap * (reachable / gap) ** 3 - primal * room - d_primal * d_room
        )
        length = stride(primal, d_primal)
        weights, primal = weights + length * d_weights, primal + length * d_primal
        room = room + stride(room, d_room) * d_room
    return weights, (room[1] - room[0]) / 2


class NewtonSystem:
    """The optimality conditions, linearised at one point."""

    def __init__(self, design: Array, residual: Array, primal: Array, room: Array) -> None:
        self.design, self.primal, self.room = design, primal, room
        self.unexplained = residual - primal[0] + primal[1]
        self.scale = 1 / (primal / room).sum(axis=0)
        normal = (design.T * self.scale) @ design
        # With several optima this matrix becomes singular. The ridge damps steps and moves no optimum.
        self.normal = normal + 1e-13 * np.diag(normal.diagonal())

    def solve(self, change: Array) -> tuple[Array, Array, Array]:
        """The step in weights, primal and room that alters primal * room by `change`."""
        pull = self.unexplained - change[0] / self.room[0] + change[1] / self.room[1]
        dual = (self.room[1] - self.room[0]) / 2
        d_weights = np.linalg.solve(self.normal, (self.scale * pull + dual) @ self.design)
        d_dual = self.scale * (pull - self.design @ d_weights)
        d_room = np.array([-d_dual, d_dual])
        return d_weights, (change - self.primal * d_room) / self.room, d_room


def stride(values: Array, step: Array) -> float:
    """How much of a step can be taken while every value stays positive."""
    return float(1 / max(1, -(step / values).min() / 0.995))


def centre(x: Array, residual: Array) -> Array:
    """The shift that maximises the product of |residual - x @ shift| and changes no sign: damped Newton."""
    shift = np.zeros(x.shape[1])
    for _ in range(ITERATIONS):
        scaled = x / (residual - x @ shift)[:, None]
        step = np.linalg.solve(scaled.T @ scaled, -scaled.sum(axis=0))
        size = np.linalg.norm(scaled @ step)
        shift += step / (1 + size)
        if size < 1e-7:
            return shift
    raise Refusal.of("not_converged", "the median regression has several optima, and found no centre")
