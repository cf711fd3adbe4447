import numpy as np
import pytest

import ccdca_hpc
from ccdca_hpc import Execution, Input, InputError, ScreenSettings, Settings, read_results, run, screen_loci
from ccdca_hpc.simulate.population import GENOME_LENGTH, simulate_population
from tests.helpers import ccdca, read_table, tables_of, write_fasta


@pytest.fixture(scope="module")
def population():
    return simulate_population(120, 600, 5, seed=3)


def given(population, order=slice(None)):
    names = np.array([f"s{n}" for n in range(len(population.letters))])
    return Input(
        population.letters[order], positions=population.positions, genome_length=GENOME_LENGTH,
        sample_names=names[order].tolist(),
    )  # fmt: skip


def couplings(results):
    links = results["links"]
    return dict(
        zip(zip(links["pos1"].tolist(), links["pos2"].tolist(), strict=True), links["coupling"], strict=True)
    )


def test_tables_keep_their_contract(undisturbed):
    results = read_results(undisturbed)
    for name, ranked_by in (("links", "score"), ("correlations", "mi")):
        rows, table = read_table(undisturbed / f"{name}.tsv"), results[name]
        assert [int(row["pos1"]) for row in rows] == table["pos1"].tolist()
        assert len(rows) == 100_000
        assert (table["pos1"] < table["pos2"]).all()
        assert (table["distance"] > results.summary["min_distance"]).all()
        assert np.array_equal(
            np.lexsort((table["pos2"], table["pos1"], -table[ranked_by])), np.arange(len(rows))
        )
    assert results.provenance["version"] == ccdca_hpc.VERSION
    assert results.provenance["settings"]["max_missing"] == 0.15
    assert len(results.provenance["fingerprint"]) == 64


@pytest.mark.parametrize(
    ("ranks", "options"), [(None, ["--threads", 3, "--memory", "500M"]), (2, []), (3, [])]
)
def test_ranks_and_threads_change_nothing(small_input, undisturbed, tmp_path, ranks, options):
    ccdca("run", *small_input, *options, "-o", tmp_path, ranks=ranks)
    assert ccdca_hpc.status(tmp_path).ranks == (ranks or 1)
    assert tables_of(tmp_path) == tables_of(undisturbed)


def test_a_store_gives_what_its_alignment_does(small_input, undisturbed, tmp_path):
    ccdca("import", *small_input, "-o", tmp_path / "snps.h5")
    run(tmp_path / "snps.h5", tmp_path / "out")
    assert tables_of(tmp_path / "out") == tables_of(undisturbed)


def test_the_order_of_samples_changes_nothing(population, tmp_path):
    run(given(population), tmp_path / "a")
    run(given(population, np.random.default_rng(0).permutation(120)), tmp_path / "b")
    assert tables_of(tmp_path / "a") == tables_of(tmp_path / "b")


def test_a_compressed_run_has_the_full_runs_couplings(population, tmp_path):
    full = couplings(run(given(population), tmp_path / "full", Settings(max_rows=10**6)))
    results = run(given(population), tmp_path / "compressed", Settings(top_pairs=60))
    assert results.summary["fitted_loci"] <= 120
    assert any("compressed" in warning for warning in results.warnings)
    assert max(abs(full[pair] - value) for pair, value in couplings(results).items()) < 1e-3 * max(
        full.values()
    )


def test_shared_missing_calls_do_not_rank(tmp_path):
    rng = np.random.default_rng(0)
    calls = (rng.random((600, 80)) < 0.3).astype(int)
    calls[:, 70] = calls[:, 10] ^ (rng.random(600) < 0.2)
    calls[np.ix_(rng.random(600) < 0.12, [30, 50])] = -1
    results = run(calls, tmp_path)
    assert (results["correlations"]["pos1"][0], results["correlations"]["pos2"][0]) == (31, 51)
    ranked = list(couplings(results))
    assert ranked[0] == (11, 71)
    assert ranked.index((31, 51)) > 100


