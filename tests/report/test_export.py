import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from ccdca_hpc import ExportSettings, InputError, export_results
from ccdca_hpc.formats.annotation import read_annotation
from ccdca_hpc.formats.newick import parse_newick
from tests.helpers import ccdca


@pytest.fixture(scope="module")
def exported(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    ccdca("export", study.output / "results.h5", "--top", 40, "-o", folder)
    return folder


def cells(path, separator):
    return [line.split(separator) for line in path.read_text().splitlines()]


def lead_pairs(study):
    return np.c_[study.results["findings"]["pos1"], study.results["findings"]["pos2"]][:40].tolist()


def test_bedpe_counts_starts_from_zero_and_uses_the_annotations_name(study, exported):
    header, *rows = cells(exported / "bedpe/findings.bedpe", "\t")
    assert header[:2] == ["#chrom1", "start1"]
    assert [row[:6] for row in rows] == [
        ["NC_1", str(one - 1), str(one), "NC_1", str(other - 1), str(other)]
        for one, other in lead_pairs(study)
    ]


def test_circos_files_name_one_ideogram_and_hold_no_markup(study, exported):
    assert cells(exported / "circos/karyotype.txt", " ") == [
        ["chr", "-", "s1", "NC_1", "0", "60000", "dgrey"]
    ]
    links = cells(exported / "circos/links.txt", " ")
    assert [[int(row[1]), int(row[4])] for row in links] == lead_pairs(study)
    labels = cells(exported / "circos/labels.txt", " ")
    assert ["s1", "100", "100", "g59"] in labels
    assert all(len(row) == 4 and not set(row[3]) & set('=<>,#"') for row in labels)


def test_graphml_declares_what_it_uses(study, exported):
    root = ElementTree.parse(exported / "cytoscape/gene_pairs.graphml").getroot()
    nodes = {
        node.get("id"): {data.get("key"): data.text for data in node} for node in root.findall(".//{*}node")
    }
    edges = root.findall(".//{*}edge")
    assert len(edges) == 40
    assert [nodes[edges[0].get(end)]["name"] for end in ("source", "target")] == ["g59", "g25"]
    assert {data.get("key") for data in root.findall(".//{*}data")} == {
        key.get("id") for key in root.findall("{*}key")
    }
    export_results(study.output, exported / "all", ExportSettings("cytoscape"))
    assert (
        study.hostile in ElementTree.parse(exported / "all/cytoscape/gene_pairs.graphml").getroot().itertext()
    )


def test_gwes_explorer_files_agree_with_each_other_and_the_input(study, exported):
    folder = exported / "gwes-explorer"
    outliers = np.loadtxt(folder / "links.outliers")
    assert outliers.shape[1] == 8
    assert outliers[outliers[:, 3] == 1, :2].tolist() == lead_pairs(study)
    positions, lines = (
        np.loadtxt(folder / "alleles.loci", int),
        (folder / "alleles.fasta").read_text().split(),
    )
    alleles = dict(zip((line[1:] for line in lines[::2]), lines[1::2], strict=True))
    for sample in (1, 5, 119):
        assert alleles[f"lane#{sample}"] == "".join(study.source[sample, np.isin(study.positions, positions)])
    assert set(parse_newick((folder / "tree.nwk").read_text(), "")[2]) == {"", *alleles}
    header, *rows = csv.reader((folder / "phenotypes.csv").read_text().splitlines())
    assert (header[2], {row[0] for row in rows}) == ("mic", set(alleles))
    assert "g25" in read_annotation(folder / "genes.gff3").genes.name


def test_only_the_same_export_is_repeated_unasked(study, exported):
    export_results(study.output, exported, ExportSettings(top=40))
    with pytest.raises(InputError, match="--overwrite"):
        export_results(study.output, exported, ExportSettings(top=3))
    with pytest.raises(InputError, match="nothing to export"):
        export_results(study.output, exported, ExportSettings(max_q=0))
