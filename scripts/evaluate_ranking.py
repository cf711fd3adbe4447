"""Reproduces the figures of docs/ranking.md. `coalescent` needs msprime."""

import csv
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from ccdca_hpc import Execution, Input, Results, ScreenSettings, Settings, run, screen_loci
from ccdca_hpc.simulate.population import GENOME_LENGTH, SimulatedPopulation, simulate_population
from ccdca_hpc.simulate.recovery import average_precision, planted_ranks

FIRST_SEED = 1001
"""The method was chosen on seeds below 1000."""
PLANTED_PAIRS = 40
LONG_RANGE = 20_000
SHARES = (0.1, 0.25, 0.5)
KNOWN_PAIRS = [("pbp2x", "pbp1a"), ("pbp2x", "pbp2b"), ("pbp1a", "pbp2b"), ("folP", "folA")]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def ranks_in(results: Results, table: str, population: SimulatedPopulation) -> np.ndarray:
    rows = results[table]
    return planted_ranks(np.c_[rows["pos1"], rows["pos2"]][rows["distance"] > LONG_RANGE], population.planted)


def survivors(full: Results, screened: Results, statistic: str) -> list[int]:
    """How many of the top 100 findings keep their lead pair. The loci of the top pairs are those with the best."""
    place = np.argsort(np.argsort(-np.nan_to_num(screened["loci"][f"best_{statistic}"]), kind="stable"))
    needed = np.maximum(place[full["findings"]["index1"][:100]], place[full["findings"]["index2"][:100]])
    return [int((needed < share * len(place)).sum()) for share in SHARES]


def compression(source: Input, full: Results) -> tuple[Results, dict[str, list[int]]]:
    with tempfile.TemporaryDirectory() as folder:
        by_tree = screen_loci(source, folder, ScreenSettings(statistic="tree"))
    return by_tree, {"mi": survivors(full, full, "mi"), "tree": survivors(full, by_tree, "tree")}


def evaluate(population: SimulatedPopulation, bare: bool) -> dict[str, float]:
    source = Input(population.letters, positions=population.positions, genome_length=GENOME_LENGTH)
    with tempfile.TemporaryDirectory() as folder:
        results = run(source, folder)
        row = {"significant": results.summary["significant_findings"]}
        if not len(population.planted):
            return row | {
                "any significant": row["significant"] > 0,
                "least q": results["findings"]["q"].min(),
            }
        ranks = ranks_in(results, "findings", population)
        row["significant and planted"] = ((ranks > 0) & (ranks <= row["significant"])).sum()
        by_tree, kept = compression(source, results)
        lists = {
            "score": (results, "links"),
            "mi": (results, "correlations"),
            "tree": (by_tree, "correlations"),
        }
        if bare:
            by_coupling = run(source, folder, Settings(rank_by="coupling"), Execution(overwrite=True))
            lists["coupling"] = by_coupling, "links"
    row |= {f"AP {name}": average_precision(ranks_in(*ranked, population)) for name, ranked in lists.items()}
    for statistic, counts in kept.items():
        row |= {f"{statistic} {share:.0%}": count for share, count in zip(SHARES, counts, strict=True)}
    return row


def tabulate(populations: Iterator[SimulatedPopulation], bare: bool) -> None:
    table, rows = csv.writer(sys.stdout, delimiter="\t"), []
    for seed, population in enumerate(populations, FIRST_SEED):
        rows.append(evaluate(population, bare))
        if seed == FIRST_SEED:
            table.writerow(["seed", *rows[0]])
        table.writerow([seed, *(f"{value:.3g}" for value in rows[-1].values())])
        sys.stdout.flush()
    table.writerow(["mean", *(f"{np.mean([row[name] for row in rows]):.3g}" for name in rows[0])])


@click.group(help=__doc__)
def main() -> None:
    pass


seeds_option = click.option("--seeds", default=10, help="How many populations.")
null_option = click.option("--null", is_flag=True, help="Plant no interactions.")
bare_option = click.option("--bare", is_flag=True, help="Also rank by the bare coupling.")


@main.command()
@click.option("--samples", default=1000)
@click.option("--loci", default=10_000)
@seeds_option
@null_option
@bare_option
def planted(samples: int, loci: int, seeds: int, null: bool, bare: bool) -> None:
    """Populations from the simulator of `ccdca demo`."""
    numbers = range(FIRST_SEED, FIRST_SEED + seeds)
    tabulate((simulate_population(samples, loci, PLANTED_PAIRS, seed, null=null) for seed in numbers), bare)


@main.command()
@seeds_option
@null_option
@bare_option
def coalescent(seeds: int, null: bool, bare: bool) -> None:
    """Populations from msprime."""
    from coalescent import coalescent_population

    tabulate((coalescent_population(seed, null=null) for seed in range(FIRST_SEED, FIRST_SEED + seeds)), bare)


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def pneumococcus(data: Path) -> None:
    """DATA holds snps.fasta.xz, snps.pos, reference.gff.gz and known_genes.tsv (name, start, end)."""
    source = Input(
        data / "snps.fasta.xz", data / "snps.pos", GENOME_LENGTH, annotation=data / "reference.gff.gz"
    )
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        results = run(source, folder)
        print(f"core-seconds, with the report: {time.process_time() - started:.0f}")
        gene_pairs = read_rows(Path(folder) / "gene_pairs.tsv")
    print(
        {name: results.summary[name] for name in ("block_length", "linkage_distance", "significant_findings")}
    )
    genes = {row["name"]: (int(row["start"]), int(row["end"])) for row in read_rows(data / "known_genes.tsv")}
    findings = results["findings"]
    for names in KNOWN_PAIRS:
        one, other = sorted(genes[name] for name in names)
        starts = [(int(row["start1"]), int(row["start2"])) for row in gene_pairs]
        joins = (findings["start1"] <= one[1]) & (one[0] <= findings["end1"])
        joins &= (findings["start2"] <= other[1]) & (other[0] <= findings["end2"])
        finding = np.flatnonzero(joins)[0]
        print(
            f"{'–'.join(names)}: gene pair {starts.index((one[0], other[0])) + 1}, "
            f"finding {finding + 1}, q {findings['q'][finding]:.2g}"
        )
    with tempfile.TemporaryDirectory() as folder:
        compressed = run(source, folder, Settings(top_pairs=30_000))
    fitted = compressed["loci"]["fitted"]
    print(
        f"--top-pairs 30000: {fitted.sum()} loci, "
        f"{(fitted[findings['index1']] & fitted[findings['index2']])[:100].sum()} of the top 100 findings, "
        f"first q {compressed['findings']['q'][:4].round(3)}"
    )
    print(f"top 100 findings kept at {SHARES}: {compression(source, results)[1]}")


if __name__ == "__main__":
    main()
