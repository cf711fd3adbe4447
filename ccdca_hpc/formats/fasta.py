"""Aligned FASTA, streamed a record at a time."""

import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from ccdca_hpc.errors import InputError

BLOCK_BYTES = 1 << 22
WHITE_SPACE = b" \t\r\n"


def read_alignment(path: Path) -> Iterator[tuple[str, bytes]]:
    """Names and sequences, which are checked to be distinct and equally long."""
    seen: dict[str, int] = {}
    width = 0
    for number, record in enumerate(_records(path), 1):
        header, _, body = record.partition(b"\n")
        name, letters = header.decode(errors="replace").strip(), body.translate(None, WHITE_SPACE)
        place = f"{path}, record {number} ({name})"
        width = width or len(letters)
        if not letters:
            raise InputError(
                f"{place}: no sequence; remove the record, or copy the file again if it is cut short"
            )
        if len(letters) != width:
            raise InputError(
                f"{place}: {len(letters):,} letters where the first record has {width:,}; "
                "align the sequences, or copy the file again if it is cut short"
            )
        if seen.setdefault(name, number) != number:
            raise InputError(f"{place}: record {seen[name]} has the same name; rename or remove one")
        yield name, letters


def _records(path: Path) -> Iterator[bytes]:
    try:
        with xopen(path, "rb", threads=0) as file:
            block = file.read(BLOCK_BYTES).lstrip()
            if not block.startswith(b">"):
                problem = "does not start with '>'" if block else "is empty"
                raise InputError(f"{path}, line 1: the file {problem}; give an aligned FASTA file")
            pending: list[bytes] = []
            block = block[1:]
            while block:
                *ended, rest = block.split(b"\n>")
                for part in ended:
                    yield b"".join([*pending, part])
                    pending = []
                # A line end is held back, since the next block may start with ">".
                held = b"\n" if rest.endswith(b"\n") else b""
                pending.append(rest.removesuffix(held))
                block = (more := file.read(BLOCK_BYTES)) and held + more
            yield b"".join(pending)
    except (EOFError, lzma.LZMAError, zlib.error, OSError) as error:
        raise InputError(f"{path}: cannot be read to its end ({error}); copy the file again") from error
