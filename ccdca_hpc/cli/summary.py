"""What a command prints when it is done."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ccdca_hpc.store.results import Results


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}")


def print_summary(results: Results, output: Path, table: str) -> None:
    """Of `screen` and `run`."""
    print_warnings(results.warnings)
    rows, distance = len(results[table]["pos1"]), results.summary["min_distance"]
    apart = f" more than {distance:,} bp apart" if distance else ""
    click.echo(f"{rows:,} pairs{apart} are ranked in {output / table}.tsv")
    if "findings" in results.tables:
        findings, significant = len(results["findings"]["q"]), results.summary["significant_findings"]
        click.echo(
            f"Findings: {findings:,}, of which {significant:,} significant, in {output / 'findings.tsv'}"
        )
        click.echo(f"Open {output / 'report.html'}")
