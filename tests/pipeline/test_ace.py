"""The commands ace, sample and check."""

import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from ccdca_hpc import (
    AceSettings,
    CheckSettings,
    ContactSettings,
    Execution,
    InputError,
    SampleSettings,
    check_model,
    predict_contacts,
    read_results,
    run_ace,
    sample_model,
    stored_model,
)
from ccdca_hpc.model.gauge import zero_sum_gauge
from tests.helpers import ENVIRONMENT, ccdca, command_line, read_table, wait_for, write_fasta
from tests.potts_models import exact_samples, random_model

TRUE = random_model([4, 3, 4, 2, 4, 3, 4, 4], 0, scale=0.7)
STATES = exact_samples(TRUE, 3000, 0)
LETTERS = np.array(list("-DEF"), "S1")[STATES]
FIT = "--no-reweight", "--group-below", 0.03


def outputs(folder):
    return {name: (folder / name).read_bytes() for name in ("model.j", "model.sce", "parameters.tsv")}


@pytest.fixture(scope="module")
def fasta(tmp_path_factory):
    return write_fasta(tmp_path_factory.mktemp("family") / "family.fasta", LETTERS)


@pytest.fixture(scope="module")
def fitted(fasta):
    assert (
        ": confirmed below 1" in ccdca("ace", fasta, *FIT, "--threads", 1, "-o", fasta.parent / "fit").stdout
    )
    return fasta.parent / "fit"


