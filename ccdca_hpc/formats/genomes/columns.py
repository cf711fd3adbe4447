"""Where in the genome the columns of an alignment or array lie."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.positions import read_positions
from ccdca_hpc.formats.genomes.replicons import UNNAMED, annotated_replicons
from ccdca_hpc.model.limits import check_limit
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.ragged import offsets_of
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input

SHORTEST_GENOME = 1000


class Columns:
    """Either each column has a position, or the columns are whole sequences end to end, or they are only numbered."""

    def __init__(self, given: Input, reading: Reading, count: int) -> None:
        check_limit("loci", count, reading.source)
        self.count, self._reading = count, reading
        self._listed: tuple[NDArray[np.int32], NDArray[np.int64]] | None = None
        annotated = annotated_replicons(given)
        reading.replicons = [Replicon(given.chromosome or UNNAMED)]
        if given.positions is not None:
            self._listed = read_positions(given.positions, count, reading)
        elif len(annotated) > 1 and sum(replicon.length or 0 for replicon in annotated) == count:
            reading.replicons = [Replicon(part.name, part.length) for part in annotated if part.length]
            reading.notes.append("the columns were split among the annotation's sequences, in its order")
        elif count in (given.genome_length, *(replicon.length for replicon in annotated)):
            reading.replicons = [Replicon(reading.replicons[0].name, count)]
        elif given.genome_length:
            raise InputError(
                f"{reading.source}: {count:,} columns are not a whole genome of {given.genome_length:,} bp; "
                "give their --positions, or correct --genome-length"
            )
        else:
            reading.has_positions = False

    def loci(self, index: NDArray[np.int64]) -> Loci:
        replicons = tuple(self._reading.replicons)
        if self._listed:
            return Loci(replicons, self._listed[0][index], self._listed[1][index])
        starts = offsets_of(np.array([replicon.length or 0 for replicon in replicons]))[:-1]
        replicon = np.searchsorted(starts, index, "right") - 1
        return Loci(replicons, replicon.astype(np.int32), index - starts[replicon] + 1)

    def recognise_genome(self, variable: int) -> None:
        """Nearly all columns of a SNP alignment vary, and few of a genome's do."""
        reading = self._reading
        if not reading.has_positions and self.count >= SHORTEST_GENOME and 2 * variable < self.count:
            reading.has_positions = True
            reading.replicons = [Replicon(reading.replicons[0].name, self.count)]
            reading.notes.append(
                "most columns are constant, so the alignment was read as a whole genome; "
                "if it holds only SNPs, give their --positions"
            )
