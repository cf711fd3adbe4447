"""Monte Carlo refinement: gradient descent on the penalised cross-entropy of the whole model."""

from dataclasses import dataclass

import numpy as np

from ccdca_hpc.ace.errors import Errors
from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.ace.verdict import FIRST_MULTIPLE, LAST_MULTIPLE, Judge, Measurement
from ccdca_hpc.kernels.clusters import newton_step
from ccdca_hpc.model.sites import Floats

MOMENTUM = 0.7
FIRST_RATE = 0.3
LONGEST_STEP = 1.0  # of any coupling
WIDEST_SPACING = 16
GROWTH = 1.3
PATIENCE = 60
"""Steps without progress after which the refinement gives up. One at the largest sample counts as four."""


@dataclass(frozen=True, eq=False)
class Refinement:
    parameters: Floats
    measurement: Measurement
    steps: list[tuple[Errors, int]]  # with the samples behind them


class Descent:
    """Heavy-ball steps in the metric of the two-site Hessians, at a rate that backs off when they overshoot."""

    def __init__(self, problem: Problem, parameters: Floats) -> None:
        self.parameters, self._problem = parameters, problem
        self._free = np.ones(len(parameters), np.uint8)
        if problem.penalty.sparsity:
            fields = problem.listing.field_count
            self._free[fields:] = parameters[fields:] != 0
        self._move, self._rate, self._slope = np.zeros_like(parameters), FIRST_RATE, 0.0

    def step(self, residuals: Floats, frequencies: Floats) -> bool:
        """Moves on, or takes back most of a move that made the objective rise. Says whether it moved on."""
        problem, before, after = self._problem, self._slope, residuals @ self._move
        if before > 0 and after < -before:
            self.parameters = self.parameters - self._move * after / (after - before)
            self._move, self._rate, self._slope = np.zeros_like(self._move), 0.6 * self._rate, 0.0
            return False
        self._rate = 0.9 * self._rate if after < 0 else min(1.05 * self._rate, 1.0)
        pair = problem.listing.matrix((problem.listed.clip(0) + frequencies) / 2)
        penalties = problem.penalty.fields, problem.penalty.couplings
        direction = newton_step(problem.sites.offsets, pair, self._free, *penalties, residuals * self._free)
        self._move = (MOMENTUM / 2 if after < 0 else MOMENTUM) * self._move + self._rate * direction
        self._move /= max(1, np.abs(self._move[problem.listing.field_count :]).max() / LONGEST_STEP)
        self.parameters, self._slope = self.parameters + self._move, residuals @ self._move
        return True


def refine(judge: Judge, parameters: Floats, most_steps: int) -> Refinement:
    """Steps until the errors are confirmed below 1. If they never are, gives the best model met.

    Samples are few while the errors are large, and grow as their noise begins to matter.
    """
    problem = judge.problem
    descent = Descent(problem, parameters)
    steps: list[tuple[Errors, int]] = []
    multiple, spacing, chains = float(FIRST_MULTIPLE), 1, None
    best, lowest, best_samples, waited = parameters, np.inf, 0, 0
    while len(steps) < most_steps and waited < PATIENCE:
        found = judge.measure(descent.parameters, multiple * problem.samples, chains, spacing)
        if found.errors.high.worst < 1:
            found = judge.confirm(descent.parameters, found.estimate.samples, spacing)
        errors = found.errors
        steps.append((errors.estimate, found.estimate.samples))
        if errors.high.worst < 1:
            return Refinement(descent.parameters, found, steps)
        waited = 0 if errors.high.worst < 0.98 * lowest else waited + (4 if multiple == LAST_MULTIPLE else 1)
        if not waited:
            best, lowest, best_samples = descent.parameters, errors.high.worst, found.estimate.samples
        if errors.low.worst < 0.6 * errors.estimate.worst or errors.estimate.worst < 1:
            if multiple == LAST_MULTIPLE and errors.high.worst > errors.estimate.worst + 0.3:
                spacing = min(spacing + 1, WIDEST_SPACING)
            multiple = min(GROWTH * multiple, LAST_MULTIPLE)
        residuals = judge.scale.residuals(descent.parameters, found.estimate.frequencies)
        if descent.step(residuals, found.estimate.frequencies):
            chains = found.estimate
    return Refinement(best, judge.confirm(best, best_samples, spacing), steps)
