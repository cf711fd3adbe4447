"""Text VCF. htslib is slower, and reads neither Gubbins' dialect nor a file that an editor has saved."""

from collections.abc import Iterator
from dataclasses import replace

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.records import FAILED, WITHOUT_GENOTYPES, Records, name_replicons
from ccdca_hpc.formats.genomes.vcf_header import read_header
from ccdca_hpc.formats.streams import to_text
from ccdca_hpc.kernels.vcf_text import Parser
from ccdca_hpc.model.reading import Reading
from ccdca_hpc.settings.input import Input


def read_vcf(given: Input, reading: Reading) -> tuple[list[str], Iterator[Records]]:
    header, pieces = read_header(reading.source)
    reading.declared = header.lengths
    parser = Parser(header.lines, given.keep_filtered, given.ploidy != 1)
    return header.samples, _batches(parser, pieces, len(header.samples), reading)


def _batches(parser: Parser, pieces: Iterator[bytes], samples: int, reading: Reading) -> Iterator[Records]:
    piece, offset = b"", 0
    while True:
        batch = Records.empty(samples)
        parser.start(*batch.arrays().values())
        while parser.rows < len(batch):
            if offset == len(piece):
                if (following := next(pieces, None)) is None:
                    break
                piece, offset = following, 0
            try:
                offset = parser.parse(piece, offset)
            except ValueError as error:
                raise InputError(f"{reading.source}, line {parser.lines}: {error}") from None
        if not parser.rows:
            break
        name_replicons((to_text(name, reading.source) for name in parser.sequences), reading)
        alleles = [to_text(text, reading.source).upper().replace("\t", ",") for text in parser.spellings]
        yield replace(batch.take(slice(parser.rows)), spellings=[tuple(text.split(",")) for text in alleles])
    reading.leave_out(parser.failed, FAILED)
    reading.leave_out(parser.without_genotypes, WITHOUT_GENOTYPES)
