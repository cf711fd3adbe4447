import numpy as np
import pytest

from ccdca_hpc import InputError, Settings, run
from ccdca_hpc.settings.methods import METHODS


@pytest.fixture(scope="module")
def chain():
    """Loci 1–11–21 form a chain, 31 and 36 share only missing calls, and 40 has a third allele."""
    rng = np.random.default_rng(0)
    calls = (rng.random((500, 40)) < 0.4).astype(int)
    for parent, child in ((0, 10), (10, 20)):
        calls[:, child] = calls[:, parent] ^ (rng.random(500) < 0.12)
    calls[:60, [30, 35]], calls[-40:, 39] = -1, 2
    return calls


@pytest.mark.parametrize("method", METHODS[1:])
def test_each_method_ranks_compressed_loci(chain, tmp_path, method):
    results = run(
        chain, tmp_path, Settings(method=method, top_pairs=200, penalty=1e-3 if method == "ace" else None)
    )
    links = results["links"]
    coupling = dict(
        zip(zip(links["pos1"].tolist(), links["pos2"].tolist(), strict=True), links["coupling"], strict=True)
    )
    assert set(list(coupling)[:2]) == {(1, 11), (11, 21)}
    assert coupling[31, 36] < 0.2 * coupling[1, 11]
    # The large pseudocount of the Gaussian model leaves half of an indirect link.
    assert (coupling[1, 21] < 0.3 * coupling[1, 11]) == (method not in ("mi", "gaussian"))
    assert results.summary["compressed"] and (tmp_path / "report.html").exists()
    assert any("count as one" in text for text in results.warnings) == (method in ("tap", "bethe"))


def test_settings_that_a_method_cannot_follow_are_refused():
    for settings in ({"penalty": 1}, {"preset": "ccplm"}):
        with pytest.raises(InputError, match="leave"):
            Settings(method="mean-field", **settings)
