"""How far a model's frequencies are from the data's, in units of the data's sampling error."""

from dataclasses import astuple, dataclass

import numpy as np

from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.model.sites import Floats

STANDARD_ERRORS = 3.0


@dataclass(frozen=True)
class Errors:
    single: float  # ε_p
    connected: float  # ε_c
    maximum: float  # ε_max

    @property
    def worst(self) -> float:
        return max(astuple(self))

    def __str__(self) -> str:
        return ", ".join(f"{error:.3g}" for error in astuple(self))


@dataclass(frozen=True)
class ErrorRange:
    """The errors as estimated, and with every residual moved by three standard errors either way."""

    low: Errors
    estimate: Errors
    high: Errors


def frequency_errors(frequencies: Floats, samples: float) -> Floats:
    """δp = √(p (1 − p) / B), Eq. 15 of the supplement to Barton et al. 2016, with p at least 1/B."""
    p = np.clip(frequencies, 1 / samples, 1 - 1 / samples)
    return np.sqrt(p * (1 - p) / samples)


class ErrorScale:
    """The three errors exactly as the ACE program defines them, so that its figures and ours compare.

    With the model's frequencies m, and residuals r = p − m − (the gradient of the penalty):

    ε_p = rms(r_i / δp_i)
    ε_c = rms((r_ij − p_i p_j + m_i m_j) / (δp_ij + p_i δp_j + p_j δp_i))
    ε_max = max |r| / δp / (2 ln n)^¼ over fields and n couplings; where p < 1/B, δp is √(1 − 1/B)
    """

    def __init__(self, problem: Problem) -> None:
        p, samples = problem.listed, problem.samples
        self._problem, self._fields = problem, problem.listing.field_count
        self._first, self._second = (part[self._fields :] for part in problem.listing.listed_cells)
        self.deviations = frequency_errors(p, samples)
        single = p[: self._fields].clip(0, 1)
        spread = np.r_[np.sqrt(single * (1 - single) / samples), self.deviations[self._fields :]]
        self._connected_deviations = self._propagate(spread)
        self._products = p[self._first] * p[self._second]
        seen = p * samples > 1 - 1e-9
        self._largest = np.where(seen, self.deviations, np.sqrt(1 - 1 / samples))
        self._largest *= (2 * np.log(max(len(self._first), 2))) ** 0.25

    def _propagate(self, spread: Floats) -> Floats:
        p, first, second = self._problem.listed, self._first, self._second
        return spread[self._fields :] + p[first] * spread[second] + p[second] * spread[first]

    def residuals(self, parameters: Floats, frequencies: Floats) -> Floats:
        problem = self._problem
        return problem.listed - frequencies - problem.penalty.gradient(problem.listing, parameters)

    def measure(self, parameters: Floats, frequencies: Floats, noise: Floats) -> ErrorRange:
        residuals = self.residuals(parameters, frequencies)
        products = frequencies[self._first] * frequencies[self._second]
        connected = np.abs(residuals[self._fields :] - self._products + products)
        residuals, connected_noise = np.abs(residuals), self._propagate(noise)

        def errors(shift: float) -> Errors:
            moved = np.maximum(residuals + shift * noise, 0)
            return Errors(
                _rms(moved[: self._fields] / self.deviations[: self._fields]),
                _rms(np.maximum(connected + shift * connected_noise, 0) / self._connected_deviations),
                float((moved / self._largest).max()),
            )

        return ErrorRange(errors(-STANDARD_ERRORS), errors(0), errors(STANDARD_ERRORS))


def _rms(values: Floats) -> float:
    return float(np.sqrt(values @ values / len(values)))
