"""The first stages of a genome run: import, filter, and relate the samples."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model import filters
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.population import Population, distinct_samples
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.patterns import Patterns
from ccdca_hpc.pipeline import relating
from ccdca_hpc.pipeline.arranging import arrange_samples, catalogue_loci
from ccdca_hpc.pipeline.describing import by_reason, describe_positions, input_warnings
from ccdca_hpc.pipeline.importing import convert, given_store
from ccdca_hpc.runtime.ledger import TaskResults
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.settings.analysis import CCPLM, IDENTITY, ScreenSettings
from ccdca_hpc.settings.input import Input
from ccdca_hpc.store.genotypes import Store

CHUNK_LOCI = 8192
CHUNK_CALLS = 1 << 27
FEWEST_SAMPLES = 3


@dataclass(frozen=True)
class Cohort:
    """The loci that pass the filters, with samples in the order of their tree."""

    genotypes: Genotypes
    population: Population
    patterns: Patterns
    dropped: dict[str, int]
    """Columns of the input, by the reason for which they were dropped."""
    notes: list[str]
    """What was understood of the input."""
    warnings: list[str]


@dataclass(frozen=True)
class Filtered:
    genotypes: Genotypes
    common: NDArray[np.bool_]
    dropped: dict[str, int]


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
    """Later stages can name "arrange" in their `after`."""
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

    def filter_chunk(task: int) -> Filtered:
        genotypes = store.read(chunks[task])
        if published:
            failures = filters.ccplm_failures(genotypes.planes, settings.least_frequency(1))
        else:
            failures = filters.default_failures(genotypes, store.ploidy, settings)
        kept, dropped = filters.survivors(failures)
        genotypes = genotypes.take(kept).take_samples(by_name)
        # Every chunk would otherwise carry all the names.
        unnamed = replace(genotypes, samples=genotypes.samples[:0])
        return Filtered(unnamed, filters.is_common(genotypes, store.ploidy) | published, dropped)

    rules = settings.preset, settings.min_frequency, settings.min_count, settings.max_missing
    filtered = runner.map("filter", len(chunks), filter_chunk, settings=rules)

    def tally() -> tuple[dict[str, int], int]:
        dropped, common = Counter(store.left_out), 0
        for part in filtered:
            dropped.update(part.dropped)
            common += int(part.common.sum())
        if store.columns - dropped.total() < 2:
            raise InputError(
                f"{store.source}: fewer than two loci pass the filters ({by_reason(dropped)}); "
                f"lower {'--min-frequency' if store.ploidy == 1 else '--min-count'} or raise --max-missing"
            )
        return dict(+dropped), common

    dropped, common = runner.once("tally", tally)

    def chunk(number: int) -> Genotypes:
        return filtered[number].genotypes

    cataloguing = runner.start(lambda: catalogue_loci(runner, len(chunks), chunk))
    population = _relate(runner, store, settings, filtered, store.columns - sum(dropped.values()), common)
    catalogue = cataloguing.result()
    genotypes = arrange_samples(runner, catalogue, chunk, store.samples[by_name], population.order)
    patterns = catalogue.patterns
    merged = f" ({samples - len(population.order):,} duplicates merged)" if published else ""
    runner.say(f"Samples: {len(population.order):,}{merged}, which weigh as {population.weights.sum():,.1f}.")
    runner.say(
        f"Loci: {len(genotypes):,} of {store.columns:,} kept, in {len(patterns):,} distinct patterns."
        + (f" Dropped: {by_reason(dropped)}." if dropped else "")
    )
    return Cohort(genotypes, population, patterns, dropped, store.notes, input_warnings(store))


def _relate(
    runner: Runner,
    store: Store,
    settings: ScreenSettings,
    filtered: TaskResults[Filtered],
    loci: int,
    common: int,
) -> Population:
    """Samples are compared at the common loci, or at all if none is common."""
    samples, by_name = len(store.samples), np.argsort(store.samples)
    identity, published = (
        IDENTITY if settings.identity is None else settings.identity,
        settings.preset == CCPLM,
    )
    dense = published or relating.has_dense_matches(samples)
    step = 1 if dense else -(-(common or loci) // relating.MARKERS)
    compared = len(range(0, common or loci, step))

    def usable(chunk: int) -> Planes:
        part = filtered[chunk]
        planes = part.genotypes.planes
        return planes.take(np.flatnonzero(part.common)) if common and not part.common.all() else planes

    def markers() -> Iterator[Planes]:
        seen = 0
        for planes in map(usable, range(len(filtered))):
            yield planes.take(np.arange(-seen % step, len(planes), step))
            seen += len(planes)

    if dense:
        assemble = relating.compare_samples(
            runner, "compare samples", samples, len(filtered), usable, ["tally"]
        )
    else:
        of_many = relating.relate_many(runner, lambda: Planes.concatenate(list(markers())), identity)

    def relate() -> Population:
        if published:
            matrix = assemble()
            population = Population.from_matches(matrix, distinct_samples(matrix, by_name), identity=1)
            return replace(population, weights=np.ones(len(population.order)))
        population = Population.from_matches(assemble(), np.arange(samples), identity) if dense else of_many()
        if compared < loci or not dense:
            population = population.extended(loci / compared)
        if store.weights is not None:
            return replace(population, weights=store.weights[by_name][population.order])
        if store.ploidy == 2 and settings.identity is None:
            return replace(population, weights=np.ones(samples))
        return population

    return runner.once("tree", relate, settings=settings.identity)
