from pathlib import Path
from typing import Any

import click

from ccdca_hpc.cli.options import build, example, options_of, output_folder
from ccdca_hpc.cli.summary import print_summary
from ccdca_hpc.settings.analysis import Settings
from ccdca_hpc.settings.execution import Execution
from ccdca_hpc.settings.input import Input
from ccdca_hpc.settings.report import ReportSettings


@click.command(
    epilog=example("mpirun -n 4 ccdca run snps.fasta --positions snps.pos --genome-length 2221315 -o out")
)
@click.argument("source", metavar="INPUT")
@output_folder
@options_of(Input, Settings, ReportSettings, Execution)
def command(source: str, output: Path, **options: Any) -> None:
    """Rank the directly coupled pairs of loci."""
    from ccdca_hpc.pipeline.run import run

    results = run(
        build(Input, options, source=source),
        output,
        build(Settings, options),
        build(Execution, options),
        build(ReportSettings, options),
    )
    print_summary(results, output, "links")