def test_ranks_and_a_kill_change_nothing(fasta, fitted, tmp_path):
    line = command_line("ace", fasta, *FIT, "-o", tmp_path)
    with subprocess.Popen(line, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as job:
        wait_for(lambda: sum(path.stat().st_size for path in tmp_path.rglob("*.tasks")) > 30_000)
        os.kill(job.pid, signal.SIGKILL)
    ccdca("ace", fasta, *FIT, "-o", tmp_path, ranks=3)
    assert outputs(tmp_path) == outputs(fitted)


def test_other_settings_reuse_nothing_wrongly(fasta, fitted, tmp_path):
    ccdca("ace", fasta, *FIT, "--gamma", 0.1, "--threshold", 0.01, "--no-refine", "-o", tmp_path)
    assert "--overwrite" in ccdca("ace", fasta, *FIT, "-o", tmp_path, code=2).stderr
    ccdca("ace", fasta, *FIT, "--overwrite", "-o", tmp_path)
    assert outputs(tmp_path) == outputs(fitted)


@pytest.mark.parametrize("gauge", ["consensus", "gap", "grouped", "ddDD-EFF"])
def test_the_invariant_penalty_gives_one_model_in_any_gauge(fasta, tmp_path, gauge):
    def energies(name):
        settings = AceSettings(
            no_reweight=True, gauge=name, gauge_invariant=True, threshold=0, no_refine=True
        )
        model = stored_model(run_ace(fasta, tmp_path / name, settings))
        found = model.energies(model.alphabet.encode(codes))
        return model, found - found.mean()

    codes = np.array([0, 3, 4, 5])[STATES[:200]]
    model, found = energies(gauge)
    assert found == pytest.approx(energies("consensus")[1], abs=0.03)  # the fields' penalty has a gauge
    assert (model.alphabet.state_of[:, 0] == 0).all() == (gauge == "gap")


def test_only_diverse_alignments_are_reweighted(fasta, tmp_path):
    quick = AceSettings(threshold=1, no_refine=True, max_gaps=1)
    neighbours = ((STATES[:, None] == STATES).sum(axis=2) >= 7).sum(axis=1)
    assert run_ace(fasta, tmp_path / "a", quick).summary["samples"] == pytest.approx((1 / neighbours).sum())
    assert run_ace(STATES, tmp_path / "b", quick).summary["samples"] == 3000
    one_population = np.hstack([LETTERS[:300], np.full((300, 32), b"W")])
    assert run_ace(one_population, tmp_path / "c", quick).summary["samples"] == 300


def test_a_conserved_site_is_fitted(tmp_path):
    results = run_ace(np.column_stack([STATES[:, :3], np.ones(3000, int)]), tmp_path)
    assert results.summary["converged"]
    assert np.isfinite(results["parameters"]["error"]).all()


def test_samples_energies_and_mutations(fasta, fitted, tmp_path):
    ccdca(
        "sample",
        fitted,
        "--count",
        3000,
        "--energies",
        fasta,
        "--mutate",
        "isolate_1",
        "-o",
        tmp_path / "a",
        ranks=2,
    )
    drawn = read_results(tmp_path / "a")
    letters = drawn["samples"]["symbols"].astype("S1")[drawn["samples"]["codes"]]
    assert (letters == b"D").mean(axis=0) == pytest.approx((LETTERS == b"D").mean(axis=0), abs=0.04)
    assert np.corrcoef(drawn["energies"]["energy"], TRUE.energies(STATES))[0, 1] > 0.95
    again = sample_model(
        fitted, tmp_path / "b", SampleSettings(count=3000, energies=tmp_path / "a" / "samples.fasta")
    )
    assert again["energies"]["energy"] == pytest.approx(drawn["samples"]["energy"])

    mutation, mutant = read_table(tmp_path / "a" / "mutations.tsv")[43], LETTERS[[1, 1]]
    mutant[1, int(mutation["site"]) - 1] = mutation["to"]
    pair = sample_model(fitted, tmp_path / "c", SampleSettings(count=0, energies=mutant))["energies"][
        "energy"
    ]
    assert pair[1] - pair[0] == pytest.approx(float(mutation["delta_energy"]), abs=1e-5)


def test_check_passes_a_good_model_and_fails_a_bad_one(fasta, fitted, tmp_path):
    assert (
        "reproduces the data" in ccdca("check", fitted, fasta, "--no-reweight", "-o", tmp_path / "a").stdout
    )
    assert min(read_results(tmp_path / "a").summary["pearson"].values()) > 0.9
    assert (tmp_path / "a" / "check.png").read_bytes().startswith(b"\x89PNG")
    files = fitted / "model.j", fitted / "model.p"
    assert (
        check_model(*files, tmp_path / "b", CheckSettings(samples=3000, gamma=1 / 3000)).summary["verdict"]
        == "passes"
    )
    assert check_model(zero_sum_gauge(TRUE), STATES, tmp_path / "c").summary["errors"][0] < 1.5
    assert (
        check_model(random_model(TRUE.sites.sizes, 1), STATES, tmp_path / "d").summary["verdict"] == "fails"
    )


def test_model_j_keeps_the_symbols_of_its_fit(tmp_path):
    states = np.random.default_rng(0).random((200, 4)) < 0.8  # so that the reference is 1, not 0
    run_ace(states, tmp_path / "fit", AceSettings(threshold=1, no_refine=True))
    scored = SampleSettings(count=0, energies=states)
    by_folder = sample_model(tmp_path / "fit", tmp_path / "a", scored)["energies"]["energy"]
    by_file = sample_model(tmp_path / "fit" / "model.j", tmp_path / "b", scored)["energies"]["energy"]
    assert by_file == pytest.approx(by_folder, abs=1e-5)


def test_results_never_replace_their_model(fasta, fitted):
    before, overwrite = outputs(fitted), Execution(overwrite=True)
    with pytest.raises(InputError, match="holds the model"):
        sample_model(fitted, fitted, execution=overwrite)
    with pytest.raises(InputError, match="holds the model"):
        check_model(fitted / "model.j", fasta, fitted, execution=overwrite)
    assert outputs(fitted) == before


def test_a_model_of_contacts_keeps_its_columns_and_gaps(tmp_path):
    letters = np.array(list("CDEF"), "S1")[STATES[:600]]
    letters[0, 1] = letters[400:, 4:] = b"-"
    family = write_fasta(tmp_path / "family.fasta", letters)
    fit = predict_contacts(family, tmp_path / "fit", ContactSettings(focus="isolate_0", no_reweight=True))
    whole = sample_model(fit, tmp_path / "a", SampleSettings(count=0, energies=family))
    cut = sample_model(fit, tmp_path / "b", SampleSettings(count=0, energies=np.delete(letters, 1, axis=1)))
    assert np.array_equal(whole["energies"]["energy"], cut["energies"]["energy"])
    assert set(whole["mutations"]["site"]) == {1, 3, 4, 5, 6, 7, 8}
    checked = check_model(
        fit, family, tmp_path / "c", CheckSettings(no_reweight=True, count=2000, max_sweeps=64)
    )
    assert checked.summary["samples"] == 600
    assert np.isclose(checked["frequencies"]["data"], 1 / 3).sum() >= 4  # the gaps of the last four columns


def test_input_that_does_not_fit_is_refused(fasta, fitted, tmp_path):
    frequencies = fitted / "model.p"
    for call, message in (
        (lambda out: run_ace(frequencies, out), "give --samples"),
        (lambda out: run_ace(frequencies, out, AceSettings(samples=9, gauge="gap")), "leave out --gauge"),
        (lambda out: run_ace(fasta, out, AceSettings(gauge="DD")), "sequence of 8"),
        (lambda out: run_ace(STATES[:, :1], out), "at least two"),
        (lambda out: run_ace(LETTERS[:1], out), "one sample"),
        (lambda out: run_ace(np.eye(4, 4000, dtype=int), out), "over the limit"),
        (lambda out: check_model(fitted, LETTERS[:, :5], out), "5 sites"),
        (lambda out: check_model(shutil.copy(fitted / "model.j", tmp_path), fasta, out), "no state for"),
        (lambda out: sample_model(frequencies, out), "not a model"),
        (lambda out: sample_model(fitted, out, SampleSettings(mutate="nobody")), "--mutate"),
    ):
        with pytest.raises(InputError, match=message):
            call(tmp_path / "out")
        assert not (tmp_path / "out" / "results.h5").exists()
