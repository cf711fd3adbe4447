"""Against the outputs of the ACE program."""

import lzma
from dataclasses import astuple

import numpy as np
import pytest

from ccdca_hpc.ace.errors import ErrorScale
from ccdca_hpc.ace.expansion import Rules, expand
from ccdca_hpc.ace.problem import Penalty, Problem
from ccdca_hpc.ace.table import ClusterTable
from ccdca_hpc.ace.verdict import Judge
from ccdca_hpc.formats.ace_files import read_frequencies, read_parameters
from ccdca_hpc.pipeline.ace import run_ace
from ccdca_hpc.settings.ace import AceSettings, Chains
from tests.potts_models import exact_frequencies

CASES = {
    "potts7-exact": {},
    "potts7-gi-exact": {"gauge_invariant": True},
    "ising8-exact": {},
    "potts7-strict": {},
    "potts7-gi-strict": {"gauge_invariant": True},
    "potts7-lax": {"lax": 3},
    "ising8-gauss": {"gaussian_reference": True},
}


@pytest.fixture(scope="module")
def folder(shared):
    return shared / "reference" / "ace"


@pytest.fixture(scope="module")
def p7(folder):
    return Problem(read_frequencies(folder / "p7.p"), 4130, Penalty(0.0002))


def numbers(path):
    return np.array(path.read_text().split(), float)


@pytest.mark.parametrize("name", CASES)
def test_small_cases(folder, tmp_path, name):
    line, data = numbers(folder / f"{name}.sce"), folder / f"{name.partition('-')[0]}.p"
    settings = AceSettings(samples=500, gamma=0.002, threshold=line[0], no_refine=True, **CASES[name])
    results = run_ace(data, tmp_path, settings)
    assert numbers(tmp_path / "model.sce")[4:] == pytest.approx(line[4:], abs=2e-6)
    assert numbers(tmp_path / "model.j") == pytest.approx(numbers(folder / f"{name}.j"), abs=1e-5)
    if "exact" not in name:  # those errors are the original's own noise
        problem = Problem(read_frequencies(data), 500, Penalty(**results.summary["penalty"]))
        model = problem.listing.take(exact_frequencies(read_parameters(tmp_path / "model.j")).pair)
        errors = ErrorScale(problem).measure(results["parameters"]["value"], model, 0 * model).estimate
        assert astuple(errors) == pytest.approx(line[1:4], abs=0.02)


@pytest.mark.parametrize("name", ["potts7", "ising8"])
def test_an_alignment_gives_the_same_frequencies(folder, tmp_path, name):
    settings = AceSettings(no_reweight=True, group_below=0, threshold=1, no_refine=True)
    run_ace(folder / f"{name}.fasta", tmp_path, settings)
    assert numbers(tmp_path / "model.p") == pytest.approx(numbers(folder / f"{name}.p"))


def test_p7_at_the_fixed_threshold(folder, p7):
    table = ClusterTable(p7)
    expansion = expand(table, 1.338016e-05, Rules())
    assert (expansion.largest, expansion.computed, expansion.selected_count) == (6, 20_293, 4_773)
    assert expansion.entropy == pytest.approx(11.69706, abs=5e-6)
    assert expansion.parameters == pytest.approx(numbers(folder / "p7-fixed.j"), abs=1e-4)
    levels = zip(table.levels[1:], expansion.selected[1:], strict=True)
    selected = {tuple(members) for level, rows in levels for members in level.members[rows].tolist()}
    assert selected == {
        tuple(map(int, line.split())) for line in (folder / "p7-fixed.cl").read_text().splitlines()
    }
    for line in np.loadtxt(folder / "p7-sweep.sce")[:230:23]:
        expansion = expand(table, line[0], Rules())
        found = expansion.entropy, expansion.largest, expansion.computed, expansion.selected_count
        assert found == pytest.approx(line[4:], abs=1e-5)


def test_the_lucky_stop_of_the_original_does_not_pass(folder, p7):
    judge = Judge(p7, Chains())
    assert judge.test(numbers(folder / "p7-fixed.j")).errors.low.maximum > 1
    refined = np.array(lzma.decompress((folder / "p7-qls.j.xz").read_bytes()).split(), float)
    assert astuple(judge.measure(refined, 3e6).errors.estimate) == pytest.approx(
        (0.135, 0.086, 0.96), rel=0.2
    )
