"""A damaged file is read or refused in one line; it never crashes a parser. FUZZ_ROUNDS sets the effort."""

import gzip
import os
import random
import warnings

import numpy as np
import pytest

from ccdca_hpc import Input, InputError
from ccdca_hpc.formats.family import read_family
from ccdca_hpc.formats.genomes.detect import read_file
from ccdca_hpc.formats.genomes.refine import refine
from ccdca_hpc.formats.sample_table import read_sample_table
from ccdca_hpc.model.reading import Reading
from tests.formats.files import as_bcf, fasta, phylip, random_letters, vcf, write_plink

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 150))
TOKENS = [
    *(bytes([byte]) for byte in b'\t\n\r ,;"#>./|:-019ANaz*<=\0\xff'),
    b"9" * 25,
    b"1e999",
    "²é".encode(),
    b"",
]

LETTERS = random_letters(0, 4, 6)
VCF = vcf(["c 1 A G,T 0/1 2|2 . 1", "c 1 AT A FORMAT=GT:DP 0:1 1/1:2 ./. 0", "c 9 A C FORMAT=AB A C C -"])
TABLE = 'Title\nid,weight,site\na,1,"x, y"\nb,0.5,\nc,2,z\nd,1e-1,z\n'
GENOMES = {
    "fasta": ("source", fasta(LETTERS, line=4)),
    "phylip": ("source", phylip(LETTERS)),
    "interleaved": ("source", phylip(LETTERS, line=3)),
    "vcf": ("source", VCF),
    "rtab": ("source", "Gene\ta\tb\tc\ng1\t0\t1\t1\ng2\t1\tNA\t0\n"),
    "genes": ("genes", "Gene,a,b,c\ng1,0,1,1\ng2,1,2,0\n"),
    "list": ("positions", "1\n2\n3\n4\n5\n6\n"),
    "table": ("positions", "chr,pos\nc,1\nc,2\nc,3\nd,1\nd,5\nd,6\n"),
    "sites": ("positions", vcf([f"c {n} A G" for n in range(1, 7)])),
    "bed": ("mask", "c\t0\t2\nc\t4\t5\n"),
    "gff": ("mask", "##gff-version 3\nc\t.\tCDS\t1\t2\t.\t+\t0\tID=a\n"),
    "samples": ("keep_samples", "a\nb\nc\n"),
    "weights": ("weights", TABLE),
}
FAMILIES = {
    "a3m": ">a/3-7\nMKqq-LE\n>b\nMRVLE\n",
    "stockholm": "# STOCKHOLM 1.0\na MK.L\nb MRvL\n#=GC RF xx.x\n//\n",
    "lines": "MKL\nMRL\n",
    "phylip": "2 3\na MKL\nb MRL\n",
    "states": "x,y,z\n1,2,3\n3,2,1\n1,1,2\n",
    "raster": "0101\n1100\n",
}


def mutations(clean, in_place):
    rng = random.Random(clean)
    for _ in range(ROUNDS):
        text = bytearray(clean)
        for _ in range(rng.randint(1, 4)):
            start, other = (len(text) - int(len(text) * rng.random() ** 2) for _ in range(2))
            if in_place:  # where lengths are stored, any shift is caught at once
                text[start - 1] = rng.randrange(256)
                continue
            piece = rng.choice(TOKENS) if rng.random() < 0.8 else text[other : other + rng.randint(1, 30)]
            text[start : start + rng.choice([0, 0, 1, 1, 2, 8, 999])] = piece
        yield bytes(text)


def survives(path, clean, read, in_place=False):
    refused = 0
    for text in mutations(clean, in_place):
        path.write_bytes(text)
        try:
            with warnings.catch_warnings(action="error"):
                read(path)
        except InputError as error:
            assert "\n" not in str(error) and "; " in str(error), text
            refused += 1
        except Exception as error:
            error.add_note(repr(text))
            raise
    assert refused


def read_all(given):
    reading = Reading(str(given.source), ploidy=given.ploidy or 1)
    for chunk in refine(read_file(given, reading, given.source.parent), given, reading):
        assert chunk.planes.states().shape == (len(chunk), len(chunk.samples))
        assert np.all(chunk.loci.position > 0)


@pytest.mark.parametrize("name", GENOMES)
def test_genomes(folder, name):
    field, clean = GENOMES[name]
    options = {"source": folder.write(fasta(LETTERS, "abcd"), "clean"), "ploidy": 2 if name == "vcf" else 1}
    options |= {"positions": np.arange(1, 7)} if field == "mask" else {}
    survives(folder.path / "input", clean.encode(), lambda path: read_all(Input(**options | {field: path})))


def test_bcf(folder):
    text = vcf(["c 1 A G,T FORMAT=GT:DP 0/1:2 2|2:3 .:4 1:300", "c 9 AT A 0/0/0 1/1 ./. 0"])
    clean = gzip.decompress(as_bcf(folder.write(text, "calls.vcf")).read_bytes())
    survives(folder.path / "input", clean, lambda path: read_all(Input(path, ploidy=2)), in_place=True)


@pytest.mark.parametrize("suffix", [".bed", ".bim", ".fam"])
def test_plink(folder, suffix):
    bed = write_plink(folder.path / "set", np.arange(15).reshape(5, 3) % 4 - 1, [1, 2, 2])
    path = bed.with_suffix(suffix)
    survives(path, path.read_bytes(), lambda _: read_all(Input(bed, ploidy=2)))


@pytest.mark.parametrize("name", FAMILIES)
def test_families(folder, name):
    focus = "a" if name in ("a3m", "stockholm") else None
    survives(folder.path / "input", FAMILIES[name].encode(), lambda path: read_family(path, focus=focus))


def test_sample_tables(folder):
    survives(
        folder.path / "input", TABLE.encode(), lambda path: read_sample_table(path, "abcd").numbers("weight")
    )
