"""ACE within a genome run."""

import numpy as np
import pytest

from ccdca_hpc import Input, Settings, run, status
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population
from tests.helpers import read_table

CHAIN = np.arange(50, 1200, 100)
COUPLING = 2 * np.log(0.88 / 0.12)


@pytest.fixture(scope="module")
def chained():
    """A population in which each of twelve distant loci copies the one before."""
    population = simulate_population(500, 1200, 2, seed=1)
    changes = np.random.default_rng(1).random((500, len(CHAIN))) < np.r_[0.5, [0.12] * (len(CHAIN) - 1)]
    population.letters[:, CHAIN] = np.where(changes.cumsum(axis=1) % 2, b"A", b"C")
    return Input(population.letters, positions=population.positions, genome_length=GENOME_LENGTH)


def test_a_chain_has_only_its_own_links(chained, tmp_path):
    results = run(chained, tmp_path)
    table, planted = results["ace_couplings"], chained.positions[CHAIN]
    inside = np.isin(table["pos1"], planted) & np.isin(table["pos2"], planted)
    steps = np.searchsorted(planted, table["pos2"][inside]) - np.searchsorted(planted, table["pos1"][inside])
    covered = (
        np.abs(np.abs(table["ace_coupling"][inside]) - COUPLING * (steps == 1))
        < 2 * table["ace_error"][inside]
    )
    assert len(steps) == 66
    assert min(covered.mean(), covered[steps == 1].mean(), covered[steps == 2].mean()) >= 0.9
    assert (np.abs(table["ace_coupling"] / table["ace_error"])[inside][steps == 1] > 2).all()

    findings = results["findings"]
    row = np.flatnonzero((table["pos1"] == findings["pos1"][0]) & (table["pos2"] == findings["pos2"][0]))
    assert findings["ace_coupling"][0] == results["links"]["ace_coupling"][0] == table["ace_coupling"][row[0]]
    clusters = results["ace_clusters"]
    assert clusters["stands_out"][0]
    assert "12 loci" in (tmp_path / "report.html").read_text()
    assert len(read_table(tmp_path / "ace_clusters.tsv")) == len(clusters["p"])
    assert np.isin(np.array(clusters["loci"][0].split(), int), planted).all()
    assert max(stage.tasks for stage in status(tmp_path).stages if stage.name.startswith("clusters of")) > 1


def test_it_can_be_left_out(chained, tmp_path):
    results = run(chained, tmp_path, Settings(ace_findings=0, max_rows=100))
    assert "ace" not in results.summary
    assert not (tmp_path / "ace_couplings.tsv").exists()
