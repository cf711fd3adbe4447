import numpy as np
import pytest

from ccdca_hpc.model.loci import Loci, Replicon
from ccdca_hpc.model.planes import MISSING
from ccdca_hpc.pairs.lists import Pairs
from ccdca_hpc.scoring.artefacts import hubs, paralogues, shared_missing
from ccdca_hpc.scoring.findings import merge_links
from tests.helpers import genotypes_of


def loci_at(positions):
    return Loci((Replicon("c"),), np.zeros(len(positions), np.int32), np.sort(positions))


def test_only_gaps_in_the_same_samples_are_flagged():
    calls = np.random.default_rng(0).integers(2, size=(4, 100))
    calls[:2, :10] = calls[2, 8:18] = MISSING
    planes = genotypes_of(calls, np.arange(1, 5), 10)[0].planes
    assert shared_missing(planes, np.zeros(3, int), np.arange(1, 4)).tolist() == [True, False, False]


@pytest.mark.parametrize(("kind", "flagged"), [("copy", True), ("inverted copy", True), ("unrelated", False)])
@pytest.mark.parametrize("count", [6, 150])
def test_blocks_with_the_same_spacing_are_paralogues(kind, flagged, count):
    rng = np.random.default_rng(0)
    sites, others = (3 * rng.choice(600, count, replace=False) + 1 for _ in range(2))
    partners = {"copy": sites, "inverted copy": -sites, "unrelated": others}[kind]
    loci = loci_at(np.r_[sites, 50_000 + partners])
    first, second = np.divmod(np.arange(count**2), count)
    links = Pairs(first, second + count, np.ones(count**2))
    assert paralogues(links, merge_links(links, loci, 2000), loci).tolist() == [flagged]


def test_a_block_in_many_top_findings_is_a_hub():
    first = np.r_[np.arange(15) % 2, np.arange(100, 950, 10)]
    leads = Pairs(first, np.arange(1000, 2000, 10), np.ones(100))
    assert hubs(leads, loci_at(1000 * np.arange(1, 2001)), 1500).tolist() == [True] * 15 + [False] * 85
