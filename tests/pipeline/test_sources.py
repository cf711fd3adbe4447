"""The forms in which Python callers hold their genotypes."""

import numpy as np
import pytest

from ccdca_hpc import Input, InputError, import_genotypes, screen_loci
from tests.helpers import ccdca, write_fasta

CALLS = np.random.default_rng(0).integers(-1, 2, size=(12, 9))
CALLS[:2] = [[0], [1]]
LETTERS = np.array(list("ACN"))[CALLS]
FORMS = {
    "list": CALLS.tolist(),
    "floats": CALLS.astype(float),
    "NaN": np.where(CALLS < 0, np.nan, CALLS),
    "objects": LETTERS.astype(object),
    "masked": np.ma.array(abs(CALLS).astype(np.uint8), mask=CALLS < 0),
    "masked flags": np.ma.array(CALLS != 0, mask=CALLS < 0),
    "masked letters": np.ma.array(np.array([b"A", b"C"])[CALLS], mask=CALLS < 0),
}


def states_of(store):
    return store.read(slice(store.loci)).planes.states()


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_calls(tmp_path, form):
    plain, other = (
        import_genotypes(calls, tmp_path / name) for name, calls in (("a", CALLS), ("b", FORMS[form]))
    )
    assert other.missing_calls == (CALLS < 0).sum()
    assert np.array_equal(states_of(other), states_of(plain))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([[0, 1], [1], [0, 0]], "rows differ in length"),
        (CALLS / 2, "whole numbers"),
        (np.where(CALLS < 0, -0.5, CALLS), "whole numbers"),
        (CALLS * 256.0, "limit"),
    ],
)
def test_other_forms_are_refused(tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        import_genotypes(source, tmp_path / "a.h5")


def test_an_input_may_hold_a_store(tmp_path):
    store = import_genotypes(abs(CALLS), tmp_path / "a.h5")
    results = screen_loci(Input(store, chromosome="plasmid"), tmp_path / "out")
    assert set(results["loci"]["chrom"]) == {"plasmid"}


def test_only_the_first_rank_imports(tmp_path):
    text = write_fasta(tmp_path / "a.fa", LETTERS.astype("S1")).read_text()
    assert "samples    12" in ccdca("import", "-", "-o", tmp_path / "a.h5", ranks=2, input=text).stdout
