"""Which sequence of an annotation is which sequence of the variants."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.names import listed, match_names
from ccdca_hpc.model.annotation import Annotation
from ccdca_hpc.model.loci import Replicon
from ccdca_hpc.model.ragged import offsets_of

DECORATION = re.compile(r"^(gnl\|[^|]*\||nz_|chr(omosome)?_?(?=.))|\.\d+$", re.IGNORECASE)
"""What Prokka, RefSeq and UCSC add to a name, and an accession's version."""
REMEDY = "give the file of the genome against which the variants were called"


def place_annotation(annotation: Annotation, ours: Sequence[Replicon], reach: Sequence[int]) -> Annotation:
    """The annotation with one replicon for each of ours, under the annotation's name and length if it has one.

    `reach` is the last position in use on each of ours. Sequences are paired by name, then by length;
    an annotation of another genome is refused.
    """
    theirs = annotation.replicons
    lengths = np.array([replicon.length or 0 for replicon in theirs])
    sequences = [index for index, replicon in enumerate(ours) if not replicon.is_gene]
    target, replicons = np.full(len(theirs), -1), list(ours)
    if len(sequences) == 1 < len(theirs) and lengths.all() and ours[sequences[0]].length == lengths.sum():
        return annotation.moved(
            tuple(ours), target + 1 + sequences[0], offsets_of(lengths)[:-1]
        )  # end to end
    pairs = _pair(annotation, [ours[index] for index in sequences], [reach[index] for index in sequences])
    for index, other in zip(sequences, pairs, strict=True):
        if other >= 0:
            _check_fit(annotation, ours[index], reach[index], other)
            target[other], replicons[index] = index, theirs[other]
    if sequences and target.max() < 0:
        raise InputError(
            f"{annotation.source}: describes {_described(theirs)}, but the variants lie on "
            f"{_described([ours[index] for index in sequences])}; {REMEDY}, "
            "or name their sequence with --chromosome"
        )
    return annotation.moved(tuple(replicons), target, 0 * lengths)


def _pair(annotation: Annotation, ours: list[Replicon], reach: list[int]) -> list[int]:
    theirs = annotation.replicons
    named = {replicon.name: index for index, replicon in enumerate(theirs)}
    pairs = [-1] * len(ours)
    taken: set[int] = set()

    def offer(index: int, other: int) -> None:
        if pairs[index] < 0 and other not in taken:
            pairs[index] = other
            taken.add(other)

    for spell in (str, lambda name: DECORATION.sub("", name)):
        for names in (named, annotation.aliases):
            numbers = list(names.values())
            found = match_names([spell(replicon.name) for replicon in ours], [spell(name) for name in names])
            for index in np.flatnonzero(found >= 0).tolist():
                offer(index, numbers[found[index]])
    uses = Counter(r.length for r, pair in zip(ours, pairs, strict=True) if pair < 0)
    free = {index: replicon.length for index, replicon in enumerate(theirs) if index not in taken}
    their_uses, by_length = Counter(free.values()), {length: index for index, length in free.items()}
    for index, replicon in enumerate(ours):
        if replicon.length and uses[replicon.length] == their_uses[replicon.length] == 1:
            offer(index, by_length[replicon.length])
    if len(ours) == 1 and pairs[0] < 0:
        # Where a length is unknown, only one sequence may be left that could be ours.
        possible = [
            index
            for index, length in free.items()
            if not length or (not ours[0].length and length >= reach[0])
        ]
        if len(possible) == 1 or len(theirs) == 1:
            offer(0, possible[0] if possible else 0)
    return pairs


def _check_fit(annotation: Annotation, ours: Replicon, reach: int, other: int) -> None:
    theirs = annotation.replicons[other]
    if theirs.length and ours.length and theirs.length != ours.length:
        problem = f"the variants lie on {_described([ours])}"
    elif theirs.length and reach > theirs.length:
        problem = f"the variants reach position {reach:,}"
    elif ours.length and not theirs.length and (last := _last_start(annotation, other)) > ours.length:
        problem = f"has a gene at {last:,}, beyond the end of {_described([ours])}"
    else:
        return
    raise InputError(f"{annotation.source}: describes {_described([theirs])}, but {problem}; {REMEDY}")


def _last_start(annotation: Annotation, replicon: int) -> int:
    genes = annotation.genes
    first, last = np.searchsorted(genes.replicon, [replicon, replicon + 1])
    return int(genes.start[first:last].max(initial=0))


def _described(replicons: Sequence[Replicon]) -> str:
    return listed([f"{r.name[:40]} ({r.length:,} bp)" if r.length else r.name for r in replicons], 3)
