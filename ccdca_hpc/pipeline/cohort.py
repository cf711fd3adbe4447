"""The first stages of a genome run: import, filter, and relate the samples."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model import filters, matches
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.population import Population, distinct_samples
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.patterns import Patterns, column_hashes
from ccdca_hpc.pipeline.describing import by_reason, describe_positions, input_warnings
from ccdca_hpc.pipeline.importing import convert, given_store
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import CCPLM, ScreenSettings
from ccdca_hpc.settings.input import Input
from ccdca_hpc.store.genotypes import Store

CHUNK_LOCI = 16_384
CHUNK_CALLS = 1 << 27
FEWEST_SAMPLES = 3


@dataclass(frozen=True)
class Cohort:
    """The loci that pass the filters, with samples in the order of their tree."""

    genotypes: Genotypes
    population: Population
    hashes: NDArray[np.uint64]
    patterns: Patterns
    dropped: dict[str, int]
    """Columns of the input, by the reason for which they were dropped."""
    notes: list[str]
    """What was understood of the input."""
    warnings: list[str]


def open_store(runner: Runner, given: Input) -> Store:
    """The input if it is a store, or else one made from it among the checkpoints."""
    path, fingerprint = runner.folder.work / "genotypes.h5", runner.provenance["fingerprint"]

    def find_or_import() -> Store:
        if store := given_store(given):
            return store
        with suppress(InputError):  # a damaged copy is made again, like any checkpoint
            if (store := Store.open(path)).fingerprint == fingerprint:
                for span in store_chunks(store):
                    store.read(span)
                return store
        return convert(given, path, fingerprint)

    return runner.lead(find_or_import, "import")


def store_chunks(store: Store) -> list[slice]:
    return spans(store.loci, max(1, min(CHUNK_LOCI, CHUNK_CALLS // len(store.samples))))


def prepare_cohort(runner: Runner, store: Store, settings: ScreenSettings) -> Cohort:
    samples, published = len(store.samples), settings.preset == CCPLM
    if samples < FEWEST_SAMPLES:
        raise InputError(
            f"{store.source}: too few samples ({samples}); give {FEWEST_SAMPLES} or more, better hundreds"
        )
    if published and store.weights is not None:
        raise InputError(f"--preset {CCPLM} has its own rule in place of --weights; leave one of them out")
    runner.say(f"Positions: {describe_positions(store)}.")
    for note in store.notes:
        runner.say(f"Note: {note}.")
    # From here on, the order of samples in the input cannot matter.
    by_name, chunks = np.argsort(store.samples), store_chunks(store)

    def filter_chunk(task: int) -> tuple[Genotypes, dict[str, int]]:
        genotypes = store.read(chunks[task])
        if published:
            failures = filters.ccplm_failures(genotypes.planes, settings.min_frequency)
        else:
            failures = filters.default_failures(
                genotypes.planes, settings.min_frequency, settings.max_missing
            )
        kept, dropped = filters.survivors(failures)
        return genotypes.take(kept).take_samples(by_name), dropped

    rules = settings.preset, settings.min_frequency, settings.max_missing
    filtered = runner.map("filter", len(chunks), filter_chunk, settings=rules)

    def tally() -> dict[str, int]:
        dropped = Counter(store.left_out)
        for _, reasons in filtered:
            dropped.update(reasons)
        if store.columns - dropped.total() < 2:
            raise InputError(
                f"{store.source}: fewer than two loci pass the filters ({by_reason(dropped)}); "
                "lower --min-frequency or raise --max-missing"
            )
        return dict(+dropped)

    dropped = runner.once("tally", tally)
    blocks = matches.sample_blocks(samples)
    counts = runner.map(
        "compare samples",
        len(blocks),
        lambda task: matches.count_matches((part.planes for part, _ in filtered if len(part)), *blocks[task]),
    )

    def relate() -> Population:
        matrix = matches.assemble(samples, counts)
        if not published:
            population = Population.from_matches(matrix, np.arange(samples), settings.identity)
            if store.weights is None:
                return population
            return replace(population, weights=store.weights[by_name][population.order])
        population = Population.from_matches(matrix, distinct_samples(matrix, preference=by_name), identity=1)
        return replace(population, weights=np.ones(len(population.order)))

    population = runner.once("tree", relate, settings=settings.identity)

    def arrange(task: int) -> tuple[Genotypes, NDArray[np.uint64]]:
        genotypes = filtered[task][0].take_samples(population.order)
        return genotypes, column_hashes(genotypes)

    arranged = runner.map("arrange", len(chunks), arrange)

    def join() -> tuple[Genotypes, NDArray[np.uint64], Patterns]:
        parts, hashes = zip(*arranged, strict=True)
        genotypes, joined = Genotypes.concatenate(parts), np.concatenate(hashes)
        return genotypes, joined, Patterns.find(genotypes, joined, np.arange(len(genotypes)))

    genotypes, hashes, patterns = runner.once("patterns", join)
    merged = f" ({samples - len(population.order):,} duplicates merged)" if published else ""
    runner.say(f"Samples: {len(population.order):,}{merged}, which weigh as {population.weights.sum():,.1f}.")
    runner.say(
        f"Loci: {len(genotypes):,} of {store.columns:,} kept, in {len(patterns):,} distinct patterns."
        + (f" Dropped: {by_reason(dropped)}." if dropped else "")
    )
    return Cohort(genotypes, population, hashes, patterns, dropped, store.notes, input_warnings(store))
