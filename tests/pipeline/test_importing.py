import numpy as np
import pytest

from ccdca_hpc import Execution, Input, InputError, import_genotypes, screen_loci
from tests.formats.files import Folder, as_bcf, fasta, names_of, random_letters, vcf_of
from tests.helpers import ccdca

LETTERS = random_letters(0, 40, 25, "ACGTACGTACGTN")
PLACES = np.arange(1, 26) * 30_000
ONE_THREAD = Execution(threads=1)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_tables_are_identical_across_formats(folder):
    variants = folder.write(vcf_of(LETTERS, PLACES), "calls.vcf")
    alignment = Input(folder.write(fasta(LETTERS)), positions=PLACES, genome_length=1_000_000, chromosome="c")
    tables = set()
    for number, source in enumerate([alignment, variants, as_bcf(variants), folder.load(variants)]):
        screen_loci(source, folder.path / f"out{number}", execution=ONE_THREAD)
        tables.add((folder.path / f"out{number}/correlations.tsv").read_text())
    assert len(tables) == 1 and tables.pop().count("\n") > 20


def test_side_files_reach_a_run_on_a_store(folder):
    store = folder.load(vcf_of(LETTERS, PLACES))
    weights = {name: 1 / (number + 1) for number, name in enumerate(names_of(LETTERS))}
    given = Input(
        store.path,
        weights=folder.write("".join(f"{name},{weight}\n" for name, weight in weights.items()), "weights"),
        exclude_samples=folder.write("s_3\nnobody\n", "list"),
        mask=folder.write("c 0 60000\n", "mask"),
    )
    results = screen_loci(given, folder.path / "out", execution=ONE_THREAD)
    del weights["s#3"]
    assert dict(zip(results["samples"]["name"], results["samples"]["weight"], strict=True)) == weights
    assert results.summary["dropped"]["masked"] == 2 and results["loci"]["pos"].min() > 60_000
    assert any("nobody" in warning for warning in results.warnings)


@pytest.mark.parametrize("ranks", [None, 2])
def test_standard_input_runs_and_resumes(folder, ranks):
    def screen(text, code=0):
        return ccdca(
            "screen", "-", "-o", folder.path / "out", "--threads", 1, ranks=ranks, input=text, code=code
        )

    stamp = "##bcftools_viewCommand=view; Date=Mon Jan  4 10:00:00 2027\n"
    text, store = (
        vcf_of(LETTERS, PLACES).replace("#CHROM", stamp + "#CHROM"),
        folder.path / "out/ccdca-work/genotypes.h5",
    )
    screen(text)
    imported = store.stat().st_mtime_ns
    screen(text.replace("10:00:00", "11:30:00"))
    assert store.stat().st_mtime_ns == imported
    assert "other input" in screen(text.replace("s#1", "t#1"), code=2).stderr


def test_import_tells_what_it_understood(folder):
    rows = ["AAAAA", "ACAAN", "ACCAN", "AACAC"]
    done = ccdca("import", "-", "-o", folder.path / "a.h5", "--min-frequency", 0.3, input=fasta(rows))
    assert [" ".join(line.split()) for line in done.stdout.splitlines()] == [
        "input - (FASTA, haploid)",
        "samples 4",
        "loci 3 of 5 (constant, 2)",
        "positions unknown, so columns are numbered from 1",
        "alphabet A, C",
        "missing 16.7% of calls",
        "filters a run would keep 2 loci (more than 15% of calls missing, 1)",
    ]


def test_no_file_is_lost(folder):
    source, output = folder.write(fasta(LETTERS)), folder.path / "store.h5"
    assert import_genotypes(source, output).fingerprint == import_genotypes(source, output).fingerprint
    before = output.read_bytes()
    with pytest.raises(InputError, match="--overwrite"):
        import_genotypes(Input(source, positions=PLACES), output)
    with pytest.raises(InputError, match="cut short"):
        import_genotypes(folder.write(fasta(LETTERS)[:-9], "cut"), output, overwrite=True)
    with pytest.raises(InputError, match="is also an input"):
        import_genotypes(source, source, overwrite=True)
    assert output.read_bytes() == before
    assert sorted(path.name for path in folder.path.iterdir()) == ["cut", "input", "store.h5"]
