"""Which residue of a structure each site of a family stands for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.chain import Chain
from ccdca_hpc.model.compression import symbol_counts
from ccdca_hpc.model.family import Family
from ccdca_hpc.model.sites import Floats

GAP_OPENING, GAP_EXTENSION = 4.0, 0.4
"""In nats."""
BACKGROUND_SHARE = 0.1
NEAREST_SHARE = 0.7
EVIDENCE = 4.0
"""Nats beyond what the best of all chance alignments scores."""


@dataclass(frozen=True)
class Placement:
    chain: str
    residues: NDArray[np.str_]
    """By site, its residue's number; empty if it has none."""
    identity: float
    """With the family's most similar sequence."""
    distances: Floats
    """[site, site] between the closest heavy atoms; NaN for a site without a residue."""


def place_sites(family: Family, chains: list[Chain]) -> Placement | None:
    """On the chain that matches best, or None if none belongs to the family.

    A chain is aligned to the family's profile, and then again to a profile dominated by its nearest sequence.
    """
    q = len(family.symbols)
    profile = symbol_counts(family.codes, q, np.full(len(family.codes), 1 / len(family.codes)))
    background = profile[:, 1:].sum(0) + 1e-3
    background /= background.sum()
    code = {symbol: index for index, symbol in enumerate(family.symbols)}
    if family.kind != "protein":
        code["T"] = code["U"] = q - 1
    by_sequence = {c.letters: c for c in reversed(chains) if c.is_protein == (family.kind == "protein")}
    best: tuple[float, Chain, NDArray] | None = None
    for chain in by_sequence.values():
        codes = np.array([code.get(letter, 0) for letter in chain.letters])
        score, _ = _align(profile, background, codes)
        if score > (best[0] if best else np.log(len(profile) * len(codes)) + EVIDENCE):
            best = score, chain, codes
    if best is None:
        return None
    _, chain, codes = best
    residue = _align(profile, background, codes)[1]
    nearest = family.codes[(family.codes[:, residue >= 0] == codes[residue[residue >= 0]]).sum(1).argmax()]
    residue = _align(NEAREST_SHARE * np.eye(q)[nearest] + (1 - NEAREST_SHARE) * profile, background, codes)[1]
    placed = residue >= 0
    distances = np.full((len(profile),) * 2, np.nan)
    distances[np.ix_(placed, placed)] = _distances(chain, residue[placed])
    numbers = np.array([*chain.numbers, ""])[residue]
    return Placement(
        chain.name, numbers, float(np.mean(nearest[placed] == codes[residue[placed]])), distances
    )


def _align(profile: Floats, background: Floats, codes: NDArray) -> tuple[float, NDArray[np.int64]]:
    """The score, and each site's residue or −1, with affine gaps and free ends (Gotoh 1982, J Mol Biol 162:705).

    Skipping a site costs as much as the site is occupied. Each cell remembers the last match on its best path.
    """
    occupied = profile[:, 1:].sum(1)
    letters = (profile[:, 1:] + BACKGROUND_SHARE * background) / (occupied + BACKGROUND_SHARE)[:, None]
    odds = np.c_[np.zeros(len(profile)), np.log(letters / background)]
    odds += np.log(np.minimum(1, 0.01 + 2 * occupied))[:, None]
    count, steps = len(codes), GAP_EXTENSION * np.arange(len(codes) + 1)
    every = np.arange(count + 1)
    score, skipping = np.zeros(count + 1), np.full(count + 1, -np.inf)
    last, last_skipping = np.full(count + 1, -1), np.full(count + 1, -1)
    earlier, matches = np.empty((len(profile), count), np.int64), np.empty((len(profile), count))
    for site in range(len(profile)):
        matches[site], earlier[site] = score[:-1] + odds[site, codes], last[:-1]
        opened, extended = score - GAP_OPENING * occupied[site], skipping - GAP_EXTENSION * occupied[site]
        skipping, last_skipping = (
            np.maximum(opened, extended),
            np.where(opened >= extended, last, last_skipping),
        )
        matched = np.r_[0, matches[site]]
        score = np.maximum(matched, skipping)
        last = np.where(matched >= skipping, np.r_[-1, site * count + every[:-1]], last_skipping)
        reach = np.maximum.accumulate(score + steps)
        origin = np.maximum.accumulate(np.where(score + steps == reach, every, 0))
        inserted = reach - steps - GAP_OPENING
        score, last = np.maximum(score, inserted), np.where(inserted > score, last[origin], last)
    cell = max(
        last[score.argmax()], matches[:, -1].argmax() * count + count - 1, key=lambda at: matches.flat[at]
    )
    total, residue = float(matches.flat[cell]), np.full(len(profile), -1)
    while cell >= 0:
        residue[cell // count], cell = cell % count, earlier.flat[cell]
    return total, residue


def _distances(chain: Chain, residues: NDArray) -> Floats:
    from scipy.spatial.distance import cdist  # slow to load, and needed only with a structure

    first, last = residues.min(), residues.max()
    starts = chain.starts[first : last + 2]
    atoms = chain.atoms[starts[0] : starts[-1]]
    rows = (cdist(chain.atoms[chain.starts[r] : chain.starts[r + 1]], atoms).min(0) for r in residues)
    return np.array([np.minimum.reduceat(row, starts[:-1] - starts[0])[residues - first] for row in rows])
