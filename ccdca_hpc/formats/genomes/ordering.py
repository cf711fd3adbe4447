"""Checks records, and makes one locus of those at one position."""

from collections.abc import Iterable, Iterator

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.formats.genomes.records import Records, place_of
from ccdca_hpc.model.limits import LIMITS, check_limit
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.model.reading import Reading


def one_per_position(batches: Iterable[Records], reading: Reading) -> Iterator[Records]:
    held: Records | None = None  # the last position so far, which the next batch may continue
    for batch in batches:
        if unplaced := np.count_nonzero(batch.position < 1):
            reading.leave_out(unplaced, "no position")
            batch = batch.take(batch.position >= 1)
        if not len(batch):
            continue
        _check_alleles(batch, reading)
        batch = batch.after(held) if held else batch
        starts = _starts_of_positions(batch, reading)
        held = batch.take(slice(starts[-1], None))
        if len(starts) > 1:
            yield _merged(batch.take(slice(starts[-1])), starts[:-1], reading)
    if held:
        yield _merged(held, np.zeros(1, np.int64), reading)


def _check_alleles(batch: Records, reading: Reading) -> None:
    listed = np.array([len(alleles) for alleles in batch.spellings])[batch.spelling]
    check_limit("states", listed.max(), place_of(batch, int(listed.argmax()), reading))
    # Adding 1 turns MISSING into 0.
    used = np.maximum(batch.first + np.uint8(1), batch.second + np.uint8(1))
    if (wrong := used > listed.astype(np.uint8)[:, None]).any():
        row = int(wrong.any(axis=1).argmax())
        raise InputError(
            f"{place_of(batch, row, reading)}: a call names allele {used[row].max() - 1}, "
            f"but ALT lists {listed[row] - 1}; correct the record"
        )


def _starts_of_positions(batch: Records, reading: Reading) -> np.ndarray:
    onward, ahead = np.diff(batch.replicon), np.diff(batch.position)
    if (wrong := (onward < 0) | ((onward == 0) & (ahead < 0))).any():
        raise InputError(
            f"{place_of(batch, int(wrong.argmax()) + 1, reading)}: the records are not sorted by sequence "
            "and position; sort them with `bcftools sort` or `plink --make-bed`"
        )
    starts = np.flatnonzero(np.r_[True, (onward != 0) | (ahead != 0)])
    if (runs := np.diff(starts, append=len(batch))).max() > LIMITS["states"]:
        raise InputError(
            f"{place_of(batch, starts[runs.argmax()], reading)}: this position is repeated over "
            f"{LIMITS['states']} times; give each variant its own position"
        )
    return starts


def _merged(batch: Records, starts: np.ndarray, reading: Reading) -> Records:
    if len(starts) == len(batch):
        return batch
    reading.leave_out(len(batch) - len(starts), "merged with a record at the same position")
    merged, ends = batch.take(starts), np.append(starts[1:], len(batch))
    for row in np.flatnonzero(ends - starts > 1):
        alleles, merged.first[row], merged.second[row] = _merge(batch.take(slice(starts[row], ends[row])))
        check_limit("states", len(alleles), place_of(merged, row, reading))
        merged.spelling[row] = len(merged.spellings)
        merged.spellings.append(alleles)
    return merged


def _merge(run: Records) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """Undoes the splitting of a site into a record for each ALT. Calls that contradict each other go missing."""
    spellings = [run.spellings[number] for number in run.spelling]
    reference = max((alleles[0] for alleles in spellings), key=len)
    copies: dict[str, np.ndarray] = {}
    for alleles, first, second in zip(spellings, run.first, run.second, strict=True):
        # Beside a deletion, a SNP's alleles take on the rest of the longer reference.
        rest = reference[len(alleles[0]) :] if reference.startswith(alleles[0]) else ""
        for number, allele in enumerate(alleles):
            spelled = allele if allele in run.unknown or allele.startswith("<") else allele + rest
            if spelled != reference:
                count = (first == number).view(np.uint8) + (second == number)
                copies[spelled] = np.maximum(copies.get(spelled, 0), count)
    first, second, total = np.zeros((3, run.first.shape[1]), np.int64)
    for number, count in enumerate(copies.values(), 1):
        first[(total == 0) & (count > 0)] = number
        second[(total < 2) & (total + count >= 2)] = number
        total += count
    uncalled = ((run.first == MISSING) | (run.second == MISSING)).any(axis=0)
    first[(total > 2) | (uncalled & (total < 2))] = MISSING
    return (reference, *copies), first, second
