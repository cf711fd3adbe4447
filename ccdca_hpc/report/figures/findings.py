"""How all figures colour and name a finding."""

from ccdca_hpc.report.contents import Contents
from ccdca_hpc.report.figures.drawing import FLAGGED, ORDINARY, SIGNIFICANT, Target


def colour_of(contents: Contents, finding: int) -> str:
    """`finding` counts from 0; -1 is none."""
    if finding < 0 or not contents.results["findings"]["significant"][finding]:
        return ORDINARY
    return FLAGGED if contents.flagged[finding] else SIGNIFICANT


def legend_of(contents: Contents, colours: set[str]) -> list[tuple[str, str]]:
    meanings = {
        SIGNIFICANT: f"significant (q ≤ {contents.summary['max_q']:g})",
        FLAGGED: "significant, but may be an artefact",
        ORDINARY: "not significant",
    }
    return [entry for entry in meanings.items() if entry[0] in colours]


def ends_of(contents: Contents, finding: int) -> tuple[int, int]:
    findings = contents.results["findings"]
    return int(findings["index1"][finding]), int(findings["index2"][finding])


def name_of(contents: Contents, finding: int) -> str:
    return " – ".join(contents.describe(locus)[0] for locus in ends_of(contents, finding))


def target_of(contents: Contents, finding: int) -> Target:
    return Target("findings", finding, f"Finding {finding + 1}: {name_of(contents, finding)}")
