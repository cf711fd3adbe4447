"""Stockholm, the format of Pfam, Rfam and HMMER."""

from collections import defaultdict
from pathlib import Path

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.sequences import Record


def stockholm_records(content: bytes, path: str | Path) -> tuple[list[Record], bytes]:
    """The sequences, and the RF line that marks match columns, which is empty if there is none."""
    pieces: dict[bytes, list[bytes]] = defaultdict(list)
    reference: list[bytes] = []
    ended = False
    for number, line in enumerate(content.split(b"\n"), 1):
        if not (words := line.split()):
            continue
        if ended:
            raise InputError(f"{path}, line {number}: a second alignment starts; give one family in a file")
        if words == [b"//"]:
            ended = True
        elif words[:2] == [b"#=GC", b"RF"]:
            reference += words[2:]
        elif not words[0].startswith(b"#"):
            pieces[b" ".join(words[:-1])].append(words[-1])
    if not ended:
        raise InputError(f"{path}: truncated, as the closing // is missing; copy the file again")
    return [(name, b"".join(parts)) for name, parts in pieces.items()], b"".join(reference)
