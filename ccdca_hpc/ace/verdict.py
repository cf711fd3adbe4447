"""Whether a model's errors are below 1, allowing for the noise of Monte Carlo."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

from ccdca_hpc.ace.errors import ErrorRange, ErrorScale
from ccdca_hpc.ace.problem import Problem
from ccdca_hpc.model.sites import Floats
from ccdca_hpc.sampling.chains import Sampler
from ccdca_hpc.sampling.estimate import Estimate, estimate_frequencies
from ccdca_hpc.sampling.mixing import Mixing, check_mixing
from ccdca_hpc.sampling.tables import Digits
from ccdca_hpc.settings.ace import Chains
from ccdca_hpc.tasks import TaskMap, in_turn

FIRST_MULTIPLE, LAST_MULTIPLE = 4, 256
"""The fewest and the most samples of a measurement, in units of B."""
FRESH_BURN_IN, CONTINUED_BURN_IN = 64, 16


@dataclass(frozen=True, eq=False)
class Measurement:
    errors: ErrorRange
    estimate: Estimate
    mixing: Mixing | None = None  # known only for a confirmation

    @property
    def passed(self) -> bool:
        return self.mixing is not None and self.mixing.mixed and self.errors.high.worst < 1


class Judge:
    """Every measurement draws from a new seed, so none repeats the luck of another."""

    def __init__(
        self,
        problem: Problem,
        chains: Chains,
        map_tasks: TaskMap = in_turn,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.problem, self.scale, self.map_tasks, self.say = problem, ErrorScale(problem), map_tasks, say
        self.seeds = ([chains.seed, number] for number in itertools.count())
        self._digits, self._most_sweeps = Digits.of(problem.listing), chains.max_sweeps

    def sampler(self, parameters: Floats) -> Sampler:
        return Sampler.of(self._digits, parameters)

    def measure(
        self, parameters: Floats, samples: float, after: Estimate | None = None, spacing: int = 1
    ) -> Measurement:
        start = after or self.problem.frequencies.single
        burn_in = CONTINUED_BURN_IN * spacing if after else FRESH_BURN_IN
        return self._measure(parameters, self.sampler(parameters), start, samples, burn_in, spacing, None)

    def confirm(self, parameters: Floats, samples: float, spacing: int = 1) -> Measurement:
        """Measures again, on twice the samples, from new chains whose mixing is checked."""
        sampler, single = self.sampler(parameters), self.problem.frequencies.single
        mixing = check_mixing(sampler, single, next(self.seeds), self.map_tasks, self._most_sweeps)
        return self._measure(parameters, sampler, single, 2 * samples, mixing.burn_in, spacing, mixing)

    def glance(self, parameters: Floats) -> Measurement:
        return self.measure(parameters, FIRST_MULTIPLE * self.problem.samples)

    def test(self, parameters: Floats) -> Measurement:
        """Samples more while the errors' range includes 1. A model that seems to pass is confirmed."""
        found = self.glance(parameters)
        while found.errors.low.worst <= 1 <= found.errors.high.worst:
            if 2 * found.estimate.samples > LAST_MULTIPLE * self.problem.samples:
                break
            found = self.measure(parameters, 4 * found.estimate.samples, found.estimate)
        return self.confirm(parameters, found.estimate.samples) if found.errors.high.worst < 1 else found

    def _measure(
        self,
        parameters: Floats,
        sampler: Sampler,
        start: Floats | Estimate,
        samples: float,
        burn_in: int,
        spacing: int,
        mixing: Mixing | None,
    ) -> Measurement:
        estimate = estimate_frequencies(
            sampler, start, samples, next(self.seeds), self.map_tasks, burn_in=burn_in, spacing=spacing
        )
        return Measurement(
            self.scale.measure(parameters, estimate.frequencies, estimate.noise), estimate, mixing
        )
