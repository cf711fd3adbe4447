"""Monte Carlo refinement: gradient descent on the penalised cross-entropy of the whole model."""

import math
from dataclasses import dataclass

import numpy as np

from ccdca_hpc.ace.descent import Descent
from ccdca_hpc.ace.errors import Errors
from ccdca_hpc.ace.verdict import FIRST_MULTIPLE, LAST_MULTIPLE, Judge, Measurement
from ccdca_hpc.model.sites import Floats

LEAST_UNIT = 8192
"""Effort counts a step's sweeps in units of B, or of this many: shorter chains lag behind the model."""
MOST_EFFORT = 4096
GROWTH = 1.2
PATIENCE = 100
"""Steps without progress after which the refinement gives up. Costly steps count as several."""


@dataclass(frozen=True, eq=False)
class Refinement:
    parameters: Floats
    measurement: Measurement
    steps: list[tuple[Errors, int]]  # with the samples behind them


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
        samples = effort * max(problem.samples, LEAST_UNIT) / spacing
        found = judge.measure(descent.parameters, samples, chains, spacing)
        if found.errors.high.worst < 1:
            found = judge.confirm(descent.parameters, samples, spacing)
        errors = found.errors
        steps.append((errors.estimate, found.estimate.samples))
        if errors.high.worst < 1:
            return Refinement(descent.parameters, found, steps)
        if len(steps) % 10 == 0:
            judge.say(f"Refinement step {len(steps)}: errors {errors.estimate}")
        # While errors are below 1 and only their noise is too large, more effort is progress.
        if errors.estimate.worst >= 1 or effort == most_effort:
            waited += max(1, math.sqrt(effort) / 4)
        if errors.high.worst < 0.98 * lowest:
            best, lowest, waited = (descent.parameters, samples, spacing), errors.high.worst, 0
        descent.step(
            judge.scale.residuals(descent.parameters, found.estimate.frequencies), found.estimate.frequencies
        )
        chains = chains if descent.went_back else found.estimate
        signal = errors.low.worst / errors.estimate.worst  # the share of the error that noise cannot explain
        if signal < (0.75 if descent.overshot else 0.6) or errors.estimate.worst < 1:
            effort = min(GROWTH * effort, most_effort)
    return Refinement(best[0], judge.confirm(*best), steps)
