"""The length and topology of each chromosome and plasmid, from all that gives them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.annotation import read_annotation
from ccdca_hpc.formats.annotation.placing import place_annotation
from ccdca_hpc.formats.names import listed, match_names
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Replicon
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

UNNAMED = "chromosome"
MOST_CIRCLES, LONGEST_CIRCLE = 10, 20_000_000
"""A haploid with more sequences, or a longer one, is a draft assembly or a eukaryote."""


def annotated_replicons(given: Input) -> tuple[Replicon, ...]:
    """An explicit length leaves an annotation nothing to add."""
    return read_annotation(given.annotation).replicons if given.annotation and not given.genome_length else ()


def annotation_effect(given: Input, known: Collection[int] | None) -> object:
    """All that the annotation can change in a store, or None. Adding one then repeats no work needlessly.

    `known` holds the lengths of the input's circles, if it gives every sequence's length.
    """
    if not given.annotation or given.genome_length:
        return None
    annotation = read_annotation(given.annotation)
    parts = [(part.length, annotation.circular.get(part.name)) for part in annotation.replicons]
    if known is not None:
        return [length for length, circular in parts if circular is False and length in known] or None
    if len(parts) == 1:  # one sequence is circular unless stated otherwise
        return parts[0][0], parts[0][1] is False
    return parts, [part.name for part in annotation.replicons]


def settle_replicons(chunks: Iterable[Genotypes], given: Input, reading: Reading) -> Iterator[Genotypes]:
    """Passes the chunks on, and then completes `reading.replicons`."""
    reach: dict[int, int] = {}
    for chunk in chunks:
        last = np.flatnonzero(np.diff(chunk.loci.replicon, append=-1))
        reach.update(zip(chunk.loci.replicon[last].tolist(), chunk.loci.position[last].tolist(), strict=True))
        yield chunk
    sequences = [replicon for replicon in reading.replicons if not replicon.is_gene]
    if reach:
        sequences = complete(sequences, [reach.get(n, 0) for n in range(len(sequences))], given, reading)
        reading.replicons[: len(sequences)] = sequences


def complete(sequences: list[Replicon], reach: list[int], given: Input, reading: Reading) -> list[Replicon]:
    """`reach` is the last position on each sequence."""
    if (given.genome_length or given.chromosome) and len(sequences) != 1:
        raise InputError(
            f"{reading.source}: has {len(sequences):,} sequences, but --genome-length and --chromosome "
            "describe one; leave them out, and give lengths by --annotation"
        )
    if given.chromosome:
        sequences = [replace(sequences[0], name=given.chromosome)]
    if given.genome_length:
        if sequences[0].length not in (None, given.genome_length) or not reading.has_positions:
            raise InputError(
                f"{reading.source}: gives {sequences[0].name} "
                f"{f'{sequences[0].length:,} bp' if sequences[0].length else 'no positions'}, which does not "
                f"fit --genome-length {given.genome_length}; leave the option out, or correct the file"
            )
        sequences = [replace(sequences[0], length=given.genome_length)]
    if given.annotation and sequences:
        sequences = _annotated(sequences, reach, given, reading)
    for sequence, last in zip(sequences, reach, strict=True):
        if sequence.length and last > sequence.length:
            raise InputError(
                f"{reading.source}: position {last:,} is beyond the end of {sequence.name} "
                f"({sequence.length:,} bp); correct the positions or the genome's length"
            )
    return _with_topology(sequences, given, reading)


def _annotated(sequences: list[Replicon], reach: list[int], given: Input, reading: Reading) -> list[Replicon]:
    """Sequences keep their names. An annotation of another genome is refused."""
    if not reading.has_positions:
        raise InputError(f"{reading.source}: its columns have no positions to annotate; give --positions")
    annotation = read_annotation(str(given.annotation))
    placed = place_annotation(annotation, sequences, reach).replicons
    for ours, theirs in zip(sequences, placed, strict=True):
        stated = annotation.circular.get(theirs.name)
        if not given.genome_length and (stated is False or (stated and not ours.length)):
            reading.circular[ours.name] = stated
    return [
        replace(ours, length=theirs.length or ours.length)
        for ours, theirs in zip(sequences, placed, strict=True)
    ]


def _with_topology(sequences: list[Replicon], given: Input, reading: Reading) -> list[Replicon]:
    bacterial = (
        reading.ploidy == 1
        and max(len(sequences), len(reading.declared)) <= MOST_CIRCLES
        and (
            given.genome_length is not None or all((part.length or 0) <= LONGEST_CIRCLE for part in sequences)
        )
    )
    names = [sequence.name for sequence in sequences]
    circles, lines = _chosen(given.circular, "--circular", names), _chosen(given.linear, "--linear", names)
    if len(circles) == len(names) > len(lines):
        circles -= lines  # all but those named
    elif circles & lines and not len(circles) < len(lines) == len(names):
        raise InputError(f"{listed(sorted(circles & lines))}: named by --circular and --linear; choose one")
    stated = reading.circular | dict.fromkeys(lines, False) | dict.fromkeys(circles, True)
    if open_ended := [part.name for part in sequences if not part.length and part.name in circles]:
        raise InputError(
            f"{listed(open_ended)}: a circle needs a length; give --genome-length or --annotation"
        )
    return [
        replace(part, circular=bool(part.length) and stated.get(part.name, bacterial)) for part in sequences
    ]


def _chosen(typed: str | None, option: str, names: list[str]) -> set[str]:
    if typed is None or typed.lower() == "all":
        return set(names if typed else ())
    wanted = [name.strip() for name in typed.split(",")]
    if (found := match_names(wanted, names)).min() < 0:
        raise InputError(f"{option} names {wanted[found.argmin()]!r}; choose from all, {listed(names)}")
    return {names[index] for index in found}
