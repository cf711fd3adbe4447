"""Chooses how to look for the top pairs, and measures the recall of any search that may miss some."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pipeline.hashed_search import HashedSearch, best_of, verified
from ccdca_hpc.pipeline.partial_screen import PartialScreen
from ccdca_hpc.scoring.history import Histories
from ccdca_hpc.screen.statistics import Correlation, MutualInformation
from ccdca_hpc.settings.analysis import ScreenSettings

BOUNDED_FROM = 5e13
"""Patterns² × samples. Larger screens skip the tiles that cannot matter, and sample each locus's best value."""
CHECKED_PAIRS = 200
FEWEST_CHECKED_PAIRS = 50
FEWEST_CHECKED_ROWS = 256
MOST_CHECKED_SHARE = 1 / 8
ATTEMPTS = 3
SURPLUS = 10
"""A subsample of samples proposes this many pairs for each that is asked for."""
VERIFIED_PAIRS = 32_768
"""To a task."""


@dataclass(frozen=True)
class Found:
    pairs: Pairs
    """Of patterns: all that may be among the best."""
    best: NDArray[np.float32]
    """Each locus's largest long-range value, if the search asked for it; NaN where there is none, or it is unknown."""


def find_top_pairs(
    screen: PartialScreen, histories: Histories, information: MutualInformation, settings: ScreenSettings
) -> Found:
    """How an inexact search went is added to the provenance."""
    runner, patterns = screen.runner, screen.cohort.patterns
    pairs = None
    if settings.inexact_search:
        pairs, report = _search_inexactly(screen, histories, information, settings)
        runner.provenance.setdefault("searches", {})[screen.name] = report
        runner.say(describe_search(screen.name, report))
    if pairs is None and not skips_tiles(screen):
        leaders = screen.whole().run()
        best = np.full(screen.loci, np.nan, np.float32)
        best[patterns.members[leaders.members]] = leaders.best
        return Found(leaders.pairs, best)
    expected = runner.expected.pop(screen.name, None)
    if pairs is None:
        if expected:
            runner.expected[f"{screen.name} bounded"] = expected
        pairs = screen.screen_all().pairs
    return Found(pairs, screen.sample.best)


def skips_tiles(screen: PartialScreen) -> bool:
    """Any two loci can reach a correlation of 1, so that statistic has no use for ceilings."""
    large = len(screen.cohort.patterns) ** 2 * screen.samples >= BOUNDED_FROM
    return large and not isinstance(screen.measure, Correlation)


def checked_share(count: int, loci: int) -> float:
    """The share of loci that is screened exactly, to estimate a recall."""
    return min(MOST_CHECKED_SHARE, max(CHECKED_PAIRS / 2 / count, FEWEST_CHECKED_ROWS / loci))


def describe_search(name: str, report: dict[str, Any]) -> str:
    subject = "The list of correlations" if name == "screen" else "The choice of loci to fit"
    if "reason" in report:
        return f"{subject} comes from an exact screen, because {report['reason']}."
    return (
        f"{subject} comes from {report['method']}, with every pair verified on all samples. "
        f"Its estimated recall is {report['recall']:.3f}, from {report['checked_pairs']:,} top pairs "
        f"of {report['checked_loci']:,} exactly screened loci."
        + (" That is under --recall; take a larger subsample." if report["recall"] < report["target"] else "")
    )


def search_warnings(provenance: dict[str, Any]) -> Iterator[str]:
    return (describe_search(*search) for search in provenance.get("searches", {}).items())


