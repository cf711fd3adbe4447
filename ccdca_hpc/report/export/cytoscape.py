"""The network of gene pairs as GraphML."""

from collections.abc import Iterator

import numpy as np

from ccdca_hpc.report.export.selection import Selection
from ccdca_hpc.report.markup import escaped
from ccdca_hpc.store.results import Table

TYPES = {"U": "string", "i": "long", "f": "double", "b": "boolean"}


def cytoscape_files(selection: Selection) -> dict[str, str]:
    pairs, genes = selection.gene_pairs, selection.contents.genes
    used = np.union1d(pairs["gene_index1"], pairs["gene_index2"])
    nodes = {
        column: getattr(genes, column)[used] for column in ("name", "locus_tag", "product", "start", "end")
    }
    nodes["chrom"] = np.array(selection.sequences)[genes.replicon[used]]
    edges = {column: pairs[column] for column in ("score", "links", "finding", "q", "significant")}
    ends = zip(pairs["gene_index1"], pairs["gene_index2"], _data(edges), strict=True)
    parts = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(
            f'<key id="{column}" for="{owner}" attr.name="{column}" attr.type="{TYPES[values.dtype.kind]}"/>'
            for owner, table in (("node", nodes), ("edge", edges))
            for column, values in table.items()
        ),
        '<graph id="gene_pairs" edgedefault="undirected">',
        *(f'<node id="n{gene}">{data}</node>' for gene, data in zip(used, _data(nodes), strict=True)),
        *(f'<edge source="n{one}" target="n{other}">{data}</edge>' for one, other, data in ends),
        "</graph>",
        "</graphml>\n",
    ]
    return {"gene_pairs.graphml": "\n".join(parts)}


def _data(table: Table) -> Iterator[str]:
    """Of each row, without its empty cells."""
    for row in zip(*(values.tolist() for values in table.values()), strict=True):
        yield "".join(
            f'<data key="{column}">{escaped(cell) if isinstance(cell, str) else str(cell).lower()}</data>'
            for column, cell in zip(table, row, strict=True)
            if cell == cell and cell != ""
        )
