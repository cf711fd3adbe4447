"""The last stage of a genome run: ACE on the connected groups among the top findings."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.ace.grouping import Groups, connect
from ccdca_hpc.ace.groups import LARGEST_EXACT, Carriers, GroupFit, expand_groups, fit_group
from ccdca_hpc.ace.permutation import STANDS_OUT, TestedClusters, permute_within_lineages, strongest_clusters
from ccdca_hpc.ace.table import ClusterTable
from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.tabulate import pair_columns
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring.significance import SIGNIFICANT
from ccdca_hpc.settings.analysis import CCPLM, Settings
from ccdca_hpc.store.results import Results, Table

CALLS_PER_CLUSTER = 2_000
FEWEST_CLUSTERS, MOST_CLUSTERS = 2_000, 20_000
CLUSTERS_PER_SITE, LARGEST_GROUP = 500, 40
"""Groups too large to sum exactly need Monte Carlo, which only a larger run can afford."""
CLUSTERS_PER_TEST = 50
GROUPS_PER_TASK = 4


def refine_findings(
    runner: Runner, loci: Loci, ancestry: Ancestry, settings: Settings, results: Results
) -> None:
    """Adds ACE's columns to the links and findings, and tables of its own."""
    findings, linkage, structure = results["findings"], ancestry.linkage, ancestry.structure
    leads = np.column_stack([findings["index1"], findings["index2"]])[: settings.ace_findings]
    if settings.preset == CCPLM or not len(leads):
        return
    ends, numbered = np.unique(leads, return_inverse=True)
    every = Carriers(structure.histories.planes(ends).states().T, structure.weights, ancestry.lineage)
    calls = len(every.weights) * results.summary["fitted_loci"]
    limit = settings.ace_clusters or int(np.clip(calls // CALLS_PER_CLUSTER, FEWEST_CLUSTERS, MOST_CLUSTERS))
    largest = int(np.clip(limit // CLUSTERS_PER_SITE, LARGEST_EXACT, LARGEST_GROUP))
    distances = loci.distance(ends[:, None], ends)
    groups = runner.once(
        "ACE groups",
        lambda: connect(numbered, distances <= linkage.block_length, every.correlation(), largest),
        settings=[leads, limit],
    )
    if not len(groups):
        return

    carriers = every.of(groups.loci)
    table = ClusterTable(carriers.problem(), map_tasks=runner.map)
    table.most_clusters = limit
    expansion, limited = expand_groups(table, groups)
    expanded, parts = table.problem.listing.matrix(expansion.parameters), spans(len(groups), GROUPS_PER_TASK)

    def fit(task: int) -> list[GroupFit]:
        members = [groups.sites(group) for group in range(len(groups))[parts[task]]]
        states = [table.problem.sites.indices(sites) for sites in members]
        return [
            fit_group(carriers.of(sites), expanded[np.ix_(indices, indices)], task)
            for sites, indices in zip(members, states, strict=True)
        ]

    fits = [fitted for part in runner.map("fit groups", len(parts), fit) for fitted in part]
    linked = distances[np.ix_(groups.loci, groups.loci)] <= linkage.distance
    # Too few findings to calibrate q also means that there was little to pick them from.
    trusted = (findings["q"][: len(leads)] <= SIGNIFICANT) | (not results.summary["calibrated"])
    significant = np.zeros((len(groups.loci) + 1,) * 2, bool)
    significant[tuple(groups.site_of[numbered[trusted]].T)] = True
    strongest = strongest_clusters(table, linked, significant, limit // CLUSTERS_PER_TEST)
    tested = permute_within_lineages(carriers, strongest, runner.map)

    couplings = _coupling_table(loci, ends, groups, fits)
    couplings["finding"] = np.full(len(couplings["group"]) + 1, np.nan)
    np.fmin.at(couplings["finding"], _rows_of(findings, ends, groups)[0], findings["finding"])
    couplings["finding"] = couplings["finding"][:-1]
    for links in (results["links"], findings):
        rows, signs = _rows_of(links, ends, groups)
        links["ace_coupling"] = np.r_[couplings["ace_coupling"], np.nan][rows] * signs
        links["ace_error"] = np.r_[couplings["ace_error"], np.nan][rows]
    results.tables.update(ace_couplings=couplings, **_cluster_tables(loci, ends, groups, tested))
    results.summary["ace"] = {
        "groups": len(groups),
        "loci": len(groups.loci),
        "samples": carriers.samples,
        "clusters": len(table),
        "cluster_limit": limit,
        "limited": limited,
        "largest_group": largest,
        "left_out": int(np.isnan(findings["ace_coupling"][: len(leads)]).sum()),
        "unconverged_groups": sum(not fitted.converged for fitted in fits),
    }
    results.warnings.extend(_warnings(results.summary["ace"]))


def _coupling_table(loci: Loci, ends: NDArray, groups: Groups, fits: list[GroupFit]) -> Table:
    """In the order of `groups.pairs()`."""
    sites = groups.pairs()
    couplings, group = np.concatenate([fitted.couplings for fitted in fits]), groups.group[sites[:, 0]]
    first, second = ends[groups.loci[sites]].T
    return (
        {"group": group + 1}
        | pair_columns(loci, Pairs(first, second, couplings))
        | {
            "ace_coupling": couplings,
            "ace_error": np.concatenate([fitted.errors for fitted in fits]),
            "converged": np.array([fitted.converged for fitted in fits])[group],
        }
    )


def _rows_of(links: Table, ends: NDArray, groups: Groups) -> tuple[NDArray, NDArray]:
    """Each link's row among the couplings, or −1 unless its loci are two sites of one group; and its sign."""
    pairs = groups.pairs()
    row_of = np.full((len(groups.loci) + 1,) * 2, -1)
    row_of[pairs[:, 0], pairs[:, 1]] = row_of[pairs[:, 1], pairs[:, 0]] = np.arange(len(pairs))
    linked = np.array([links["index1"], links["index2"]])
    end = np.searchsorted(ends, linked).clip(max=len(ends) - 1)
    rows = row_of[tuple(np.where(ends[end] == linked, groups.site_of[end], -1))]
    return rows, groups.sign[end].prod(axis=0)


def _cluster_tables(loci: Loci, ends: NDArray, groups: Groups, tested: TestedClusters) -> dict[str, Table]:
    def spelled(indices: NDArray) -> str:
        names = (
            [f"{name}:" for name in loci.names(indices)] if len(loci.replicons) > 1 else [""] * len(indices)
        )
        return " ".join(
            f"{name}{position}" for name, position in zip(names, loci.position[indices], strict=True)
        )

    table: Table = {
        "group": np.array([groups.group[members[0]] + 1 for members in tested.members], int),
        "size": np.array([len(members) for members in tested.members], int),
        "loci": np.array([spelled(ends[groups.loci[members]]) for members in tested.members], str),
        "delta_s": tested.entropies,
        "permuted": tested.background,
        "p": tested.p,
        "stands_out": tested.p <= STANDS_OUT,
    }
    sites = np.concatenate([np.empty(0, int), *tested.members])
    members = {
        "cluster": np.repeat(np.arange(len(tested.p)), table["size"]),
        "index": ends[groups.loci[sites]],
    }
    return {"ace_clusters": table, "ace_members": members}


def _warnings(summary: dict) -> Iterator[str]:
    if summary["unconverged_groups"]:
        yield (
            f"ACE did not reproduce the frequencies of {summary['unconverged_groups']} groups of loci, which have "
            "converged = 0 in ace_couplings.tsv; lower --ace-findings to make them smaller."
        )
