"""Data files and a configuration for Circos. Users' names enter only the data files, never the configuration."""

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.report.export.selection import UNSAFE, Selection, lines

LABELLED_FINDINGS = 30
MOST_IDEOGRAMS = 200
"""Circos refuses more."""
BASES_A_GENE = 100

CONFIGURATION = """\
karyotype = karyotype.txt

<ideogram>
radius = 0.68r
thickness = 20p
fill = yes
show_label = yes
label_radius = dims(image,radius) - 60p
label_size = 36p
label_parallel = yes
<spacing>
default = 0.002r
</spacing>
</ideogram>

<links>
<link>
file = links.txt
radius = 0.99r
bezier_radius = 0.1r
thickness = 3
</link>
</links>

<plots>
<plot>
type = text
file = labels.txt
r0 = 1r
r1 = 1r + 420p
label_size = 28p
label_snuggle = yes
max_snuggle_distance = 4r
show_links = yes
link_dims = 4p,8p,24p,8p,4p
link_thickness = 2p
link_color = grey
</plot>
</plots>

<image>
<<include image.conf>>
</image>
<<include colors_fonts_patterns.conf>>
<<include housekeeping.conf>>
"""


def circos_files(selection: Selection) -> dict[str, str]:
    contents, findings, loci = selection.contents, selection.findings, selection.contents.loci
    # The genes of a presence table share one ideogram, as do the contigs of a draft genome if they are too many.
    shared = contents.is_presence | ((~contents.is_presence).sum() >= MOST_IDEOGRAMS)
    size = np.where(contents.is_presence, BASES_A_GENE, contents.lengths)
    shift = np.where(shared, np.cumsum(size * shared) - size, 0)
    ideogram = np.array(
        ["joined" if is_shared else f"s{n + 1}" for n, is_shared in enumerate(shared.tolist())]
    )
    karyotype = [
        f"chr - {ideogram[n]} {UNSAFE.sub('_', selection.sequences[n])} 0 {size[n]} dgrey\n"
        for n in np.flatnonzero(~shared).tolist()
    ]
    if shared.any():
        label = "genes" if contents.is_presence[shared].all() else "all_sequences"
        karyotype.append(f"chr - joined {label} 0 {size[shared].sum()} blue\n")

    def places(locus: NDArray) -> list[NDArray]:
        replicon = loci.replicon[locus]
        position = shift[replicon] + selection.own_position(replicon, loci.position[locus])
        return [ideogram[replicon], position, position]

    styles = np.where(findings["significant"], "color=red,z=1", "color=lgrey,z=0")
    ends = np.c_[findings["index1"], findings["index2"]][:LABELLED_FINDINGS].ravel().tolist()
    titles = {
        UNSAFE.sub("_", contents.describe(locus)[0].replace(",", "")): locus for locus in reversed(ends)
    }
    return {
        "circos.conf": CONFIGURATION,
        "karyotype.txt": "".join(karyotype),
        "links.txt": lines([*places(findings["index1"]), *places(findings["index2"]), styles], " "),
        "labels.txt": lines([*places(np.array(list(titles.values()))), list(titles)], " "),
    }
