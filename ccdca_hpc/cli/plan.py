"""What --dry-run prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from ccdca_hpc.runtime.progress import duration, size

if TYPE_CHECKING:
    from ccdca_hpc.pipeline.dry_run import Plan


def print_plan(plan: Plan) -> None:
    click.echo(f"Estimates for {plan.loci:,} loci (ranks: {plan.ranks}, threads for each: {plan.threads}):")
    lines = {f"  {name}": duration(seconds) for name, seconds in plan.stage_seconds.items()}
    lines |= {
        "time": duration(plan.seconds),
        "memory for each rank": size(plan.memory),
        "disk": size(plan.disk),
    }
    for name, value in lines.items():
        click.echo(f"  {name:<24}{value:>9}")
