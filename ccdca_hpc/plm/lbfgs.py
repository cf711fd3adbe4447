"""L-BFGS for a convex function of millions of single-precision variables, where memory traffic is the cost.

The two-loop recursion runs on inner products (Chen, Wang and Zhou 2014, NeurIPS 27), so an iteration reads the
history twice. SciPy's L-BFGS-B works in double precision, and would take longer than the objective itself.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import saxpy, sgemv

Vector = NDArray[np.float32]

MEMORY = 4
NOISE = 1e-6
"""Of the objective, from rounding."""
BACKTRACKS = 20


@dataclass(frozen=True)
class Progress:
    objectives: list[float]
    """At the start and after each iteration."""
    converged: bool


def minimise(
    evaluate: Callable[[Vector, Vector], float], x: Vector, tolerance: float, max_iterations: int
) -> Progress:
    """Move x to the minimum, until |gradient|² ≤ tolerance. `evaluate` writes the gradient to its second argument.

    The variables should be scaled so that the Hessian is near the identity.
    """
    history = np.empty((MEMORY, 2, len(x)), np.float32)
    gradient, spare, step = (np.empty_like(x) for _ in range(3))
    objectives = [evaluate(x, gradient)]
    order: list[int] = []
    along, gram = np.zeros((MEMORY, 2)), np.zeros((MEMORY, 2, MEMORY))  # (s, y) · gradient, and (s, y) · y
    while (norm := float(gradient @ gradient)) > tolerance and len(objectives) <= max_iterations:
        known = history[: len(order)].reshape(-1, len(x))
        if order:
            scale, weights = _two_loops(order, along, gram)
            np.multiply(gradient, np.float32(-scale), out=step)
            sgemv(-1, known.T, weights.ravel()[: len(known)], beta=1, y=step, overwrite_y=True)
        else:
            np.multiply(gradient, np.float32(-0.1), out=step)
        value = _backtrack(evaluate, x, step, float(step @ gradient), objectives[-1], spare)
        if value is None:
            break
        objectives.append(value)

        slot = order.pop(0) if len(order) == MEMORY else len(order)
        order.append(slot)
        history[slot, 0] = step
        np.subtract(spare, gradient, out=history[slot, 1])
        gradient, spare = spare, gradient
        latest = (history[: len(order)].reshape(-1, len(x)) @ gradient).reshape(-1, 2)
        gram[: len(order), :, slot] = latest - along[: len(order)]
        gram[slot, :, slot] = history[slot] @ history[slot, 1]
        gram[slot, 1] = gram[:, 1, slot]
        along[: len(order)] = latest
        if gram[slot, 0, slot] <= 0:  # only rounding can bend a convex function downwards
            order.clear()
    return Progress(objectives, norm <= tolerance)


def _two_loops(order: list[int], along: NDArray, gram: NDArray) -> tuple[float, NDArray]:
    """H g, as the weight of g and those of each pair's s and y."""
    alpha, weights = np.zeros(MEMORY), np.zeros((MEMORY, 2))
    for k in reversed(order):
        alpha[k] = (along[k, 0] - gram[k, 0] @ alpha) / gram[k, 0, k]
    scale = gram[order[-1], 0, order[-1]] / gram[order[-1], 1, order[-1]]
    weights[:, 1] = -scale * alpha
    for k in order:
        beta = (scale * along[k, 1] + np.vdot(gram[:, :, k], weights)) / gram[k, 0, k]
        weights[k, 0] = alpha[k] - beta
    return scale, weights


def _backtrack(
    evaluate: Callable[[Vector, Vector], float],
    x: Vector,
    step: Vector,
    slope: float,
    before: float,
    gradient: Vector,
) -> float | None:
    """Take the step, shortened until the objective falls. None, with x as it was, if it never does."""
    x += step
    for _ in range(BACKTRACKS):
        value = evaluate(x, gradient)
        if value <= before + 1e-4 * slope + NOISE * abs(before):
            return value
        share = float(np.clip(np.nan_to_num(-slope / (2 * (value - before - slope))), 0.05, 0.5))
        saxpy(step, x, a=share - 1)
        step *= np.float32(share)
        slope *= share
    x -= step
    return None
