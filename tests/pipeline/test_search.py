import numpy as np
import pytest

from ccdca_hpc import ScreenSettings, screen_loci, status
from ccdca_hpc.pairs import patterns
from ccdca_hpc.pipeline import search
from tests.helpers import tables_of


@pytest.mark.parametrize(("surplus", "falls_back"), [(3, False), (0.05, True)])
def test_a_guessed_floor_loses_no_pair(tmp_path, monkeypatch, surplus, falls_back):
    calls, settings = np.random.default_rng(0).integers(2, size=(60, 500)), ScreenSettings(top_pairs=5000)
    screen_loci(calls, tmp_path / "piloted", settings)
    monkeypatch.setattr(patterns, "BLOCK_CONTRASTS", 64)
    monkeypatch.setattr(search, "MOST_PILOT_PAIRS", 0)
    monkeypatch.setattr(search, "GUESS_SURPLUS", surplus)
    screen_loci(calls, tmp_path / "guessed", settings)
    assert ("screen pilot" in [stage.name for stage in status(tmp_path / "guessed").stages]) == falls_back
    assert tables_of(tmp_path / "guessed") == tables_of(tmp_path / "piloted")
