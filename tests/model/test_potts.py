import itertools

import numpy as np
import pytest

from ccdca_hpc.errors import InputError
from ccdca_hpc.model import gauge
from ccdca_hpc.model.alphabet import Alphabet
from ccdca_hpc.model.frequencies import Frequencies
from ccdca_hpc.model.norms import average_product_correction, block_norms, frobenius_norms
from ccdca_hpc.model.potts import PottsModel
from ccdca_hpc.model.sites import Sites

SITES = Sites.of([2, 4, 1, 3])
PAIRS = list(itertools.combinations(range(4), 2))


@pytest.fixture(params=range(3))
def model(request):
    rng = np.random.default_rng(request.param)
    upper = rng.normal(size=(SITES.total, SITES.total)) * SITES.upper()
    return PottsModel(SITES, rng.normal(size=SITES.total), upper + upper.T)


def test_energy_is_the_sum_of_its_terms(model):
    x = [1, 2, 0, 1]
    terms = [model.field(i)[x[i]] for i in range(4)] + [model.coupling(i, j)[x[i], x[j]] for i, j in PAIRS]
    assert model.energies(np.array([x])) == pytest.approx([-sum(terms)])


def test_blocks_are_symmetrised():
    blocks = np.random.default_rng(0).normal(size=(3, 3, 2, 2))
    model = PottsModel.from_blocks(np.zeros((3, 2)), blocks)
    assert model.coupling(0, 2) == pytest.approx((blocks[0, 2] + blocks[2, 0].T) / 2)
    assert not model.coupling(1, 1).any()


def test_gauges_keep_the_distribution_and_meet_their_conditions(model):
    references = np.array([1, 2, 0, 0])
    fixed, centred = gauge.reference_gauge(model, references), gauge.zero_sum_gauge(model)
    for converted in (fixed, centred):
        assert converted.enumerate()[1] == pytest.approx(model.enumerate()[1])
    assert not fixed.fields[SITES.starts + references].any()
    assert not fixed.couplings[SITES.starts + references].any()
    assert SITES.sums(centred.couplings) == pytest.approx(0)
    assert SITES.sums(centred.fields) == pytest.approx(0)
    assert frobenius_norms(fixed) == pytest.approx(block_norms(centred))


def test_named_gauge_states():
    sites, single = Sites.of([2, 3]), np.array([0.4, 0.6, 0.5, 0.2, 0.3])
    alphabet = Alphabet(("-", "A", "C"), np.array([[1, 0, 1], [2, 0, 1]]), np.ones((2, 3)))
    assert gauge.consensus_states(sites, single).tolist() == [1, 0]
    assert gauge.gap_states(alphabet).tolist() == [1, 2]
    assert gauge.grouped_states(sites, single, alphabet).tolist() == [1, 1]
    with pytest.raises(InputError, match="gap gauge"):
        gauge.gap_states(Alphabet.plain("01", 2))


def test_correction_removes_a_constant_background():
    assert average_product_correction(1 - np.eye(5)) == pytest.approx(0)
    assert not average_product_correction(np.zeros((3, 3))).any()


def test_weighted_frequencies(model):
    states, weights = model.enumerate()
    frequencies = Frequencies.of(SITES, states, 7 * weights)
    both = (states[:, 1] == 3) & (states[:, 3] == 1)
    assert frequencies.pair[2 + 3, 7 + 1] == pytest.approx(weights[both].sum())
    assert SITES.block_sums(frequencies.with_pseudocount(0.3).pair) == pytest.approx(1)
    assert SITES.sums(frequencies.with_pseudocount(0.3).connected()) == pytest.approx(0)


def test_a_grouped_state_decodes_by_share():
    alphabet = Alphabet(("A", "C", "G"), np.array([[1, 0, 1]]), np.array([[0.25, 1, 0.75]]))
    states = np.ones((4000, 1), dtype=np.uint8)
    codes = alphabet.decode(states, np.random.default_rng(0))
    assert (alphabet.encode(codes) == states).all()
    assert (codes == 2).mean() == pytest.approx(0.75, abs=0.03)
