"""The genotype store: every variable locus of an input, unfiltered, readable by ranges of loci."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.limits import check_limit
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.model.reading import CONSTANT, Reading
from ccdca_hpc.store import chunks as chunked
from ccdca_hpc.store import hdf5

KIND = "genotypes"
LOCI_AT_ONCE = 1 << 17
CHUNK_CALLS = 1 << 26
ABOUT = ("source", "format", "ploidy", "has_positions", "left_out", "notes", "warnings")
"""What a store keeps of its reading, beside replicons and weights."""


def write_store(path: Path, chunks: Iterable[Genotypes], reading: Reading, fingerprint: str) -> None:
    """Chunks follow each other along the genome, each with labels of its own. `reading` is used after the last."""
    with hdf5.create(path, KIND) as file:
        writer = _Writer(file)
        for chunk in chunks:
            variable = chunk if np.all(chunk.planes.alleles > 1) else chunk.variable()
            reading.leave_out(len(chunk) - len(variable), CONSTANT)
            writer.add(variable)
            check_limit("loci", writer.loci, reading.source)
        if not writer.loci:
            reasons = "; ".join(f"{reason}, {count:,}" for reason, count in reading.left_out.items())
            raise InputError(
                f"{reading.source}: no variable locus is left ({reasons or 'it has no records'}); "
                "give an alignment or calls of several samples that differ"
            )
        writer.flush(last=True)
        hdf5.write_array(file, "samples", chunk.samples)
        hdf5.write_array(file, "labels", np.array(list(writer.labels), str))
        if reading.weights is not None:
            hdf5.write_array(file, "weights", reading.weights)
        about = {name: getattr(reading, name) for name in ABOUT} | {
            "fingerprint": fingerprint,
            "missing_calls": writer.missing_calls,
            "replicons": [vars(replicon) for replicon in reading.replicons],
        }
        hdf5.write_json(file, "about", about)


class _Writer:
    """Gathers small chunks, since HDF5 compresses a partly filled chunk anew at every append."""

    def __init__(self, file: h5py.File) -> None:
        self.labels: dict[str, int] = {}
        self.loci = self.missing_calls = 0
        self._file = file
        self._planes = self._alleles = self._flushed = 0
        self._columns: dict[str, list[NDArray]] = defaultdict(list)
        self._bits: list[NDArray] = []

    def add(self, chunk: Genotypes) -> None:
        planes = chunk.planes
        used = np.flatnonzero(np.bincount(chunk.label))
        renumber = np.zeros(len(chunk.labels), np.int32)
        renumber[used] = [
            self.labels.setdefault(text, len(self.labels)) for text in chunk.labels[used].tolist()
        ]
        columns: dict[str, NDArray] = {
            "loci/replicon": chunk.loci.replicon,
            "loci/position": chunk.loci.position,
            "loci/alleles": planes.alleles,
            "loci/has_missing": planes.has_missing,
            "loci/first_plane": self._planes + planes.offsets[:-1],
            "loci/first_allele": self._alleles + planes.allele_offsets[:-1],
            "alleles/label": renumber[chunk.label],
            "alleles/dosage": chunk.dosage,
        }
        for name, values in columns.items():
            self._columns[name].append(values)
        self._bits.append(planes.bits)
        self.loci += len(chunk)
        self._planes += len(planes.bits)
        self._alleles += len(chunk.label)
        self.missing_calls += int(
            np.bitwise_count(planes.bits[planes.offsets[1:][planes.has_missing] - 1]).sum()
        )
        self.flush(last=False)

    def flush(self, *, last: bool) -> None:
        if "planes" not in self._file:
            hdf5.write_array(self._file, "planes", self._bits[0][:0], growing=True)
        self._bits = [chunked.append_chunks(self._file["planes"], np.concatenate(self._bits), last=last)]
        if last or self.loci - self._flushed >= LOCI_AT_ONCE:
            for name, parts in self._columns.items():
                hdf5.append_rows(self._file, name, np.concatenate(parts))
            self._columns.clear()
            self._flushed = self.loci


@dataclass(frozen=True)
class Store:
    path: Path
    fingerprint: str
    source: str
    format: str
    ploidy: int
    loci: int
    missing_calls: int
    has_positions: bool
    replicons: tuple[Replicon, ...]
    samples: NDArray[np.str_]
    labels: NDArray[np.str_]
    weights: NDArray[np.float64] | None
    """The user's own, by sample."""
    left_out: dict[str, int]
    """Columns or records of the source that are not among the loci, by reason."""
    notes: list[str]
    warnings: list[str]

    @property
    def columns(self) -> int:
        """Columns or records of the source."""
        return self.loci + sum(self.left_out.values())

    @classmethod
    def open(cls, path: Path) -> Self:
        with hdf5.open_to_read(path, KIND) as file:
            about = hdf5.read_json(file, "about")
            return cls(
                path=path,
                loci=len(file["loci/position"]),
                replicons=tuple(Replicon(**replicon) for replicon in about["replicons"]),
                samples=hdf5.read_array(file, "samples"),
                labels=hdf5.read_array(file, "labels"),
                weights=hdf5.read_array(file, "weights") if "weights" in file else None,
                **{name: about[name] for name in (*ABOUT, "fingerprint", "missing_calls")},
            )

    def read(self, span: slice) -> Genotypes:
        """A range of loci that is not empty."""
        with hdf5.open_to_read(self.path, KIND) as file:
            table = {name: column[span] for name, column in file["loci"].items()}
            planes = Planes(len(self.samples), np.empty(0, np.uint64), table["alleles"], table["has_missing"])
            rows = (table["first_plane"][0] + planes.offsets[[0, -1]]).tolist()
            alleles = slice(*table["first_allele"][0] + planes.allele_offsets[[0, -1]])
            return Genotypes(
                self.samples,
                Loci(self.replicons, table["replicon"], table["position"], self.has_positions),
                replace(planes, bits=chunked.read_rows(file["planes"], *rows)),
                self.labels,
                file["alleles/label"][alleles],
                file["alleles/dosage"][alleles],
            )

    def chunks(self) -> Iterator[Genotypes]:
        """All loci, in bounded memory."""
        return map(self.read, spans(self.loci, max(1, min(LOCI_AT_ONCE, CHUNK_CALLS // len(self.samples)))))

    def reading(self) -> Reading:
        """The start from which a second store is made of this one."""
        return Reading(
            str(self.path),
            "store",
            self.ploidy,
            self.has_positions,
            list(self.replicons),
            circular={replicon.name: replicon.circular for replicon in self.replicons if replicon.length},
            weights=self.weights,
            left_out=dict(self.left_out),
            notes=list(self.notes),
            warnings=list(self.warnings),
        )
