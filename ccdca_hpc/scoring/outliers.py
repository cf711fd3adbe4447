"""SpydrPick's thresholds for outlying correlations."""

import numpy as np
from numpy.typing import NDArray


def outlier_thresholds(best: NDArray[np.floating]) -> tuple[float, float]:
    """Q3 + 1.5 (Q3 − Q1) and Q3 + 3 (Q3 − Q1) of each locus's best long-range value.

    Quartiles are elements of the list, as in the program of Pensar et al. 2019, Nucleic Acids Res 47:e112.
    """
    ranked = np.sort(best[np.isfinite(best)])
    lower, upper = float(ranked[len(ranked) // 4]), float(ranked[3 * (len(ranked) // 4)])
    return upper + 1.5 * (upper - lower), upper + 3 * (upper - lower)
