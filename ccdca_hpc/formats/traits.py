"""Traits from the columns of a table of samples."""

from collections.abc import Sequence

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.names import listed
from ccdca_hpc.formats.numbers import is_number
from ccdca_hpc.formats.sample_table import SampleTable
from ccdca_hpc.model.trait import Trait

FEWEST_VALUES = 10
PRESENT = {
    "r",
    "resistant",
    "yes",
    "y",
    "true",
    "t",
    "case",
    "positive",
    "pos",
    "present",
    "+",
    "nonsusceptible",
}
"""Of two words, one of these is the class that the model predicts; otherwise the later in the alphabet is."""


def choose_traits(
    table: SampleTable, wanted: Sequence[str], besides: str | None
) -> tuple[list[Trait], list[str]]:
    """The traits, and warnings. If none is `wanted`, every column that can be one, but for `besides`."""
    if wanted:
        return list({trait.name: trait for trait in (_named(table, name) for name in wanted)}.values()), []
    traits, skipped = [], []
    for heading in [heading for heading in table.columns if heading != besides]:
        try:
            traits.append(_trait(table, heading))
        except InputError:
            skipped.append(heading)
    if not traits:
        raise InputError(
            f"{table.path}: no column holds two values or numbers for {FEWEST_VALUES} samples or more; "
            "name one with --trait, to see why"
        )
    warning = f"{table.path}: left out {listed(skipped, 20)}; to see why, name one with --trait."
    return traits, [warning] if skipped else []


def _named(table: SampleTable, name: str) -> Trait:
    if name in table.columns or "=" not in name:
        return _trait(table, table.heading(name))
    typed, _, values = name.partition("=")
    heading = table.heading(typed.strip())
    cells, chosen = _folded(table, heading), [value.strip().casefold() for value in values.split(",")]
    if absent := [value for value in chosen if not value or value not in cells]:
        seen = listed(sorted(set(table.columns[heading]) - {""}), 12)
        raise InputError(f"{table.path}, column {heading!r}: no sample has {absent[0]!r}; choose from {seen}")
    coded = np.where(cells == "", np.nan, np.isin(cells, chosen))
    return _checked(table, Trait(f"{heading}={values}", coded, ("other", values)))


def _trait(table: SampleTable, heading: str) -> Trait:
    if table.is_numeric(heading):
        numbers = table.numbers(heading)
        distinct = np.unique(numbers[~np.isnan(numbers)])
        if len(distinct) != 2:
            return _checked(table, Trait(heading, numbers))
        coded = (numbers - distinct[0]) / (distinct[1] - distinct[0])
        return _checked(table, Trait(heading, coded, (f"{distinct[0]:g}", f"{distinct[1]:g}")))
    cells = _folded(table, heading)
    spelling = dict(sorted(zip(cells.tolist(), table.columns[heading], strict=True), reverse=True))
    words = sorted(set(spelling) - {""}, key=lambda word: (word in PRESENT, word))
    if len(words) != 2:
        example = spelling[next(word for word in words if not is_number(word))]
        raise InputError(
            f"{table.path}, column {heading!r}: has {len(words):,} distinct values, and {example!r} is not a number; "
            f"give numbers or two values, or choose a class with --trait {heading}=VALUE"
        )
    coded = np.where(cells == "", np.nan, cells == words[1])
    return _checked(table, Trait(heading, coded, (spelling[words[0]], spelling[words[1]])))


def _folded(table: SampleTable, heading: str) -> np.ndarray:
    return np.array([cell.casefold() for cell in table.columns[heading]])


def _checked(table: SampleTable, trait: Trait) -> Trait:
    known = trait.values[trait.known]
    if len(known) < FEWEST_VALUES or not 0 < np.ptp(known) < np.inf:
        raise InputError(
            f"{table.path}, column {trait.name!r}: has {len(np.unique(known))} distinct values in {len(known)} "
            f"samples; give finite values that differ, for {FEWEST_VALUES} samples or more"
        )
    return trait
