"""The files that GWES-Explorer loads. It knows one sequence, so several are laid end to end."""

import csv
import io
import re

import numpy as np

from ccdca_hpc.formats.newick import newick_text
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.report.export.selection import UNSAFE, Selection, lines, safe_names
from ccdca_hpc.report.tables import text_cell

UNSAFE_IN_NEWICK = re.compile(r"[^\w.#-]+|^-")


def gwes_explorer_files(selection: Selection) -> dict[str, str]:
    contents = selection.contents
    names = safe_names(contents.results["samples"]["name"].tolist(), UNSAFE_IN_NEWICK)
    files = {"links.outliers": _outliers(selection), "tree.nwk": newick_text(contents.tree, names)}
    files |= _alignment(selection, names) | {"genes.gff3": _genes(selection)}
    if contents.metadata:
        table = io.StringIO()
        rows = zip(
            ["sample", *names],
            *([key, *cells.tolist()] for key, cells in contents.metadata.items()),
            strict=True,
        )
        csv.writer(table, lineterminator="\n").writerows([map(_cell, row) for row in rows])
        files["phenotypes.csv"] = table.getvalue()
    return files


def _cell(text: str) -> str:
    return text if re.fullmatch(r"-[\d.]+", text) else text_cell(text)


def _outliers(selection: Selection) -> str:
    """SpydrPick's eight columns. The score stands for MI, a finding's lead for direct, significant for extreme."""
    links, loci = selection.links, selection.contents.loci
    one, other = (selection.end_to_end(loci.replicon[links[f"index{n}"]], links[f"pos{n}"]) for n in "12")
    leads = np.zeros(len(one), int)
    leads[np.unique(links["finding"], return_index=True)[1]] = 1
    distance = np.minimum(links["distance"], other - one)
    columns = one, other, distance, leads, links["score"], links["score"], 0 * leads, links["significant"] * 1
    return lines(columns, " ")


def _alignment(selection: Selection, names: list[str]) -> dict[str, str]:
    """At the findings' lead loci. It draws only bases, so other alleles become A, C, G and T by frequency."""
    contents, stored = selection.contents, selection.contents.results["calls"]
    wanted = np.union1d(selection.findings["index1"], selection.findings["index2"])
    letters = np.full((len(wanted), len(names)), ord("N"), np.uint8)
    _, rows, kept = np.intersect1d(wanted, stored["index"], return_indices=True)
    for row, index, states in zip(rows, kept, contents.calls.take(kept).states(), strict=True):
        labels = stored["labels"][slice(*contents.calls.allele_offsets[index : index + 2])].tolist()
        bases = "".join(labels) if set(labels) <= set("ACGT") else "ACGT"
        letters[row] = np.frombuffer(bases.ljust(MISSING + 1, "N").encode(), np.uint8)[states]
    loci = contents.loci.take(wanted)
    return {
        "alleles.fasta": "".join(
            f">{name}\n{row.tobytes().decode()}\n" for name, row in zip(names, letters.T, strict=True)
        ),
        "alleles.loci": lines([selection.end_to_end(loci.replicon, loci.position)], " "),
    }


def _genes(selection: Selection) -> str:
    """A gene across the origin is written as its two parts."""
    genes, length = selection.contents.genes, selection.offsets[-1]
    starts, ends = (selection.end_to_end(genes.replicon, edge).tolist() for edge in (genes.start, genes.end))
    rows = [f"##gff-version 3\ngenome\t.\tregion\t1\t{length}\t.\t+\t.\tID=genome\n"]
    for gene, (start, end) in enumerate(zip(starts, ends, strict=True)):
        first, last = selection.offsets[genes.replicon[gene] :][:2]
        name, strand = UNSAFE.sub("_", genes.name[gene]), ".+-"[genes.strand[gene]]
        for low, high in [(start, end)] if start <= end else [(start, last), (first + 1, end)]:
            rows.append(f"genome\t.\tgene\t{low}\t{high}\t.\t{strand}\t.\tID=gene{gene};Name={name}\n")
    return "".join(rows)
