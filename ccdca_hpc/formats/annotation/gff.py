"""GFF3, as RefSeq, Prokka, Bakta and Ensembl write it, with or without a FASTA part."""

import re
from urllib.parse import unquote

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.annotation.features import Feature, Sequences, is_wanted
from ccdca_hpc.formats.sequences import fasta_records
from ccdca_hpc.formats.streams import to_text

SEQUENCE_REGION = re.compile(r"##sequence-region\s+(\S+)\s+1\s+(\d{1,15})\s*$", re.IGNORECASE)
WHOLE_SEQUENCE = ("region", "chromosome", "contig", "supercontig", "scaffold", "plasmid", "source")
POSITION = re.compile(r"0*[1-9]\d{0,14}", re.ASCII)
GTF_ATTRIBUTES = re.compile(r'\w+ "[^"]*"(;|$)')
STRANDS = {"+": 1, "-": -1}
PHASES = {"1": 1, "2": 2}


def read_fasta(content: bytes, sequences: Sequences) -> None:
    for header, letters in fasta_records([content], sequences.path):
        words = to_text(header, sequences.path).split() or [""]
        sequences.add_letters(words[0], letters)


def read_gff(content: bytes, sequences: Sequences) -> list[Feature]:
    table, marker, fasta = content.partition(b"\n>")
    features: list[Feature] = []
    regions: dict[str, int] = {}
    started = False
    for number, line in enumerate(to_text(table, sequences.path).split("\n"), 1):
        line = line.strip()
        if declared := SEQUENCE_REGION.match(line):
            sequences.mention(unquote(declared[1]), int(declared[2]))
        if not line or line.startswith(("#", '"#')):
            continue
        cells = [cell.strip() for cell in line.split("\t", 8)] if "\t" in line else line.split(None, 8)
        if len(cells) < 8 or not (POSITION.fullmatch(cells[3]) and POSITION.fullmatch(cells[4])):
            if not started and not any(cell.isdecimal() for cell in cells[3:5]):
                continue  # a title or a row of headings
            raise InputError(
                f"{sequences.path}, line {number}: not a GFF3 feature; give nine columns with tabs between "
                "them and positions from 1 in the fourth and fifth, or copy the file again if it is cut short"
            )
        started = True
        name, kind, start, end = unquote(cells[0]), cells[2].lower(), int(cells[3]), int(cells[4])
        sequences.mention(name)
        if kind in WHOLE_SEQUENCE and start == 1:
            attributes = _attributes(cells)
            if "is_circular" in attributes:
                sequences.circular[name] = attributes["is_circular"].lower() == "true"
            if kind != "region" or {"is_circular", "mol_type"} & attributes.keys():
                regions[name] = max(end, regions.get(name, 0))
        elif is_wanted(kind):
            _check_dialect(cells, f"{sequences.path}, line {number}")
            strand, phase = STRANDS.get(cells[6], 0), PHASES.get(cells[7], 0)
            features.append(
                Feature(f"line {number}", name, kind, [(start, end)], strand, phase, _attributes(cells))
            )
    if marker:
        read_fasta(b">" + fasta, sequences)
    for name, length in regions.items():
        sequences.lengths[name] = sequences.lengths[name] or length
    for feature in features:
        _unwrap(feature, sequences)
    return features


def _attributes(cells: list[str]) -> dict[str, str]:
    text = "".join(cells[8:])
    if text.startswith('"'):  # saved by a spreadsheet
        text = text.strip('"').replace('""', '"')
    attributes = {}
    for entry in text.split(";"):
        key, _, value = entry.partition("=")
        key = key.strip().lower()
        attributes[key] = unquote(value.partition(",")[0] if key == "parent" else value).strip('" ')
    if attributes.get("pseudo", "").lower() == "false":
        del attributes["pseudo"]
    return attributes


def _check_dialect(cells: list[str], place: str) -> None:
    if cells[1].upper() == "GUBBINS":
        raise InputError(f"{place}: holds Gubbins' recombinations, not genes; such a file goes to --mask")
    if len(cells) > 8 and GTF_ATTRIBUTES.match(cells[8]):
        raise InputError(f"{place}: GTF or GFF2 is not read; give the same annotation as GFF3 or GenBank")


def _unwrap(feature: Feature, sequences: Sequences) -> None:
    """The standard lets a feature end past the length; some programs end it before its start instead."""
    (start, end), length = feature.spans[0], sequences.lengths[feature.sequence]
    if start <= end:
        return
    if not length or 2 * (start - end) < length:
        raise InputError(
            f"{sequences.path}, {feature.place}: starts after its end; "
            "put the smaller position first, whatever the strand"
        )
    feature.spans = [(start, end + length)]
