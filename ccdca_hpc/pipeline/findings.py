"""From ranked links to the tables of links, findings and short-range pairs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.loci import Loci
from ccdca_hpc.model.ragged import spans
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.pipeline.ancestry import Ancestry
from ccdca_hpc.pipeline.cohort import Cohort
from ccdca_hpc.pipeline.scoring import Ranked
from ccdca_hpc.pipeline.screening import EXACT_PAIRS, mutual_information
from ccdca_hpc.pipeline.tabulate import in_mi_units, pair_columns
from ccdca_hpc.runtime.runner import Runner
from ccdca_hpc.scoring import artefacts, short_range
from ccdca_hpc.scoring.findings import Findings, align_with_leads, block_limits, merge_links
from ccdca_hpc.scoring.lineages import lineage_support
from ccdca_hpc.scoring.linkage import Linkage
from ccdca_hpc.scoring.significance import SIGNIFICANT, can_calibrate, fills_null, q_values
from ccdca_hpc.screen.statistics import signed_correlation
from ccdca_hpc.settings.analysis import Settings
from ccdca_hpc.store.results import Table

TASK_CELLS = 1 << 20
"""Findings × lineages in a task."""


@dataclass(frozen=True)
class Judged:
    """The findings of the listed links."""

    findings: Findings
    q: NDArray[np.float64]
    calibrated: bool
    blocks: Table
    flags: Table

    def link_columns(self) -> Table:
        q = self.q[self.findings.of_link]
        return {"finding": self.findings.of_link + 1, "q": q, "significant": q <= SIGNIFICANT}


def judge_findings(runner: Runner, loci: Loci, linkage: Linkage, ranked: Ranked) -> Judged:
    pairs, rows = ranked.pairs, len(ranked.listed)

    def tested_scores(leads: Pairs) -> NDArray:
        """Linkage alone explains a strong score at short range, so such findings are not tested."""
        return leads.value * (loci.distance(leads.first, leads.second) > linkage.distance)

    def judge() -> Judged:
        depth, every = rows, merge_links(pairs, loci, linkage.block_length, rows)
        leads = pairs.take(every.lead)
        while depth < len(pairs) and not fills_null(tested_scores(leads)):
            depth *= 4
            leads = pairs.take(merge_links(pairs.take(slice(depth)), loci, linkage.block_length).lead)
        # The listed links come first among these, so the leads keep their rows.
        joined, tested = np.flatnonzero(every.of_link >= 0), tested_scores(leads)
        every, findings = (
            Findings(every.of_link[joined], every.lead),
            Findings(every.of_link[:rows], every.lead),
        )
        aligned, shown = align_with_leads(pairs.take(joined), every, loci), slice(len(findings))
        blocks: Table = {"links": np.bincount(findings.of_link)}
        for number, end in enumerate((aligned.first, aligned.second), 1):
            blocks[f"start{number}"], blocks[f"end{number}"] = block_limits(end[:rows], findings, loci)
        flags = {
            "paralogues": artefacts.paralogues(aligned, every, loci),
            "hub": artefacts.hubs(leads, loci, linkage.block_length)[shown],
        }
        return Judged(findings, q_values(tested)[shown], can_calibrate(tested), blocks, flags)

    return runner.once("findings", judge, settings=len(ranked.listed), after=["rank"])


def plain_statistics(runner: Runner, name: str, cohort: Cohort, settings: Settings, pairs: Pairs) -> Table:
    """MI and Pearson's r, for pairs of loci that follow from the earlier stages."""
    parts, information = spans(len(pairs), EXACT_PAIRS), mutual_information(cohort, settings)

    def task(number: int) -> NDArray[np.float64]:
        ends = pairs.first[parts[number]], pairs.second[parts[number]]
        return np.stack([information.exact(*ends), signed_correlation(cohort.genotypes, *ends)])

    mi, correlation = np.hstack([np.empty((2, 0)), *runner.map(name, len(parts), task)])
    return {"mi": in_mi_units(mi, settings), "correlation": correlation}


def link_table(runner: Runner, cohort: Cohort, settings: Settings, ranked: Ranked) -> Table:
    couplings = runner.start(ranked.find_couplings)
    statistics = plain_statistics(runner, "mi of links", cohort, settings, ranked.listed)
    scores = {"score": ranked.listed.value, "coupling": couplings.result()}
    return pair_columns(cohort.genotypes.loci, ranked.listed) | scores | statistics


def finding_table(runner: Runner, cohort: Cohort, ancestry: Ancestry, links: Table, judged: Judged) -> Table:
    """The row of each finding's lead link, and what speaks for and against it."""
    table = {name: links[name][judged.findings.lead] for name in ("finding", *links)}
    parts = spans(len(judged.q), int(np.clip(TASK_CELLS // (ancestry.lineage[-1] + 1), 1, 2048)))

    def task(number: int) -> tuple[NDArray, ...]:
        ends = table["index1"][parts[number]], table["index2"][parts[number]]
        support = lineage_support(ancestry.structure.histories, ancestry.lineage, *ends)
        return *support, artefacts.shared_missing(cohort.genotypes.planes, *ends)

    columns = map(np.concatenate, zip(*runner.map("lineages", len(parts), task), strict=True))
    evidence = dict(zip(("lineages", "stability", "shared_missing"), columns, strict=True))
    return table | judged.blocks | evidence | judged.flags


def short_range_table(runner: Runner, cohort: Cohort, ancestry: Ancestry, settings: Settings) -> Table:
    loci, linkage = cohort.genotypes.loci, ancestry.linkage
    parts = spans(len(loci) if linkage.distance else 0, short_range.TASK_LOCI)
    found = runner.map(
        "short range",
        len(parts),
        lambda task: short_range.standing_out(ancestry.structure, loci, linkage, parts[task]),
        after=["linkage"],
    )
    pairs = runner.once(
        "short range result",
        lambda: short_range.lead_pairs(list(found), loci, linkage),
        after=["short range"],
    )
    statistics = plain_statistics(runner, "mi of short range", cohort, settings, pairs)
    return pair_columns(loci, pairs) | {"excess": pairs.value} | statistics
