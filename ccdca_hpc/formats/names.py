"""Matches names from two files, which other tools may have rewritten."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError

FILE_SUFFIX = re.compile(r"(\.(fasta|fas?|fna|gff3?|gbk|bam|cram|vcf|sorted|contigs|velvet|gz))+$")


def _plain(name: str) -> str:
    """Tree programs turn # and spaces into _, R turns them into dots, and people change the case."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def _stem(name: str) -> str:
    """Variant callers name a sample after its file."""
    stem = FILE_SUFFIX.sub("", name)
    return _plain(stem if stem == name else stem.rpartition("/")[2])


def _first_word(name: str) -> str:
    """A FASTA header may go on with a description."""
    return _plain("".join(name.split()[:1]))


def _unpadded(name: str) -> str:
    """Spreadsheets drop the leading zeros of a number."""
    return name.lstrip("0") if name.isdecimal() else ""


Spelling = Callable[[str], str]
SPELLINGS: list[tuple[Spelling, Spelling]] = [
    (str, str),
    (_plain, _plain),
    (_stem, _stem),
    (_first_word, _plain),
    (_plain, _first_word),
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


def check_distinct(names: Sequence[str], place: object) -> None:
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"{place}: more than one sample is named {listed(repeated)}; rename or remove them")
