"""What the report shows of ACE's groups and clusters."""

from typing import Any

import numpy as np

from ccdca_hpc.report.contents import Contents

SHOWN_GROUPS, SHOWN_PAIRS, SHOWN_CLUSTERS = 8, 10, 20


def group_view(contents: Contents) -> dict[str, Any] | None:
    """Groups of three or more loci come first. In each, the findings lead, and the surest couplings follow."""
    if "ace" not in contents.summary:
        return None
    couplings, clusters, members = (
        contents.results[f"ace_{name}"] for name in ("couplings", "clusters", "members")
    )
    sureness = np.abs(couplings["ace_coupling"]) / couplings["ace_error"]

    def name(locus: int) -> str:
        title, position = contents.describe(locus)[0], f"{contents.loci.position[locus]:,}"
        return title if title.endswith(position) else f"{title} ({position})"

    def pair(row: int) -> dict[str, Any]:
        finding = couplings["finding"][row]
        return {
            "ends": [name(couplings[end][row]) for end in ("index1", "index2")],
            "coupling": couplings["ace_coupling"][row],
            "error": couplings["ace_error"][row],
            "sure": sureness[row] > 2,
            "finding": None if np.isnan(finding) else int(finding),
        }

    def group(number: int) -> dict[str, Any]:
        rows = np.flatnonzero(couplings["group"] == number)
        rows = rows[np.lexsort((-sureness[rows], np.nan_to_num(couplings["finding"][rows], nan=np.inf)))]
        return {
            "number": number,
            "loci": len(np.union1d(couplings["index1"][rows], couplings["index2"][rows])),
            "pairs": [pair(row) for row in rows[:SHOWN_PAIRS]],
            "more": max(0, len(rows) - SHOWN_PAIRS),
        }

    numbers, pair_counts = np.unique(couplings["group"], return_counts=True)
    standing_out = np.flatnonzero(clusters["stands_out"])
    return {
        "groups": [
            group(number) for number in numbers[np.argsort(pair_counts == 1, kind="stable")][:SHOWN_GROUPS]
        ],
        "tested": len(clusters["p"]),
        "standing_out": len(standing_out),
        "clusters": [
            {"loci": [name(locus) for locus in members["index"][members["cluster"] == row]]}
            | {column: clusters[column][row] for column in ("group", "delta_s", "permuted", "p")}
            for row in standing_out[:SHOWN_CLUSTERS]
        ],
    }
