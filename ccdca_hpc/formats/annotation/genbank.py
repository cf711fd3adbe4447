"""GenBank flat files, of one record or many."""

import io
import re

import gb_io

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.annotation.features import Feature, Sequences, Span, is_wanted
from ccdca_hpc.formats.streams import to_text

RECORD_END = re.compile(rb"^//\n", re.MULTILINE)
LOCUS = re.compile(rb"\s*LOCUS\s+(\S+)(?:\s+(\d{1,15}))?\s+bp\b(.*)")
CODON_STARTS = {"2": 1, "3": 2}


def read_genbank(content: bytes, sequences: Sequences) -> list[Feature]:
    to_text(content, sequences.path)
    lines = filter(None, map(bytes.rstrip, content.split(b"\n")))
    *records, rest = RECORD_END.split(b"\n".join([*lines, b""]))
    if not records or b"LOCUS" in rest:
        raise InputError(f"{sequences.path}: the last record lacks its closing //; copy the file again")
    return [feature for number, text in enumerate(records, 1) for feature in _record(text, number, sequences)]


def _record(text: bytes, number: int, sequences: Sequences) -> list[Feature]:
    place, locus = f"{sequences.path}, record {number}", LOCUS.match(text)
    if not locus:
        raise InputError(f"{place}: its LOCUS line gives no length in bp; give a nucleotide GenBank file")
    try:
        # Programs disagree on the columns of the LOCUS line, so the parser never sees the real one.
        (record,) = gb_io.load(io.BytesIO(b"LOCUS       record" + text[locus.end() :] + b"//\n"))
    except ValueError as error:
        reason = " ".join(str(error).split())[:80]
        raise InputError(f"{place}: not valid GenBank ({reason}); export or copy the file again") from error
    letters, title = bytes(record.sequence), locus[1].decode()
    if not locus[2]:  # Prokka runs a long name into the length
        title = title.removesuffix(str(len(letters)))
    accessions = [text.split()[0] for text in (record.version, record.accession) if text and text.strip(". ")]
    name = accessions[0] if accessions and accessions[0] not in ("unknown", *sequences.lengths) else title
    sequences.mention(name, int(locus[2] or 0))
    sequences.add_letters(name, letters)
    sequences.aliases[title] = name
    # "linear" is what most programs write when they do not know.
    if b"circular" in locus[3].lower():
        sequences.circular[name] = True
    features = []
    for index, feature in enumerate(record.features, 1):
        if is_wanted(kind := feature.kind.lower()) and (spans := _spans(feature.location, 1)):
            attributes = {q.key.lower(): q.value or "" for q in reversed(feature.qualifiers)}
            strands = {strand for _, strand in spans}
            features.append(
                Feature(
                    f"record {number}, feature {index}",
                    name,
                    kind,
                    [span for span, _ in spans],
                    strands.pop() if len(strands) == 1 else 0,
                    CODON_STARTS.get(attributes.get("codon_start", ""), 0),
                    attributes,
                )
            )
    return features


def _spans(location: gb_io.Location, strand: int) -> list[tuple[Span, int]]:
    if isinstance(location, gb_io.Complement):
        return _spans(location.location, -strand)
    if isinstance(location, gb_io.Join | gb_io.Order):
        return [span for part in location.locations for span in _spans(part, strand)]
    if isinstance(location, gb_io.Range) and 0 <= location.start < location.end:
        return [((location.start + 1, location.end), strand)]
    return []
