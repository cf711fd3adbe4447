"""Times `ccdca import` beside snp-sites and bcftools, on simulated files.

    python scripts/benchmark_import.py FOLDER

FOLDER needs 4 GB. Times are CPU seconds of whole commands, with the files in the page cache.
"""

import argparse
import multiprocessing
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BASES = np.frombuffer(b"ACGT", np.uint8)
LINEAGES = 30


def derived_alleles(samples: int, loci: int, rng: np.random.Generator) -> Iterator[NDArray[np.bool_]]:
    """Each sample is one of a few lineages, with 0.5% of its loci changed."""
    lineages = rng.random((LINEAGES, loci)) < rng.beta(0.5, 2, loci)
    for _ in range(samples):
        derived = lineages[rng.integers(LINEAGES)].copy()
        derived[rng.integers(loci, size=loci // 200)] ^= True
        yield derived


def write_fasta(path: Path, samples: int, length: int, snps: int, line: int) -> None:
    """Each sample lacks 5% of the columns, in 50 runs."""
    rng = np.random.default_rng(1)
    codes, sites = rng.integers(4, size=length), np.sort(rng.choice(length, snps, replace=False))
    reference, alternative = BASES[codes], BASES[(codes[sites] + 1) % 4]
    with path.open("wb") as file:
        for number, derived in enumerate(derived_alleles(samples, snps, rng)):
            letters = reference.copy()
            letters[sites[derived]] = alternative[derived]
            for start in rng.integers(length, size=50):
                letters[start : start + length // 1000] = ord("N")
            lines = np.pad(letters.reshape(-1, line), ((0, 0), (0, 1)), constant_values=ord("\n"))
            file.writelines([b">sample_%d\n" % number, lines.data])


def write_vcf(path: Path, samples: int, loci: int, keys: str, calls: tuple[str, ...]) -> None:
    """`calls` spell 0, 1 and perhaps 2 copies of ALT."""
    rng = np.random.default_rng(2)
    copies = sum(np.array(list(derived_alleles(samples, loci, rng)), np.uint8) for _ in calls[1:])
    spelled = np.array([f"\t{call}" for call in calls], "S")
    header = [
        "##fileformat=VCFv4.2",
        f"##contig=<ID=1,length={20 * loci}>",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Depths">',
        '##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Quality">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT" + "".join(f"\ts{n}" for n in range(samples)),
    ]
    with path.open("wb") as file:
        file.write("\n".join([*header, ""]).encode())
        for locus, row in enumerate(np.transpose(copies)):
            fixed = f"1\t{20 * locus + 1}\t.\tA\tG\t.\tPASS\t.\t{keys}"
            file.writelines([fixed.encode(), spelled[row].tobytes(), b"\n"])


def measure(*command: str | Path) -> tuple[float, float]:
    """CPU seconds and peak MB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(job: str, path: Path, options: list[str], peer: list[str | Path]) -> None:
    store = path.with_suffix(".h5")
    seconds, memory = measure(sys.executable, "-m", "ccdca_hpc", "import", path, *options, "-o", store)
    line = f"{job:<44} {seconds:6.2f} s {memory:5.0f} MB"
    if shutil.which(peer[0]):
        peer_seconds, _ = measure(*peer, path)
        line += f"   {peer[0]} {peer_seconds:.2f} s, {peer_seconds / seconds:.1f} times ours"
    print(line, flush=True)
    store.unlink()
    path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["genome", "snps", "vcf"])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    fasta, vcf = arguments.folder / "benchmark.fasta", arguments.folder / "benchmark.vcf"
    snp_sites: list[str | Path] = ["snp-sites", "-o", os.devnull]
    bcftools: list[str | Path] = ["bcftools", "view", "-Ou"]
    # Another process writes the files, as a child's peak memory starts from its parent's.
    write = multiprocessing.Pool(1).apply
    if arguments.only in (None, "genome"):
        write(write_fasta, (fasta, 1000, 2_200_020, 90_000, 60))
        compare("Whole-genome FASTA, 1,000 × 2.2 Mb, wrapped", fasta, [], snp_sites)
    if arguments.only in (None, "snps"):
        write(write_fasta, (fasta, 3000, 100_000, 100_000, 100_000))
        compare("SNP FASTA, 3,000 × 100,000", fasta, [], snp_sites)
    if arguments.only in (None, "vcf"):
        write(write_vcf, (vcf, 1000, 100_000, "GT", ("0", "1")))
        compare("Haploid VCF, 1,000 × 100,000", vcf, [], bcftools)
        write(write_vcf, (vcf, 500, 50_000, "GT:AD:GQ", ("0/0:30,00:99", "0/1:14,16:99", "1/1:00,30:99")))
        compare("Diploid VCF with depths, 500 × 50,000", vcf, ["--ploidy", "2"], bcftools)
        write(write_vcf, (vcf, 20, 1_000_000, "GT", ("0|0", "0|1", "1|1")))
        compare("Diploid VCF, 20 × 1,000,000", vcf, ["--ploidy", "2"], bcftools)


if __name__ == "__main__":
    main()
