"""The genotype store: every variable locus of an input, unfiltered, readable by ranges of loci."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import Planes
from ccdca_hpc.store import hdf5

KIND = "genotypes"


def write_store(path: Path, chunks: Iterable[Genotypes], source: str, fingerprint: str) -> None:
    """Chunks follow each other along the genome. Each may have labels of its own; the last names all replicons."""
    labels: dict[str, int] = {}
    columns = loci = planes = alleles = 0
    with hdf5.create(path, KIND) as file:
        for chunk in chunks:
            columns += len(chunk)
            chunk = chunk.variable()
            renumber = np.array([labels.setdefault(text, len(labels)) for text in chunk.labels], np.int32)
            arrays: dict[str, NDArray] = {
                "loci/replicon": chunk.loci.replicon,
                "loci/position": chunk.loci.position,
                "loci/alleles": chunk.planes.alleles,
                "loci/has_missing": chunk.planes.has_missing,
                "loci/first_plane": planes + chunk.planes.offsets[:-1],
                "loci/first_allele": alleles + chunk.planes.allele_offsets[:-1],
                "alleles/label": renumber[chunk.label],
                "alleles/dosage": chunk.dosage,
                "planes": chunk.planes.bits,
            }
            for name, values in arrays.items():
                hdf5.append_rows(file, name, values)
            loci += len(chunk)
            planes += len(chunk.planes.bits)
            alleles += len(chunk.label)
        if loci == 0:
            raise InputError(f"{source}: none of its {columns:,} columns varies; give samples that differ")
        hdf5.write_array(file, "samples", chunk.samples)
        hdf5.write_array(file, "labels", np.array(list(labels), str))
        about = {
            "source": source,
            "fingerprint": fingerprint,
            "columns": columns,
            "has_positions": chunk.loci.has_positions,
            "replicons": [asdict(replicon) for replicon in chunk.loci.replicons],
        }
        hdf5.write_json(file, "about", about)


@dataclass(frozen=True)
class Store:
    path: Path
    source: str
    fingerprint: str
    columns: int
    """Columns or records of the source, constant ones included."""
    loci: int
    has_positions: bool
    replicons: tuple[Replicon, ...]
    samples: NDArray[np.str_]
    labels: NDArray[np.str_]

    @classmethod
    def open(cls, path: Path) -> Self:
        with hdf5.open_to_read(path, KIND) as file:
            about = hdf5.read_json(file, "about")
            return cls(
                path,
                about["source"],
                about["fingerprint"],
                about["columns"],
                len(file["loci/position"]),
                about["has_positions"],
                tuple(Replicon(**replicon) for replicon in about["replicons"]),
                hdf5.read_array(file, "samples"),
                hdf5.read_array(file, "labels"),
            )

    def read(self, span: slice) -> Genotypes:
        """A range of loci that is not empty."""
        with hdf5.open_to_read(self.path, KIND) as file:
            table = {name: column[span] for name, column in file["loci"].items()}
            planes = Planes(len(self.samples), np.empty(0, np.uint64), table["alleles"], table["has_missing"])
            rows = slice(*table["first_plane"][0] + planes.offsets[[0, -1]])
            alleles = slice(*table["first_allele"][0] + planes.allele_offsets[[0, -1]])
            return Genotypes(
                self.samples,
                Loci(self.replicons, table["replicon"], table["position"], self.has_positions),
                replace(planes, bits=file["planes"][rows]),
                self.labels,
                file["alleles/label"][alleles],
                file["alleles/dosage"][alleles],
            )
