"""Accuracy on lineages that a fit has not seen. Relatives in both parts would let ancestry pass for skill."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.trait import Trait

MEASURES = ("auc", "accuracy", "balanced_accuracy", "baseline_accuracy", "r2")


def assign_folds(lineage: NDArray[np.int64], known: NDArray[np.bool_], folds: int) -> NDArray[np.int64]:
    """Whole lineages, largest first, each to the smallest fold so far. A sample without a value gets −1."""
    sizes, filled = np.bincount(lineage[known], minlength=lineage.max() + 1), np.zeros(folds)
    fold_of = np.zeros(len(sizes), np.int64)
    for group in np.argsort(-sizes, kind="stable"):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return np.where(known, fold_of[lineage], -1)


def accuracy(trait: Trait, held_out: NDArray[np.float64]) -> dict[str, float]:
    """NaN for the measures of the other kind of trait. The baseline always answers with the commoner class."""
    truth, predicted = trait.values[trait.known], held_out[trait.known]
    found = dict.fromkeys(MEASURES, np.nan)
    if not trait.classes:
        return found | {"r2": 1 - np.mean((truth - predicted) ** 2) / truth.var()}
    cases, controls = predicted[truth == 1], np.sort(predicted[truth == 0])
    beaten = np.searchsorted(controls, cases, "left") + np.searchsorted(controls, cases, "right")
    return found | {
        "auc": beaten.mean() / (2 * len(controls)),
        "accuracy": np.mean((predicted > 0) == truth),
        "balanced_accuracy": (np.mean(cases > 0) + np.mean(controls <= 0)) / 2,
        "baseline_accuracy": max(truth.mean(), 1 - truth.mean()),
    }
