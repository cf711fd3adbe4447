"""Monte Carlo refinement: gradient descent on the penalised cross-entropy of the whole model."""

import math
from dataclasses import dataclass

import numpy as np

from ccdca_hpc.ace.errors import Errors
from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.ace.verdict import FIRST_MULTIPLE, LAST_MULTIPLE, Judge, Measurement
from ccdca_hpc.kernels.clusters import newton_step
from ccdca_hpc.model.sites import Floats

MOMENTUM = 0.7
FIRST_RATE = 0.04
LONGEST_STEP = 1.0  # of any coupling
MOST_EFFORT = 4096  # sweeps of a step, in units of B
GROWTH = 1.25
PATIENCE = 60
"""Steps without progress after which the refinement gives up. Costly steps count as several."""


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
        self._speed_up = 1.25

    def step(self, residuals: Floats, frequencies: Floats) -> bool:
        """Moves on, or takes back most of a move that made the objective rise. Says whether it moved on."""
        problem, before, after = self._problem, self._slope, residuals @ self._move
        if after < 0:
            self._speed_up = 1.05
        if before > 0 and after < -before:
            self.parameters = self.parameters - self._move * after / (after - before)
            self._move, self._rate, self._slope = np.zeros_like(self._move), 0.6 * self._rate, 0.0
            return False
        self._rate = 0.9 * self._rate if after < 0 else min(self._speed_up * self._rate, 1.0)
        pair = problem.listing.matrix((problem.listed.clip(0) + frequencies) / 2)
        penalties = problem.penalty.fields, problem.penalty.couplings
        direction = newton_step(problem.sites.offsets, pair, self._free, *penalties, residuals * self._free)
        self._move = (MOMENTUM / 2 if after < 0 else MOMENTUM) * self._move + self._rate * direction
        self._move /= max(1, np.abs(self._move[problem.listing.field_count :]).max() / LONGEST_STEP)
        self.parameters, self._slope = self.parameters + self._move, residuals @ self._move
        return True


def refine(judge: Judge, parameters: Floats, most_steps: int, most_effort: float = MOST_EFFORT) -> Refinement:
    """Steps until the errors are confirmed below 1. If they never are, gives the best model met.

    Samples are few while the errors are large, and grow as their noise begins to matter.
    """
    problem = judge.problem
    descent = Descent(problem, parameters)
    steps: list[tuple[Errors, int]] = []
    effort, chains = float(FIRST_MULTIPLE), None
    best, lowest, waited = (parameters, 0.0, 1), np.inf, 0.0
    while len(steps) < most_steps and waited < PATIENCE:
        spacing = math.ceil(2 * effort / LAST_MULTIPLE)
        samples = effort * problem.samples / spacing
        found = judge.measure(descent.parameters, samples, chains, spacing)
        if found.errors.high.worst < 1:
            found = judge.confirm(descent.parameters, samples, spacing)
        errors = found.errors
        steps.append((errors.estimate, found.estimate.samples))
        if errors.high.worst < 1:
            return Refinement(descent.parameters, found, steps)
        if len(steps) % 10 == 0:
            judge.say(f"Refinement step {len(steps)}: errors {errors.estimate}")
        waited += max(1, math.sqrt(effort) / 4)
        if errors.high.worst < 0.98 * lowest:
            best, lowest, waited = (descent.parameters, samples, spacing), errors.high.worst, 0
        if errors.low.worst < 0.6 * errors.estimate.worst or errors.estimate.worst < 1:
            effort = min(GROWTH * effort, most_effort)
        residuals = judge.scale.residuals(descent.parameters, found.estimate.frequencies)
        if descent.step(residuals, found.estimate.frequencies):
            chains = found.estimate
    return Refinement(best[0], judge.confirm(*best), steps)
