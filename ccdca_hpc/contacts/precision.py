"""How many of the best pairs are contacts."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.sites import Floats

DEPTHS = {"L/5": 0.2, "L/2": 0.5, "L": 1.0}


def ranked_pairs(
    scores: Floats, min_separation: int = 1, numbers: NDArray | None = None
) -> tuple[NDArray, NDArray]:
    """Sites i < j, best first, whose `numbers` lie at least so far apart. Ties break by position."""
    numbers = np.arange(len(scores)) if numbers is None else numbers
    first, second = np.nonzero(np.triu(np.abs(numbers[:, None] - numbers) >= min_separation, 1))
    order = np.argsort(-scores[first, second], kind="stable")
    return first[order], second[order]


def precisions(pairs: tuple[NDArray, NDArray], distances: Floats, cutoff: float) -> dict[str, float]:
    """Among the ranked pairs that the structure covers. L is the number of sites that it covers."""
    known = distances[pairs][~np.isnan(distances[pairs])]
    covered = np.count_nonzero(~np.isnan(distances).all(1))
    return {
        depth: float(np.mean(known[: max(1, int(share * covered))] < cutoff))
        for depth, share in DEPTHS.items()
        if len(known)
    }
