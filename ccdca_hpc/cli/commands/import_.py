from pathlib import Path
from typing import Any

import click

from ccdca_hpc.cli.options import build, example, options_of
from ccdca_hpc.settings.input import Input


@click.command(
    epilog=example("ccdca import snps.fasta.gz --positions snps.pos --genome-length 2221315 -o snps.h5")
)
@click.argument("source", metavar="INPUT")
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="The store."
)
@options_of(Input)
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def command(source: str, output: Path, overwrite: bool, **options: Any) -> None:
    """Convert genotypes to an HDF5 store, to analyse them more than once.

    INPUT is FASTA, PHYLIP, VCF, BCF, PLINK .bed or an .Rtab of genes, plain or compressed; - is standard input.
    """
    from ccdca_hpc.pipeline.describing import describe_store, input_warnings
    from ccdca_hpc.pipeline.importing import import_genotypes

    store = import_genotypes(build(Input, options, source=source), output, overwrite=overwrite)
    click.echo("\n".join(describe_store(store)))
    for warning in input_warnings(store):
        click.echo(f"ccdca: warning: {warning}", err=True)
