from types import SimpleNamespace

import numpy as np
import pytest

import ccdca_hpc

HOSTILE = '=1+1</script><img src=x onerror="window.hit=1">&amp;{{7*7}}'
LENGTH, SAMPLES, LOCI = 60_000, 120, 300


def gff(name, genes):
    """Genes of 900 bases every 1,000. The last spans the origin."""
    lines = [f"##sequence-region {name} 1 {LENGTH}\n"]
    for number, start in enumerate(range(551, LENGTH, 1000)):
        gene = genes.get(number, f"g{number}").replace("=", "%3D").replace(";", "%3B")
        attributes = f"ID=T{number};locus_tag=T{number};gene={gene};product=protein of {gene}"
        lines.append(f"{name}\t.\tCDS\t{start}\t{start + 899}\t.\t{'+-'[number % 2]}\t0\t{attributes}\n")
    return "".join(lines)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A run with every side file, and two planted pairs: one in gene 10 and between genes, one across the origin."""
    folder, rng = tmp_path_factory.mktemp("study"), np.random.default_rng(3)
    positions = np.arange(LOCI) * 200 + 100
    reference = rng.choice(list("ACGT"), LENGTH)
    minor = rng.random((SAMPLES, LOCI)) < 0.3
    minor[:, 202] = minor[:, 53]
    minor[:, 0] = minor[:, 129] ^ (np.arange(SAMPLES) < 4)
    major = reference[positions - 1]
    letters = np.where(minor, np.array(["CGTA"["ACGT".index(base)] for base in major]), major)
    letters[5:8, 53] = "N"
    names = [HOSTILE, *(f"lane#{n}" for n in range(1, SAMPLES))]
    tips = [f"'{HOSTILE}'", *(f"lane_{n}" for n in range(1, SAMPLES))]
    files = {
        "genes.gff": gff("NC_1", {10: HOSTILE}),
        "other.gff": gff("NC_1", {10: "renamed"}),
        "reference.fa": ">FM1\n" + "".join(reference),
        "tree.nwk": "(" * (SAMPLES - 1) + tips[0] + "," + "),".join(tips[1:]) + ");",
        "samples.tsv": f"name\tplace{HOSTILE}\tmic\n"
        + "".join(f"{name}\t{('Boston', HOSTILE)[n % 2]}\t{n % 5}\n" for n, name in enumerate(names[:-1])),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    given = {"source": letters, "positions": positions, "genome_length": LENGTH, "sample_names": names}
    settings = ccdca_hpc.Settings(max_rows=2000)
    shown = ccdca_hpc.ReportSettings(folder / "reference.fa", folder / "tree.nwk", folder / "samples.tsv")

    def run(output, annotation="genes.gff", report=shown, threads=1):
        source = ccdca_hpc.Input(**given, annotation=annotation and folder / annotation)
        return ccdca_hpc.run(source, output, settings, ccdca_hpc.Execution(threads=threads), report)

    return SimpleNamespace(
        **given,
        folder=folder,
        output=folder / "out",
        results=run(folder / "out"),
        run=run,
        shown=shown,
        hostile=HOSTILE,
    )
