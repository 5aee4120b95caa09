"""Bayesian linear regression without a sampler.

Given sigma, the posterior of the weights is Gaussian. So the whole posterior is a mixture of Gaussians over
a grid of log sigma, on which the trapezoid rule converges exponentially.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from ..shared.features import Array, with_intercept
from ..shared.refusal import Refusal

NODES = 61
SIGMA_RANGE = (0.05, 1e3)  # below it, rounding error swamps the priors of collinear features
NEGLIGIBLE = 36  # a log density this far under the peak is below rounding noise
TAIL, TAIL_Z = 0.03, 1.8807936081512509  # on each side of a 94% interval; its normal quantile
BLOCK = 5_000  # rows forecast at one time


class Prior(NamedTuple):
    mean: Array  # of each weight; the intercept comes first
    sd: Array
    sigma: float  # the scale of a half-normal


class Basis(NamedTuple):
    """One in which the precision is near the identity, so that collinear features lose no digits."""

    axes: Array
    gram: Array
    prior_precision: Array


class Node(NamedTuple):
    sigma: float
    log_density: float
    mean: Array
    root: Array  # root.T @ root is the covariance of the weights


@dataclass(frozen=True)
class Posterior:
    nodes: list[Node]

    @classmethod
    def fit(cls, x: Array, y: Array, prior: Prior) -> "Posterior":
        """Narrow the grid until the posterior fills it."""
        design = with_intercept(x)
        gram = design.T @ design
        grid = np.linspace(np.log(SIGMA_RANGE[0]), np.log(SIGMA_RANGE[1]), NODES)
        while True:
            basis = whiten(design, gram, prior, np.exp(grid.mean()))
            nodes = [condition(design, basis, y, prior, sigma) for sigma in np.exp(grid)]
            density = np.array([node.log_density for node in nodes])
            first, last = np.flatnonzero(density > density.max() - NEGLIGIBLE)[[0, -1]]
            if first == 0 or last == NODES - 1:
                message = "the features fit the training scores almost exactly, so sigma is unknown; add rows"
                raise Refusal.of("not_converged", message)
            if last - first >= 0.75 * NODES:
                return cls(nodes)
            grid = np.linspace(grid[first - 1], grid[last + 1], NODES)

    @property
    def mass(self) -> Array:
        return np.asarray(softmax([node.log_density for node in self.nodes]))

    def summary(self) -> tuple[Array, Array]:
        """The mean and deviation of each weight, and last of sigma."""
        means = np.array([[*node.mean, node.sigma] for node in self.nodes])
        variances = np.array([[*(node.root**2).sum(axis=0), 0] for node in self.nodes])
        return mixture_moments(self.mass, means, variances)

    def predict(self, x: Array) -> Array:
        """For each row: the mean, and the ends of the predictive interval."""
        return np.vstack([self.predict_block(x[start : start + BLOCK]) for start in range(0, len(x), BLOCK)])

    def predict_block(self, x: Array) -> Array:
        design, mass = with_intercept(x), self.mass
        means = np.array([design @ node.mean for node in self.nodes])
        variances = np.array([((design @ n.root.T) ** 2).sum(axis=1) + n.sigma**2 for n in self.nodes])
        mean, sd = mixture_moments(mass, means, variances)
        lower = mixture_quantile(mass, means, np.sqrt(variances), TAIL, mean - TAIL_Z * sd)
        upper = mixture_quantile(mass, means, np.sqrt(variances), 1 - TAIL, mean + TAIL_Z * sd)
        return np.column_stack([mean, lower, upper])


def whiten(design: Array, gram: Array, prior: Prior, sigma: float) -> Basis:
    axes = np.linalg.inv(np.linalg.cholesky(gram / sigma**2 + np.diag(prior.sd**-2)))
    rows, priors = design @ axes.T, (axes / prior.sd).T
    return Basis(axes, rows.T @ rows, priors.T @ priors)


def condition(design: Array, basis: Basis, y: Array, prior: Prior, sigma: float) -> Node:
    lower = np.linalg.cholesky(basis.gram / sigma**2 + basis.prior_precision)
    root = np.linalg.inv(lower) @ basis.axes
    mean = prior.mean
    for _ in range(2):  # the second Newton step removes the rounding error of the first
        slope = (y - design @ mean) @ design / sigma**2 + (prior.mean - mean) / prior.sd**2
        mean = mean + (root @ slope) @ root
    misfit = (((y - design @ mean) / sigma) ** 2).sum() + (((mean - prior.mean) / prior.sd) ** 2).sum()
    # One power of sigma is given back, as the grid is even in log sigma.
    volume = (len(y) - 1) * np.log(sigma) + np.log(lower.diagonal()).sum()
    return Node(sigma, -volume - (misfit + (sigma / prior.sigma) ** 2) / 2, mean, root)


def mixture_moments(mass: Array, means: Array, variances: Array) -> tuple[Array, Array]:
    mean = mass @ means
    return mean, np.sqrt(mass @ (variances + (means - mean) ** 2))


def mixture_quantile(mass: Array, means: Array, sds: Array, level: float, guess: Array) -> Array:
    for _ in range(50):
        z = (guess - means) / sds
        excess = mass @ ndtr(z) - level
        guess = guess - excess / (mass @ (np.exp(-(z**2) / 2) / sds)) * np.sqrt(2 * np.pi)
        if abs(excess).max() < 1e-10:
            return guess
    raise Refusal.of("not_converged", "the ends of an interval were not found")