def test_unconverged_loci_are_reported(population, tmp_path):
    results = run(given(population), tmp_path, Settings(max_iterations=1))
    assert results.summary["unconverged_loci"] == (~results["loci"]["converged"]).sum() > 0
    assert not results["links"]["converged"].all()
    assert any("did not converge" in warning for warning in results.warnings)


def test_the_screen_by_correlation(tmp_path):
    calls = (np.random.default_rng(0).random((90, 70)) < 0.3).astype(int)
    table = screen_loci(calls, tmp_path, ScreenSettings(statistic="correlation", top_pairs=50))[
        "correlations"
    ]
    assert table["correlation"] == pytest.approx(
        np.sort(np.abs(np.triu(np.corrcoef(calls.T), 1)), None)[::-1][:50]
    )


def test_what_the_filters_drop_is_said(tmp_path):
    letters = np.full((100, 6), b"A")
    letters[:7, 0] = letters[:6, 1] = letters[:50, 2] = letters[:50, 3] = letters[::2, 5] = b"C"
    letters[:15, 2] = letters[:16, 3] = b"N"
    letters[0, 5] = b"G"
    done = ccdca(
        "screen", write_fasta(tmp_path / "a.fa", letters), "--min-frequency", 0.07, "-o", tmp_path / "out"
    )
    assert "constant, 1; more than 15% of calls missing, 1; no second allele at 7%, 1" in done.stderr
    loci = read_results(tmp_path / "out")["loci"]
    assert (loci["pos"].tolist(), loci["alleles"].tolist()) == ([1, 3, 6], [2, 2, 3])


@pytest.mark.parametrize(
    ("settings", "execution", "message"),
    [
        (Settings(min_frequency=0.5, max_missing=0), None, "fewer than two loci pass"),
        (Settings(min_distance=2_000_000), None, "lower --min-distance"),
        (None, Execution(memory="20M"), r"need about \d+M for each rank.*ask for \d+M"),
    ],
)
def test_a_job_that_cannot_work_leaves_nothing(population, tmp_path, settings, execution, message):
    with pytest.raises(InputError, match=message):
        run(given(population), tmp_path / "out", settings, execution)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("shape", [(3, 2), (4, 300), (300, 2), (33, 33)])
def test_odd_shapes(tmp_path, shape):
    calls = np.random.default_rng(0).integers(3, size=shape)
    calls[:2] = [[0], [1]]
    links = run(calls, tmp_path)["links"]
    assert len(links["pos1"]) == shape[1] * (shape[1] - 1) // 2
    assert np.isfinite(links["score"]).all()


def test_one_process_needs_no_mpi(small_input, tmp_path):
    ccdca("screen", *small_input, "-o", tmp_path, env={"MPI4PY_LIBMPI": "no-such-library"})
    assert (tmp_path / "correlations.tsv").exists()


def test_the_demo_finds_planted_pairs(tmp_path):
    found = int(ccdca("demo", "-o", tmp_path).stdout.splitlines()[-1].split()[0])
    assert found >= 10


def test_the_screen_and_the_links_do_not_wait_for_each_other(undisturbed):
    """Or the screen could not run behind the serial steps, and many ranks would idle."""
    awaited = []
    stages = ccdca_hpc.status(undisturbed).stages
    for stage in stages:
        awaited.append({stage.name}.union(*(awaited[earlier] for earlier in stage.follows)))
    by_name = {stage.name: names for stage, names in zip(stages, awaited, strict=True)}
    assert "linkage" not in by_name["fit"]
    assert "screen" not in by_name["report"]
    assert "fit" not in by_name["aracne"]
    assert by_name["write"] == set(by_name)


def test_a_distance_that_leaves_no_pairs_is_refused_before_any_fit(population, tmp_path):
    with pytest.raises(InputError, match="no two loci are more than"):
        run(given(population), tmp_path / "out", Settings(min_distance=GENOME_LENGTH), Execution(threads=2))
    assert not (tmp_path / "out").exists()
