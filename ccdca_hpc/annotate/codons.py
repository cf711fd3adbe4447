"""What each SNP does to the reference's codon."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.annotate.bases import BASES, COMPLEMENT, NUMBER_OF, UNKNOWN
from ccdca_hpc.annotate.places import members
from ccdca_hpc.model.annotation import CodingParts, Genes
from ccdca_hpc.model.loci import Loci

CODON_REACH = 2
CODONS = ["".join(bases) for bases in itertools.product(BASES, repeat=3)]
STANDARD = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
DEPARTURES: dict[int, dict[str, str]] = {1: {}, 4: {"TGA": "W"}, 11: {}, 25: {"TGA": "G"}}
"""By NCBI's number of the code. Under any other, the codon is given without its amino acid."""
PROKARYOTIC_STARTS = [CODONS.index(codon) for codon in ("TTG", "CTG", "ATT", "ATC", "ATA", "ATG", "GTG")]


@dataclass(frozen=True)
class Frames:
    """The loci that lie in a whole codon of their gene."""

    locus: NDArray[np.int64]
    forward: NDArray[np.bool_]
    residue: NDArray[np.int64]
    place: NDArray[np.int64]
    """In the codon, from 0."""
    genetic_code: NDArray[np.int64]


def reading_frames(loci: Loci, genes: Genes, coding: CodingParts, gene_of: NDArray) -> Frames:
    locus, part = members(loci, genes.replicon[coding.gene], coding.start, coding.end)
    position, start, bases = loci.position[locus], coding.start[part], coding.bases[part]
    along = np.where(position >= start, position - start, bases - 1 - (coding.end[part] - position))
    forward = genes.strand[coding.gene[part]] > 0
    along = np.where(forward, along, bases - 1 - along)
    codon, place = np.divmod(coding.before[part] + along, 3)
    kept = (gene_of[locus] == coding.gene[part]) & (place <= along) & (along - place + 3 <= bases)
    # Where a ribosome slips, one base is read twice.
    kept = np.flatnonzero(kept)[np.unique(locus[kept], return_index=True)[1]]
    return Frames(locus[kept], forward[kept], codon[kept] + 1, place[kept], coding.genetic_code[part[kept]])


def codon_changes(
    frames: Frames, context: NDArray[np.uint8], alleles: NDArray[np.uint8]
) -> tuple[NDArray, NDArray]:
    """By locus, such as ACA>GCA and T338A, or T338= if silent. Two changes have a comma between them.

    `context` holds the reference's letters within CODON_REACH of each locus, and `alleles` its base set.
    """
    read = NUMBER_OF[context[frames.locus]]
    read = np.where(frames.forward[:, None], read, COMPLEMENT[read[:, ::-1]])
    triplet = np.take_along_axis(read, (CODON_REACH - frames.place)[:, None] + np.arange(3), 1)
    own, is_known = read[:, CODON_REACH].astype(np.int64), np.all(triplet < UNKNOWN, axis=1, keepdims=True)
    bases = np.where(frames.forward[:, None], np.arange(4), COMPLEMENT[:4])
    present = (alleles[frames.locus, None] >> bases) & 1 > 0
    row, base = np.nonzero(present & (own[:, None] != np.arange(4)) & is_known)
    old = triplet[row].astype(np.int64) @ np.array([16, 4, 1])
    new = old + (base - own[row]) * np.array([16, 4, 1])[frames.place[row]]
    residue, code = frames.residue[row], frames.genetic_code[row]

    before, after = (_amino_acids(codon, code, residue == 1) for codon in (old, new))
    numbers = np.array([str(number) for number in range(residue.max(initial=0) + 1)])
    codons = _joined(np.take(CODONS, old), ">", np.take(CODONS, new))
    proteins = np.where(
        before == "", "", _joined(before, numbers[residue], np.where(after == before, "=", after))
    )
    locus = frames.locus[row]
    return _by_locus(codons, locus, len(context)), _by_locus(proteins, locus, len(context))


def _joined(first: NDArray, second: NDArray | str, third: NDArray) -> NDArray[np.str_]:
    return np.strings.add(np.strings.add(first, second), third)


def _amino_acids(codon: NDArray, code: NDArray, opening: NDArray) -> NDArray[np.str_]:
    letters = np.full(len(codon), "")
    for number, departures in DEPARTURES.items():
        table = np.array(
            [departures.get(name, letter) for name, letter in zip(CODONS, STANDARD, strict=True)]
        )
        letters[code == number] = table[codon[code == number]]
    letters[opening & np.isin(code, (4, 11)) & np.isin(codon, PROKARYOTIC_STARTS)] = "M"
    return letters


def _by_locus(texts: NDArray[np.str_], locus: NDArray, loci: int) -> NDArray[np.str_]:
    joined = np.full(loci, "", object)
    joined[locus] = texts
    for row in np.flatnonzero((np.diff(locus) == 0) & (texts[:-1] != ""))[::-1].tolist():
        joined[locus[row]] = f"{texts[row]},{joined[locus[row]]}"
    return joined.astype(str)
