"""How far linkage reaches, from the decay of correlation with distance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.scoring.history import pearson
from ccdca_hpc.scoring.neighbours import locus_at
from ccdca_hpc.scoring.score import Structure

ANCHORS = 1024
"""Loci to a sample. Each gets one partner at each distance."""
SAMPLES = 6
BIN_RATIO = 1.5
FEWEST_PAIRS = 30
"""In a bin that is used."""

BLOCK_DECAY = 20
"""A block ends where the excess of r² over unlinked loci has fallen by this factor."""
BLOCKS_TO_UNLINKED = 4
"""The strongest of many pairs stay linked well beyond the average pair."""
STANDARD_ERRORS = 6
ENVELOPE_QUANTILE = 0.99


@dataclass(frozen=True)
class Decay:
    """By bin of distance, then for pairs drawn from the whole genome."""

    distance: NDArray[np.float64]
    """The middle of each bin."""
    pairs: NDArray[np.int64]
    r2: NDArray[np.float64]
    tree_r2: NDArray[np.float64]
    """Mean r² of the differences between sister clades, in which shared ancestry counts for little."""
    envelope: NDArray[np.float64]
    """The tree score that 1% of pairs exceed."""
    background_r2: float
    background_tree_r2: float


@dataclass(frozen=True)
class Linkage:
    decay: Decay
    block_length: int
    distance: int
    """Both are 0 where correlation does not decay."""


def bin_edges(loci: Loci) -> NDArray[np.int64]:
    """Bin k runs from edges[k] up to edges[k + 1]. The first is wide enough for most loci to have partners."""
    gaps = np.diff(loci.position)[np.diff(loci.replicon) == 0]
    if not len(gaps):
        return np.array([1])
    start = 2 * max(1, np.median(gaps)) + 1
    steps = np.log(max(1, (loci.position.max() - loci.position.min()) / 4 / start)) / np.log(BIN_RATIO)
    return np.unique(np.r_[1, start * BIN_RATIO ** np.arange(int(steps) + 1)].astype(np.int64))


def sample_pairs(structure: Structure, loci: Loci, seed: int) -> NDArray[np.float64]:
    """[pair, (bin, r², tree r², tree score)]. The bin after the last holds pairs from the whole genome."""
    rng, histories = np.random.default_rng(seed), structure.histories
    anchors = rng.permutation(np.arange(seed, len(loci), SAMPLES))[:ANCHORS]
    bounds = locus_at(loci, loci.replicon[anchors, None], loci.position[anchors, None] + bin_edges(loci))
    anchor, bins = np.nonzero(np.diff(bounds))
    anywhere = np.repeat(anchors, 4)
    first = np.r_[anchors[anchor], anywhere]
    second = np.r_[
        rng.integers(bounds[anchor, bins], bounds[anchor, bins + 1]),
        (anywhere + rng.integers(1, len(loci), len(anywhere))) % len(loci),
    ]
    rows = histories.row_of[first], histories.row_of[second]
    x, y = histories.carriers[rows[0]], histories.carriers[rows[1]]
    both, one, other = (np.bitwise_count(bits).sum(1) / histories.samples for bits in (x & y, x, y))
    covariance = histories.tree_covariance(first, second)
    spread = histories.tree_variance[rows[0]] * histories.tree_variance[rows[1]]
    return np.c_[
        np.r_[bins, np.full(len(anywhere), bounds.shape[1] - 1)],
        pearson(both, one, other) ** 2,
        covariance**2 / np.maximum(spread, 1e-9),
        np.abs(covariance) * structure.factors(first, second),
    ]


def estimate_linkage(sampled: NDArray[np.float64], loci: Loci) -> Linkage:
    edges = bin_edges(loci)
    *binned, anywhere = (sampled[sampled[:, 0] == number] for number in range(len(edges)))
    used = [number for number, pairs in enumerate(binned) if len(pairs) >= FEWEST_PAIRS]
    decay = Decay(
        np.sqrt(np.maximum(edges[:-1], edges[1:] / 4) * edges[1:])[used],
        np.array([len(binned[number]) for number in used], np.int64),
        np.array([binned[number][:, 1].mean() for number in used]),
        np.array([binned[number][:, 2].mean() for number in used]),
        np.array([np.quantile(binned[number][:, 3], ENVELOPE_QUANTILE) for number in used]),
        float(anywhere[:, 1].mean()),
        float(anywhere[:, 2].mean()),
    )
    block = _block_length(decay, float(sampled[:, 2].std()))
    # Some pairs must be left to rank, however slow the decay.
    distance = min(BLOCKS_TO_UNLINKED * block, loci.widest_distance / 2)
    return Linkage(decay, _two_digits(distance / BLOCKS_TO_UNLINKED), _two_digits(distance))


def falling(values: NDArray[np.float64], pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """The nearest curve that never rises: at i, the min over j ≤ i of the max over k ≥ i of the mean from j to k."""
    weights = np.triu(np.tile(pairs, (len(pairs), 1)))
    means = (weights * values).cumsum(1) / np.maximum(weights.cumsum(1), 1)
    highest = np.maximum.accumulate(means[:, ::-1], 1)[:, ::-1]
    return np.where(weights > 0, highest, np.inf).min(0, initial=np.inf)


def _block_length(decay: Decay, deviation: float) -> float:
    if not len(decay.pairs):
        return 0
    excess = falling(decay.tree_r2, decay.pairs) - decay.background_tree_r2
    if excess[0] <= STANDARD_ERRORS * deviation / np.sqrt(decay.pairs[0]):
        return 0
    # Noise must not hold a weak decay above the level at which it is read.
    level = max(excess[0] / BLOCK_DECAY, deviation / np.sqrt(decay.pairs.max()))
    below = int(np.searchsorted(-excess, -level))
    near = slice(below - 1, below + 1)
    return float(np.exp(np.interp(-level, -excess[near], np.log(decay.distance[near]))))


def _two_digits(number: float) -> int:
    return int(float(f"{number:.2g}"))
