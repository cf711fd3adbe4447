"""One number for each pair of sites, from any method's fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.methods.result import PottsFit
from ccdca_hpc.model.information import direct_information
from ccdca_hpc.model.norms import average_product_correction
from ccdca_hpc.model.sites import Floats
from ccdca_hpc.tasks import TaskMap, in_turn

TASK_SITES = 32


@dataclass(frozen=True)
class PairScores:
    """Symmetric matrices over sites."""

    score: Floats
    """What pairs are ranked by: the norm with APC, or for plain MI the information."""
    norm: Floats
    information: Floats


def score_pairs(
    fit: PottsFit, method: str, map_tasks: TaskMap = in_turn, constant: NDArray[np.bool_] | None = None
) -> PairScores:
    """Pairs with a `constant` site score 0: a pseudocount alone would couple such sites strongly."""
    count = len(fit.model.sites)
    tasks, information = -(-(count - 1) // TASK_SITES), np.zeros((count, count))

    def task(number: int) -> list[Floats]:
        return [direct_information(fit.model, fit.single, site) for site in range(number, count - 1, tasks)]

    for number, rows in enumerate(map_tasks("direct information", tasks, task)):
        for site, row in zip(range(number, count - 1, tasks), rows, strict=True):
            information[site, site + 1 :] = information[site + 1 :, site] = row
    (norm,) = map_tasks("norms", 1, lambda _: fit.norms())
    if constant is not None:
        varied = np.outer(~constant, ~constant)
        norm, information = norm * varied, information * varied
    return PairScores(information if method == "mi" else average_product_correction(norm), norm, information)
