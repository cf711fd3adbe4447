"""What tests of several folders share. MPI runs only in subprocesses."""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from ccdca_hpc.model.genotypes import Genotypes
from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import MISSING, encode
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": str(ROOT),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def launcher(ranks):
    if ranks is None:
        return []
    return [shutil.which("mpiexec", path=ENVIRONMENT["PATH"]) or pytest.skip("no MPI"), "-n", str(ranks)]


def command_line(*arguments, ranks=None):
    return [*launcher(ranks), sys.executable, "-m", "ccdca_hpc", *map(str, arguments)]


def execute(line, code=0, env=None, **more):
    done = subprocess.run(
        line, env=ENVIRONMENT | (env or {}), capture_output=True, text=True, timeout=300, **more
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def ccdca(*arguments, ranks=None, **more):
    """Run the command, and check its exit code."""
    return execute(command_line(*arguments, ranks=ranks), **more)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def write_fasta(path, letters, names=None):
    names = names or [f"isolate_{n}" for n in range(len(letters))]
    path.write_bytes(
        b"".join(
            b">%s\n%s\n" % (name.encode(), row.tobytes()) for name, row in zip(names, letters, strict=True)
        )
    )
    return path


def write_population(folder, samples, loci, seed=1):
    """Returns the arguments that read it."""
    population = simulate_population(samples, loci, 10, seed)
    np.savetxt(folder / "snps.pos", population.positions, "%d")
    fasta = write_fasta(folder / "snps.fasta", population.letters)
    return [fasta, "--positions", folder / "snps.pos", "--genome-length", GENOME_LENGTH]


def read_table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def tables_of(folder):
    tables = {path.name: path.read_bytes() for path in folder.glob("*.tsv")}
    assert tables
    return tables


def random_genotypes(rng, samples, loci, length=10_000):
    """Clonal and unstructured loci, with two to four alleles, missing calls and equal columns.

    Returns them with their dense [locus, sample] states.
    """
    founders = rng.integers(2, size=(loci, 6))
    calls = founders[:, np.sort(rng.integers(6, size=samples))]
    noise = rng.choice([0.02, 0.9], loci)[:, None] > rng.random((loci, samples))
    calls[noise] = (rng.random((loci, samples)) * rng.choice([2, 2, 2, 3, 4], (loci, 1))).astype(int)[noise]
    calls[rng.choice([0, 0.1], (loci, 1)) > rng.random((loci, samples))] = MISSING
    calls[:, :2] = 0, 1
    copies = rng.integers(loci, size=(2, loci // 5))
    calls[copies[0]] = calls[copies[1]]
    return genotypes_of(calls, np.sort(rng.choice(length, loci, replace=False)) + 1, length)


def genotypes_of(calls, positions, length):
    loci, samples = calls.shape
    bits = np.zeros((loci, 4, -(-samples // 64) * 64), bool)
    bits[:, :, :samples] = calls[:, None] == np.arange(4)[:, None]
    planes, label = encode(np.packbits(bits, axis=2, bitorder="little").view(np.uint64), samples)
    dosage = np.ones(len(label), np.uint8)
    dosage[planes.allele_offsets[:-1]] = 0
    places = Loci((Replicon("c", length, True),), np.zeros(loci, np.int32), positions)
    names = np.array([f"s{n}" for n in range(samples)])
    return Genotypes(
        names, places, planes, np.array(list("ACGT")), label.astype(np.int32), dosage
    ), planes.states()
