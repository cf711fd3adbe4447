import numpy as np
import pytest

from ccdca_hpc import (
    Bacteria,
    ContactSettings,
    ErdosRenyi,
    InputError,
    PowerLaw,
    SherringtonKirkpatrick,
    predict_contacts,
    simulate_system,
)
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.ising import spin_couplings
from ccdca_hpc.pipeline.simulating import true_model
from ccdca_hpc.store.potts import stored_model
from tests.helpers import ccdca, read_table


def couplings_of(system):
    return spin_couplings(true_model(system))[np.triu_indices(system.sites, 1)]


def test_couplings_follow_their_laws():
    assert couplings_of(SherringtonKirkpatrick(sites=300, beta=0.6)).var() == pytest.approx(0.002, rel=0.03)
    values = couplings_of(PowerLaw(sites=300, beta=0.6))
    assert np.mean(values**2) == pytest.approx(0.002) and abs(np.sign(values).mean()) < 0.02
    assert 1 + 1 / np.log(np.abs(values) / np.abs(values).min()).mean() == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize(
    "system",
    [SherringtonKirkpatrick(20_000, 8), PowerLaw(20_000, 8), ErdosRenyi(20_000, 5, states=3, density=0.5)],
)
def test_samples_follow_the_stored_model(system, tmp_path):
    model = stored_model(simulate_system(system, tmp_path))
    found = Frequencies.of(model.sites, np.loadtxt(tmp_path / "samples.txt", int))
    np.testing.assert_allclose(found.pair, Frequencies.of(model.sites, *model.enumerate()).pair, atol=0.02)


@pytest.mark.parametrize("method", ["tap", "bethe", "plm"])
def test_the_strongest_couplings_come_back(method, tmp_path):
    truth = simulate_system(PowerLaw(20_000, 30, beta=0.03), tmp_path / "data")["couplings"]
    found = predict_contacts(tmp_path / "data/samples.txt", tmp_path / "out", ContactSettings(method))[
        "contacts"
    ]
    assert (found["i"][0], found["j"][0]) == (truth["i"][0], truth["j"][0])
    assert found["norm"][0] == pytest.approx(truth["norm"][0], rel=0.2)


def test_a_population_is_written_with_its_pairs(tmp_path):
    ccdca("simulate", "population", "--samples", 30, "--sites", 300, "--pairs", 4, "-o", tmp_path)
    positions, planted = (tmp_path / "snps.pos").read_text().split(), read_table(tmp_path / "couplings.tsv")
    assert len(planted) == 4 and {row[end] for row in planted for end in ("pos1", "pos2")} <= set(positions)
    assert [len(line) for line in (tmp_path / "snps.fasta").read_text().split()[1::2]] == [300] * 30
    with pytest.raises(InputError, match="raise --sites"):
        Bacteria(sites=200, pairs=50)
