"""From the fit of loci to their ranked links."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.fitting import Fitted
from ccdca_hpc.pipeline.scoring import Ranked, rank_links
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import Settings


@dataclass(frozen=True)
class Inferred:
    ranked: Ranked
    fitted: NDArray[np.bool_]
    converged: NDArray[np.bool_]
    """Both by locus."""
    summary: dict[str, Any]
    warnings: list[str] = field(default_factory=list)


def infer_links(
    runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings, fitted: Fitted, min_distance: int
) -> Inferred:
    """From the fit by pseudolikelihood in the dual."""
    ranked = rank_links(runner, cohort, ancestry, fitted, settings, min_distance)
    was_fitted = fitted.patterns.pattern_of >= 0
    summary = {
        "conditioned_loci": fitted.conditioned,
        "mean_iterations": float(fitted.iterations.mean()),
        "penalty": fitted.penalty,
    }
    return Inferred(ranked, was_fitted, was_fitted & fitted.converged[fitted.patterns.pattern_of], summary)
