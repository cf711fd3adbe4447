import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import ccdca_hpc
from ccdca_hpc import Execution, Input, InputError, ReportSettings, Settings, write_report
from ccdca_hpc.runtime import folder as folders
from tests.helpers import ccdca, read_table


def files_of(folder):
    paths = [*folder.glob("*.tsv"), *folder.glob("*.html"), *folder.glob("figures/*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def test_links_carry_genes_flanks_and_codons(study):
    best, second = read_table(study.output / "findings.tsv")[:2]
    best, second = sorted([best, second], key=lambda row: -int(row["pos1"]))
    assert (best["pos1"], best["gene1"], best["locus_tag1"]) == ("10700", f"'{study.hostile}", "T10")
    assert best["protein1"][1:-1] == "50"
    assert (best["pos2"], best["gene2"], best["flanks2"], best["codon2"]) == ("40500", "", "g39|g40", "")
    assert (second["gene1"], second["gene2"], second["product2"]) == ("g59", "g25", "protein of g25")
    links = ccdca_hpc.labelled_table(study.results, "links")
    assert list(links) == list(read_table(study.output / "links.tsv")[0])
    assert study.hostile in links["gene1"][:2]


def test_gene_pairs_keep_their_best_link_in_order(study):
    rows = read_table(study.output / "gene_pairs.tsv")
    assert list(rows[0].values())[:6] == ["g59", "59551", "450", "g25", "25551", "26450"]
    assert rows[0]["significant"] == "1"
    for row in rows:
        assert int(row["pos1"]) < int(row["pos2"])
        for end in "12":
            assert (int(row[f"pos{end}"]) - int(row[f"start{end}"])) % study.genome_length < 900


def test_figures_are_whole_and_keep_names_as_text(study):
    figures = sorted((study.output / "figures").glob("*.svg"))
    assert len(figures) >= 5
    for path in figures:
        root = ElementTree.parse(path).getroot()
        assert {element.tag.rpartition("}")[2] for element in root.iter()} <= {
            "svg",
            "rect",
            "path",
            "text",
            "title",
        }
        with Image.open(path.with_suffix(".png")) as image:
            assert image.size == (3 * int(root.get("width")), 3 * int(root.get("height")))
            assert len(image.getcolors()) > 1
    assert study.hostile in "".join(
        ElementTree.parse(study.output / "figures/genome.svg").getroot().itertext()
    )


def test_side_files_given_later_give_the_same_files_with_no_new_fit(study, tmp_path):
    bare = study.run(tmp_path / "out", None, None, threads=3)
    assert ccdca_hpc.labelled_table(bare, "gene_pairs")["gene1"][0].startswith("chromosome:")
    (tmp_path / "alone").mkdir()
    shutil.copy(tmp_path / "out/results.h5", tmp_path / "alone")
    write_report(tmp_path / "alone/results.h5", settings=study.shown)
    write_report(tmp_path / "alone", annotation=study.folder / "other.gff")
    assert b"renamed" in (tmp_path / "alone/findings.tsv").read_bytes()
    write_report(tmp_path / "alone", annotation=study.folder / "genes.gff")
    assert files_of(tmp_path / "alone") == files_of(study.output)

    (tmp_path / "out/figures/mine.pdf").write_text("mine")
    study.run(tmp_path / "out")
    assert files_of(tmp_path / "out") == files_of(study.output) | {"figures/mine.pdf": b"mine"}
    redone = [stage.name for stage in ccdca_hpc.status(tmp_path / "out").stages if stage.checkpoint_bytes]
    assert redone == ["annotate", "report", "report of correlations"]


def test_a_new_threshold_from_the_command_line(study, tmp_path):
    before = (study.output / "results.h5").read_bytes()
    ccdca("report", study.output, "--max-q", 1, "-o", tmp_path)
    assert {row["significant"] for row in read_table(tmp_path / "links.tsv")} == {"1"}
    assert {row["significant"] for row in read_table(study.output / "links.tsv")} == {"0", "1"}
    assert (study.output / "results.h5").read_bytes() == before
    assert ccdca_hpc.read_results(tmp_path).warnings == study.results.warnings


def test_other_files_and_running_jobs_are_left_alone(study, tmp_path, monkeypatch):
    (tmp_path / "links.tsv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        write_report(study.output, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

    monkeypatch.setattr(folders, "LOCK_SECONDS", 0)
    job, before = folders.Folder(study.output), files_of(study.output)
    job.lock(shared=True)
    with pytest.raises(InputError, match="another job is running"):
        write_report(study.output, settings=ReportSettings(max_q=1))
    job.unlock()
    assert files_of(study.output) == before


def test_another_genome_is_refused_before_the_long_stages(study, tmp_path, monkeypatch):
    monkeypatch.setattr("ccdca_hpc.pipeline.run.trace_ancestry", lambda *_: pytest.fail("went on"))
    (tmp_path / "longer.gff").write_text((study.folder / "genes.gff").read_text().replace("60000", "60010"))
    (tmp_path / "shifted.fa").write_text(
        (study.folder / "reference.fa").read_text()[:-1].replace("\n", "\nA")
    )
    for annotation, reference in (tmp_path / "longer.gff", None), (None, tmp_path / "shifted.fa"):
        with pytest.raises(InputError, match="against which the variants were called"):
            study.run(tmp_path / "out", annotation, ReportSettings(reference))
    with pytest.raises(InputError, match="--positions"):
        ccdca_hpc.run(Input(study.source, annotation=study.folder / "genes.gff"), tmp_path / "columns")


def test_screen_labels_its_table_but_has_no_report(study, tmp_path):
    given = Input(study.source, study.positions, study.genome_length, annotation=study.folder / "other.gff")
    ccdca_hpc.screen_loci(given, tmp_path, ccdca_hpc.ScreenSettings(top_pairs=2))
    assert {row["gene1"] for row in read_table(tmp_path / "correlations.tsv")} == {"renamed", "g59"}
    with pytest.raises(InputError, match="give those of `ccdca run`"):
        write_report(tmp_path)


def write_vcf(path, calls, contigs):
    """`calls` is [locus, sample] of genotypes. Loci are dealt evenly to the contigs."""
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID=c{n},length=9000>" for n in range(contigs))]
    lines.append(
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t" + "\t".join(f"s{n}" for n in range(30))
    )
    for locus, row in enumerate(calls):
        contig, place = divmod(locus, len(calls) // contigs)
        lines.append(f"c{contig}\t{100 * place + 1}\t.\tA\tC\t.\t.\t.\tGT\t" + "\t".join(row))
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize("kind", ["two loci", "presence", "plasmids and presence", "diploid draft"])
def test_every_kind_of_input_gets_its_report_and_exports(tmp_path, kind):
    rng = np.random.default_rng(0)
    genes = tmp_path / "genes.Rtab"
    rows = [["Gene", *(f"s{n}" for n in range(30))]]
    rows += [[f"group {n}", *rng.choice(["0", "1"], 30)] for n in range(20)]
    genes.write_text("".join("\t".join(row) + "\n" for row in rows))
    (tmp_path / "genes.gff").write_text("c1\t.\tCDS\t1\t900\t.\t+\t0\tID=rep\n")
    given = {
        "two loci": lambda: Input(np.array([[0, 0], [1, 1], [0, 1]])),
        "presence": lambda: Input(genes),
        "plasmids and presence": lambda: Input(
            write_vcf(tmp_path / "a.vcf", rng.choice(["0", "1"], (60, 30)), 3),
            genes=genes,
            annotation=tmp_path / "genes.gff",
        ),
        "diploid draft": lambda: Input(
            write_vcf(tmp_path / "a.vcf", rng.choice(["0/0", "0/1", "1/1"], (250, 30)), 250), ploidy=2
        ),
    }[kind]()
    results = ccdca_hpc.run(given, tmp_path / "out", Settings(max_rows=500), Execution(threads=1))
    pairs = ccdca_hpc.labelled_table(results, "gene_pairs")
    names = {*pairs["gene1"], *pairs["gene2"]}
    assert ("group 3" in names) == ("presence" in kind)
    assert ("rep" in names) == ("plasmids" in kind)
    for path in (tmp_path / "out/figures").glob("*.svg"):
        assert "nan" not in path.read_text()
    for path in ccdca_hpc.export_results(tmp_path / "out", tmp_path / "exported"):
        assert path.read_text()
