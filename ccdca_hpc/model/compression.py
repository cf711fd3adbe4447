"""Fewer states: the rare symbols of a site become one grouped state (Barton et al. 2016)."""

from dataclasses import replace

import numpy as np

from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.sites import Floats, Integers, Sites


def symbol_counts(codes: Integers, symbol_count: int, weights: Floats) -> Floats:
    """Sites × symbols."""
    return np.array([np.bincount(column, weights, symbol_count) for column in codes.T])


def kept_by_frequency(counts: Floats, min_frequency: float) -> Integers:
    """How many symbols of each site reach the frequency p0."""
    return (counts >= (min_frequency - 1e-12) * counts.sum(axis=1, keepdims=True)).sum(axis=1)


def kept_by_entropy(counts: Floats, share: float) -> Integers:
    """The fewest symbols of each site that, with the rest as one state, hold this share of its entropy."""
    from scipy.special import entr  # SciPy takes longer to load than many fits take

    p = -np.sort(-counts, axis=1) / counts.sum(axis=1, keepdims=True)
    entropies = entr(p).cumsum(axis=1) + entr((1 - p.cumsum(axis=1)).clip(0))
    return 1 + (entropies < share * entropies[:, -1:] - 1e-12).sum(axis=1)


def compress(symbols: tuple[str, ...], counts: Floats, kept: Integers) -> Alphabet:
    """The `kept` commonest symbols of each site have states of their own, in the order of `symbols`.

    Symbols that never occur join the last state, where together they count as less than one sample.
    Every site gets at least two states.
    """
    state_of, shares = np.empty(counts.shape, np.int16), np.empty(counts.shape)
    for site, row in enumerate(counts):
        by_count = np.argsort(-row, kind="stable")
        last = max(1, min(kept[site], np.count_nonzero(row) - 1))
        state_of[site, by_count] = np.argsort(np.argsort(by_count[: last + 1]))[
            np.arange(len(row)).clip(max=last)
        ]
        smoothed = np.where(row > 0, row, row[row > 0].min(initial=1) / len(row))
        shares[site] = smoothed / np.bincount(state_of[site], smoothed)[state_of[site]]
    return Alphabet(symbols, state_of, shares)


def sites_of(alphabet: Alphabet) -> Sites:
    return Sites.of(alphabet.state_of.max(axis=1) + 1)


def state_frequencies(alphabet: Alphabet, counts: Floats) -> Floats:
    indices = alphabet.state_of + sites_of(alphabet).starts[:, None]
    return np.bincount(indices.ravel(), (counts / counts.sum(axis=1, keepdims=True)).ravel()).astype(float)


def with_references_first(alphabet: Alphabet, references: Integers) -> Alphabet:
    """The given state of each site becomes its state 0, and the others keep their order."""
    old, moved = alphabet.state_of, references[:, None]
    return replace(alphabet, state_of=np.where(old == moved, 0, old + (old < moved)).astype(old.dtype))
