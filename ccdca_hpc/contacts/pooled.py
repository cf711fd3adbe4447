"""A logistic regression on several methods' scores of a pair and of its neighbours.

Pooling follows Skwark et al. 2013 (Bioinformatics 29:1815). scripts/train_pooled.py makes the weights.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ccdca_hpc.contacts.scores import PairScores
from ccdca_hpc.model.norms import average_product_correction
from ccdca_hpc.model.sites import Floats

METHODS = ("mi", "mean-field", "plm-symmetric")
"""The last one's model is the one that is kept."""
WEIGHTS_FILE = "pooled.json"
CHAIN_NEIGHBOURS = 3
"""Pairs closer in sequence score high whatever the fold, so they are no evidence for their neighbours."""
NEIGHBOURS = {
    "side": [(0, 1), (1, 0)],
    "parallel": [(1, 1)],
    "antiparallel": [(1, -1)],
    "strand": [(0, 2), (2, 0), (2, 2), (2, -2)],
    "knight": [(1, 2), (2, 1), (1, -2), (2, -1)],
    "helix": [(0, 3), (3, 0), (0, 4), (4, 0)],
}
"""Offsets (Δi, Δj), each with its opposite."""
REACH = 4
PEAK = 1.0
"""A score above this stands out from the noise, and gets a slope of its own."""
RARE_GAPS = 0.01


def pair_features(scores: Mapping[str, PairScores], gaps: NDArray[np.bool_]) -> dict[str, Floats]:
    """Matrices over sites, on a scale that is the same for every family. `gaps` is [sequence, site]."""
    features = {f"{method} norm": _standard(scores[method].score) for method in METHODS[1:]}
    for method in METHODS[:2]:
        features[f"{method} information"] = _standard(average_product_correction(scores[method].information))
    count, leading = gaps.shape[1], features["plm-symmetric norm"]
    features["peak"] = (leading - PEAK).clip(0)
    covariance = np.cov(gaps, rowvar=False, dtype=np.float32).astype(np.float64)
    spread = np.sqrt(covariance.diagonal() + RARE_GAPS)
    features["shared gaps"] = np.abs(covariance) / np.outer(spread, spread)
    distant = np.triu(leading, CHAIN_NEIGHBOURS)
    around = np.pad(distant + distant.T, REACH)
    for name, offsets in NEIGHBOURS.items():
        corners = [(REACH + sign * i, REACH + sign * j) for i, j in offsets for sign in (1, -1)]
        features[name] = np.mean([around[i : i + count, j : j + count] for i, j in corners], axis=0)
    return features


def log_odds(features: Mapping[str, Floats], weights: Mapping[str, float] | None = None) -> Floats:
    """Of a contact, by default with the shipped weights."""
    weights = weights or json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_text())
    return weights["intercept"] + np.sum([weights[name] * value for name, value in features.items()], axis=0)


def pool_alignments(odds: Sequence[Floats], sites: Sequence[NDArray], depths: Sequence[float]) -> Floats:
    """The probability of contact, from the mean log-odds of the alignments that have a pair.

    `sites` places each alignment's sites among the first one's, with −1 for others. Each counts by its
    effective number of sequences, to which the precision of a coupling is proportional.
    """
    total, weight = np.zeros((2, *odds[0].shape))
    for own, places, depth in zip(odds, sites, depths, strict=True):
        shared = places >= 0
        total[np.ix_(places[shared], places[shared])] += depth * own[np.ix_(shared, shared)]
        weight[np.ix_(places[shared], places[shared])] += depth
    return expit(total / weight) * (1 - np.eye(len(total)))


def _standard(scores: Floats) -> Floats:
    """In units of the typical deviation, with the long upper tail drawn in."""
    values = scores[np.triu_indices(len(scores), min(CHAIN_NEIGHBOURS, len(scores) - 1))]
    centre = np.median(values)
    return np.arcsinh((scores - centre) / (2 * np.mean(np.abs(values - centre)) or 1))
