"""Output folders that hold more than one run's own files."""

import shutil

import h5py
import numpy as np
import pytest

from ccdca_hpc import (
    Execution,
    Input,
    InputError,
    Settings,
    import_genotypes,
    plan_run,
    read_results,
    run,
    screen_loci,
    write_report,
)  # fmt: skip
from ccdca_hpc.pipeline import dry_run

CALLS = np.random.default_rng(0).integers(2, size=(40, 30))
OVERWRITE = Execution(overwrite=True)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run(CALLS, folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def files_of(folder):
    return {path.name for path in [*folder.glob("*.*"), *folder.glob("figures/*")]}


def test_no_earlier_table_outlives_its_results(folder):
    shutil.rmtree(folder / "ccdca-work")
    (folder / "figures/mine.png").touch()
    screen_loci(CALLS[1:], folder, execution=OVERWRITE)
    assert files_of(folder) == {"results.h5", "correlations.tsv", "mine.png"}
    (folder / "links.tsv").write_text("mine")
    screen_loci(CALLS[2:], folder, execution=OVERWRITE)
    assert (folder / "links.tsv").read_text() == "mine"


def test_a_report_over_another_run_leaves_none_of_its_tables(folder, tmp_path):
    run(CALLS[1:], tmp_path / "plain", Settings(ace_findings=0))
    assert "ace_couplings.tsv" in files_of(folder)
    write_report(tmp_path / "plain", folder, overwrite=True)
    assert files_of(folder) == files_of(tmp_path / "plain")


def test_a_store_named_like_the_results_is_not_replaced(tmp_path):
    store = import_genotypes(CALLS, tmp_path / "results.h5")
    before = store.path.read_bytes()
    with pytest.raises(InputError, match="also an input"):
        screen_loci(store, tmp_path, execution=OVERWRITE)
    assert store.path.read_bytes() == before


def test_a_runs_own_store_resumes_it_but_is_not_replaced(folder):
    store = folder / "ccdca-work/genotypes.h5"
    before = store.read_bytes()
    with pytest.raises(InputError, match="also an input"):
        run(Input(store, chromosome="other"), folder, execution=OVERWRITE)
    assert run(store, folder).summary["loci"] == 30
    assert store.read_bytes() == before


def test_results_that_h5py_holds_open_can_be_read(folder):
    with h5py.File(folder / "results.h5") as file:
        assert np.array_equal(read_results(folder)["links"]["pos1"], file["links/pos1"])


def test_a_table_given_for_results_is_not_called_damaged_results(folder):
    with pytest.raises(InputError, match="not a ccdca results file"):
        read_results(folder / "links.tsv")


@pytest.mark.parametrize("below", ["", "new/out"])
def test_a_dry_run_writes_only_where_the_run_would(tmp_path, monkeypatch, below):
    used, genome_job = [], dry_run.genome_job
    monkeypatch.setattr(dry_run, "genome_job", lambda *job: used.append(job[2]) or genome_job(*job))
    plan_run(CALLS, tmp_path / below)
    assert used[0].parent == tmp_path.resolve()
    assert not list(tmp_path.iterdir())
