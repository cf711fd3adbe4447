"""BEDPE, as bedtools defines it: starts count from 0, and ends from 1."""

import re

import numpy as np

from ccdca_hpc.report.export.selection import Selection, lines, safe_names
from ccdca_hpc.store.results import Table

HEADER = "#chrom1\tstart1\tend1\tchrom2\tstart2\tend2\tname\tscore\tstrand1\tstrand2\tq\n"
UNSAFE = re.compile(r'\s+|^[#=+@"-]')


def bedpe_files(selection: Selection) -> dict[str, str]:
    loci, names = selection.contents.loci, np.array(safe_names(selection.sequences, UNSAFE))

    def text(table: Table) -> str:
        columns: list = []
        for end in "12":
            replicon = loci.replicon[table[f"index{end}"]]
            position = selection.own_position(replicon, table[f"pos{end}"])
            columns += [names[replicon], position - 1, position]
        labels, unstranded = [f"finding_{n}" for n in table["finding"].tolist()], ["."] * len(table["q"])
        return HEADER + lines([*columns, labels, table["score"], unstranded, unstranded, table["q"]], "\t")

    return {"findings.bedpe": text(selection.findings), "links.bedpe": text(selection.links)}
