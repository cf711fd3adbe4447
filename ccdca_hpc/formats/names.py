"""Matches names from two files, which other tools may have rewritten."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.limits import check_limit

FILE_SUFFIX = re.compile(r"(\.(fasta|fas?|fna|gff3?|gbk|bam|cram|vcf|sorted|contigs|velvet|gz))+$")


def plain(name: str) -> str:
    """Tree programs turn # and spaces into _, R turns them into dots, and people change the case."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def _stem(name: str) -> str:
    """Variant callers name a sample after its file."""
    stem = FILE_SUFFIX.sub("", name)
    return plain(stem if stem == name else stem.rpartition("/")[2])


def _first_word(name: str) -> str:
    """A FASTA header may go on with a description."""
    return plain("".join(name.split()[:1]))


def _unpadded(name: str) -> str:
    """Spreadsheets drop the leading zeros of a number."""
    return name.lstrip("0") if name.isdecimal() else ""


Spelling = Callable[[str], str]
SPELLINGS: list[tuple[Spelling, Spelling]] = [
    (str, str),
    (plain, plain),
    (_stem, _stem),
    (_first_word, plain),
    (plain, _first_word),
    (_unpadded, _unpadded),
]


def match_names(names: Sequence[str], others: Sequence[str]) -> NDArray[np.int64]:
    """For each name, its index in `others`, or -1.

    Equal names match first. Looser spellings then match what is left, but only one to one.
    """
    found = np.full(len(names), -1, np.int64)
    free = dict(enumerate(others))
    for ours, theirs in SPELLINGS:
        if not free or (found >= 0).all():
            break
        keys, other_keys = [ours(name) for name in names], [theirs(name) for name in others]
        uses, other_uses = Counter(keys), Counter(other_keys)
        index_of = {other_keys[index]: index for index in free}
        for row in np.flatnonzero(found < 0):
            if (key := keys[row]) and key in index_of and uses[key] == other_uses[key] == 1:
                found[row] = index_of[key]
                del free[index_of[key]]
    return found


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names for a message of one line."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(" ".join(name[:60].split()) for name in names[:most]) + more


def check_samples(names: Sequence[str], place: object) -> None:
    check_limit("samples", len(names), place)
    if not (names and all(names)):
        problem = "a sample has no name" if names else "has no samples"
        raise InputError(f"{place}: {problem}; give a file with a named column of calls for each")
    check_limit("bytes in a name", max(map(len, names)), place)
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"{place}: more than one sample is named {listed(repeated)}; rename or remove them")


def mismatch(path: object, absent: Sequence[str], unknown: Sequence[str]) -> list[str]:
    """Warnings that list the samples which a file lacks, and its names that match no sample."""
    groups = {"samples that it lacks": absent, "names that match no sample": unknown}
    return [f"{path}: {what} ({len(names):,}): {listed(names)}" for what, names in groups.items() if names]


def unmatched(names: Sequence[str], others: Sequence[str], found: NDArray) -> tuple[list[str], list[str]]:
    """What `match_names` left over on each side."""
    left = np.setdiff1d(np.arange(len(others)), found)
    return [names[row] for row in np.flatnonzero(found < 0).tolist()], [others[index] for index in left]
