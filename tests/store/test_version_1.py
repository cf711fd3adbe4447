"""Files of format version 1, which every later release must open. Never write them again."""

import hashlib

from ccdca_hpc import export_results, read_results, screen_loci, write_report
from ccdca_hpc.store.genotypes import Store
from tests.helpers import ROOT, read_table

FIXTURES = ROOT / "tests/fixtures/v1"


def test_the_store_opens_whole(tmp_path):
    store = Store.open(FIXTURES / "genotypes.h5")
    states = store.read(slice(0, store.loci)).planes.states()
    assert states.shape == (112, 40)
    assert hashlib.sha256(states.tobytes()).hexdigest().startswith("15149c5bf2cc6c2a")
    assert screen_loci(store.path, tmp_path).summary["samples"] == 40


def test_the_results_give_their_tables_again(tmp_path):
    assert read_results(FIXTURES).provenance["settings"]["max_rows"] == 40
    write_report(FIXTURES, tmp_path / "report")
    for old, new in zip(
        read_table(FIXTURES / "links.tsv"), read_table(tmp_path / "report/links.tsv"), strict=True
    ):
        assert old.items() <= new.items()
    assert export_results(FIXTURES, tmp_path / "exported")
