"""The largest input that is read. Each limit is far above real use, and stops a wrong file early."""

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.planes import MAX_ALLELES

LIMITS = {
    "states": MAX_ALLELES,
    "samples": 10_000_000,
    "loci": 2_000_000_000,
    "bytes in a name": 1000,
    "bytes in a header": 1 << 22,
    "bytes in a line": 1 << 28,
    "bytes in a sequence": 1 << 30,
    "bytes in a table or family": 1 << 31,
}


def check_limit(what: str, count: int, place: object) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{place}: over the limit of {LIMITS[what]:,} {what}; check that this is the right file, or split it"
        )
