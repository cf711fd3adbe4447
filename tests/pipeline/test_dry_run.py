from ccdca_hpc import Input, plan_run, read_results
from tests.helpers import ccdca


def test_a_dry_run_leaves_nothing_and_knows_the_size(small_input, undisturbed, tmp_path):
    plan = plan_run(Input(small_input[0], small_input[2], small_input[4]), tmp_path / "out", ranks=4)
    assert not list(tmp_path.iterdir())
    assert plan.loci == read_results(undisturbed).summary["loci"]
    assert 0.5 < plan.disk / sum(path.stat().st_size for path in undisturbed.rglob("*")) < 2
    assert {"screen", "fit", "score"} < set(plan.stage_seconds)


def test_the_command(small_input, tmp_path):
    assert "ranks: 8" in ccdca("run", *small_input, "--dry-run", "--ranks", 8, "-o", tmp_path / "out").stdout
    assert "mpirun -n 8" in ccdca("run", *small_input, "--ranks", 8, "-o", tmp_path / "out", code=2).stderr