def _search_inexactly(
    screen: PartialScreen, histories: Histories, information: MutualInformation, settings: ScreenSettings
) -> tuple[Pairs | None, dict[str, Any]]:
    count, loci = screen.search.count, screen.loci
    share = checked_share(count, loci)
    rows = screen.random_loci(int(np.ceil(share * loci)), 1)
    too_few = {"reason": "too few pairs are listed to estimate a recall"}
    if (checked := round(count * share * (2 - share))) < FEWEST_CHECKED_PAIRS:
        return None, too_few
    top = screen.screen("check", checked, rows=rows).top
    if len(top) < FEWEST_CHECKED_PAIRS:
        return None, too_few
    probe = screen.as_patterns(top)
    report: dict[str, Any] = {
        "target": settings.recall,
        "checked_pairs": len(probe),
        "checked_loci": len(rows),
    }

    def recall_of(pairs: Pairs) -> float:
        """Pairs that better ones pushed off the list are no misses."""
        wanted = exact_probe.take(exact_probe.value >= screen.search.long_range.cutoff(pairs, count))
        return float(np.isin(wanted.keys(), pairs.keys()).mean()) if len(wanted) else 1.0

    exact_probe = screen.runner.once(
        f"{screen.name} check values",
        lambda: replace(probe, value=screen.measure.exact(top.first, top.second)),
        after=[f"{screen.name} check result"],
    )
    if settings.search == "approximate":
        hashed, pairs = HashedSearch(screen, screen.name, histories, probe), Pairs.unfilled(0)
        if not (plan := hashed.plan(settings.recall)):
            return None, {
                "reason": "the top pairs are too weak, or the loci too few, for hashing to save time"
            }
        for attempt in range(1, ATTEMPTS + 1):
            pairs = best_of(screen, [pairs, hashed.candidates(plan, attempt)])
            if recall_of(pairs) >= settings.recall:
                break
        else:
            return None, {"reason": f"hashing reached a recall of only {recall_of(pairs):.2f}"}
        report |= {"method": "an approximate search", "hashes": plan.hashes, "rounds": attempt * plan.rounds}
    elif settings.subsample_loci:
        pairs = _from_some_loci(screen, settings.subsample_loci)
        report["method"] = f"a subsample of {min(settings.subsample_loci, loci):,} loci"
    else:
        size = min(settings.subsample_samples or 0, screen.samples)
        pairs = _from_some_samples(screen, information, size)
        report["method"] = f"a subsample of {size:,} samples"
    pairs = _with_triangles(screen, pairs)
    return best_of(screen, [pairs, exact_probe]), report | {"recall": recall_of(pairs)}


def _from_some_samples(screen: PartialScreen, information: MutualInformation, size: int) -> Pairs:
    """A subsample has no tree of its own, so MI stands in for the tree score."""
    samples = np.sort(np.random.default_rng([screen.seed, 2]).choice(screen.samples, size, replace=False))
    measure = screen.measure if isinstance(screen.measure, Correlation) else information
    pairs = screen.screen_by("subsample", replace(measure, samples=samples), SURPLUS * screen.search.count)
    return _verify(screen, "subsample", pairs)


def _from_some_loci(screen: PartialScreen, size: int) -> Pairs:
    """The loci of the subsample's top pairs are then screened against all loci."""
    among = screen.random_loci(max(size, 2), 3)
    count = int(np.ceil(screen.search.count * len(among) / screen.loci))
    top = screen.screen("subsample", count, among=among).top
    rows = np.union1d(top.first, top.second) if len(top) else among
    return _verify(screen, "partners", screen.screen("partners", screen.search.count, rows=rows).pairs)


def _with_triangles(screen: PartialScreen, pairs: Pairs) -> Pairs:
    """Screen the loci of pairs that share an end. That finds their linked pairs, and ARACNE's third sides."""
    ends, patterns = np.stack([pairs.first, pairs.second]), screen.cohort.patterns
    shared = (np.bincount(ends.ravel(), minlength=len(patterns))[ends] > 1).any(0)
    among = np.flatnonzero(np.isin(patterns.pattern_of, ends[:, shared]))
    if not len(among):
        return pairs
    cutoff = screen.search.long_range.cutoff(pairs, screen.search.count)
    found = screen.screen("triangles", screen.search.count, among=among, above=0.99 * cutoff).pairs
    return best_of(screen, [pairs, _verify(screen, "triangles", found)])


def _verify(screen: PartialScreen, step: str, pairs: Pairs) -> Pairs:
    parts = spans(len(pairs), VERIFIED_PAIRS)
    found = screen.runner.map(
        f"{screen.name} {step} values", len(parts), lambda task: verified(screen, pairs.take(parts[task]))
    )
    return best_of(screen, found)
