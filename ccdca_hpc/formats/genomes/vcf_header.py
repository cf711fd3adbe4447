"""The header of a VCF or BCF."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats import streams

VCF_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:##fileformat=VCF|(?:##.*\s*)*+#CHROM\sPOS\sID)", re.IGNORECASE
)
FIXED_FIELDS = 9


@dataclass(frozen=True)
class Header:
    samples: list[str]
    lengths: dict[str, int | None]
    lines: int


def read_header(path: str | Path) -> tuple[Header, Iterator[bytes]]:
    """The header, and the rest of the file in pieces of whole lines."""
    pieces = streams.whole_lines(path)
    text: list[bytes] = []
    for piece in pieces:
        if last := re.search(rb"^(?!##).*\S.*\n", piece, re.MULTILINE):
            header = parse_header(b"".join([*text, piece[: last.end()]]), path)
            return header, itertools.chain([piece[last.end() :]], pieces)
        text.append(piece)
    raise InputError(f"{path}: truncated, as it ends before its #CHROM line; copy the file again")


def parse_header(text: bytes, path: str | Path) -> Header:
    *meta, last = text.rstrip().split(b"\n")
    place = f"{path}, line {len(meta) + 1}"
    fields = streams.to_text(last, place).split("\t")
    if fields[0].upper() != "#CHROM":
        raise InputError(f"{place}: not the tab-separated #CHROM line that ends a VCF's header; restore it")
    return Header([name.strip() for name in fields[FIXED_FIELDS:]], contig_lengths(meta, path), len(meta) + 1)


def contig_lengths(meta: list[bytes], path: str | Path) -> dict[str, int | None]:
    lengths: dict[str, int | None] = {}
    for line in meta:
        if line.startswith(b"##contig=") and (name := re.search(rb"[<,]\s*ID=([^,>]+)", line)):
            length = re.search(rb"[<,]\s*len(?:gth)?=(\d{1,16})\b", line)  # snippy writes len
            lengths[streams.to_text(name[1], path)] = (int(length[1]) or None) if length else None
    return lengths
