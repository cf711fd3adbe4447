"""The scripts of jobs/, on a real two-node SLURM cluster where one can be started."""

import shlex
import shutil
import subprocess

import pytest

from ccdca_hpc import InputError, Resources, job_script
from tests.helpers import (
    ENVIRONMENT,
    ROOT,
    ccdca,
    command_line,
    execute,
    launcher,
    tables_of,
    write_population,
)

WITH_SLURM = ROOT / "scripts/with-slurm"
UNTIL_IDLE = 'while [ -n "$(squeue -h)" ]; do sleep 0.2; done'
OPEN_MPI = {"MPI4PY_LIBMPI": "libmpi.so.40"}


@pytest.fixture(scope="module")
def slurm():
    if subprocess.run([WITH_SLURM, "true"], capture_output=True).returncode:
        pytest.skip("SLURM cannot be started here")

    def on_cluster(folder, script, env=None):
        script = f"{script}\n{UNTIL_IDLE}\nscontrol -o show jobs > jobs"
        execute([WITH_SLURM, "bash", "-c", script], cwd=folder, env=env)
        logs = "".join(path.read_text() for path in folder.glob("slurm-*.out"))
        jobs = (folder / "jobs").read_text().splitlines()
        assert all("JobState=COMPLETED" in job for job in jobs), logs
        return logs, jobs

    return on_cluster


def write_job(folder, small_input, *resources, env=None):
    command = "run", *small_input, "-o", "the out"
    job = ccdca("jobs", "--cores", 1, "--partition", "debug", *resources, *command, env=env)
    (folder / "job.sbatch").write_text(job.stdout)


def test_the_mpi_job(slurm, small_input, undisturbed, tmp_path):
    launcher(2)
    slurm(
        tmp_path,
        f"sbatch --cpus-per-task=1 {ROOT}/jobs/mpi.sbatch run {' '.join(map(str, small_input))} -o out",
    )
    assert tables_of(tmp_path / "out") == tables_of(undisturbed)
    assert "ranks: 2" in ccdca("status", tmp_path / "out").stdout


def test_the_open_mpi_job(slurm, small_input, undisturbed, tmp_path):
    if not shutil.which("mpirun.openmpi"):
        pytest.skip("no Open MPI")
    # Not --mpi=list, which names the plugin even if its library is missing.
    tried = subprocess.run([WITH_SLURM, "srun", "--mpi=pmix", "true"], capture_output=True, text=True)
    if "Invalid MPI type" in tried.stderr:
        pytest.skip("SLURM has no pmix plugin")
    write_job(tmp_path, small_input, "--nodes", 2, env=OPEN_MPI)
    assert "\nplugin=pmix" in (tmp_path / "job.sbatch").read_text()
    _, [job] = slurm(tmp_path, "sbatch job.sbatch", env=OPEN_MPI)
    assert " NodeList=node[1-2] " in job
    assert "ranks: 2" in ccdca("status", tmp_path / "the out").stdout
    assert tables_of(tmp_path / "the out") == tables_of(undisturbed)


@pytest.mark.parametrize("resources", [("--nodes", 2), ("--array", 2)], ids=["mpi", "array"])
def test_a_warned_job_requeues_itself_and_ends(slurm, small_input, undisturbed, tmp_path, resources):
    launcher(2)
    write_job(tmp_path, small_input, *resources)
    warn = {
        "--nodes": "until ls the*/*/*.tasks; do sleep 0.02; done; scancel --signal=USR1 1",
        # The first array is job 2. Its first part is short, so it is held still until the warning has come.
        "--array": """
            until part=$(pgrep -f '^[^ ]*python[^ ]* -P -m ccdca_hpc.* 1/2$') && grep -q numpy /proc/$part/maps
            do sleep 0.01; done
            kill -STOP $part; scancel --signal=USR1 2_1; sleep 1; kill -CONT $part""",
    }
    logs, jobs = slurm(tmp_path, f"sbatch job.sbatch\n{warn[resources[0]]}")
    assert "stopped by SIGUSR1" in logs
    assert any("Restarts=1" in job for job in jobs)
    assert tables_of(tmp_path / "the out") == tables_of(undisturbed)


def test_jobs_submitted_from_within_a_step_of_an_array_task(slurm, tmp_path):
    """They inherit its variables, which tell of two ranks and of part 3."""
    screen = ["screen", *write_population(tmp_path, 60, 300), "-o"]
    (tmp_path / "array.sbatch").write_text(ccdca("jobs", "--array", 1, "--cores", 1, *screen, "a").stdout)
    (tmp_path / "plain.sbatch").write_text(f"#!/bin/bash\n{shlex.join(command_line(*screen, 'b'))}\n")
    submit = "((SLURM_PROCID)) || { sbatch array.sbatch; sbatch plain.sbatch; }"
    (tmp_path / "outer.sbatch").write_text(f"#!/bin/bash\nsrun --mpi=pmi2 bash -c '{submit}'\n")
    slurm(tmp_path, "sbatch --array=3 --ntasks=2 outer.sbatch")
    assert (tmp_path / "a/correlations.tsv").read_bytes() == (tmp_path / "b/correlations.tsv").read_bytes()


def test_a_launch_that_fails_silently_fails_the_job(tmp_path):
    (tmp_path / "srun").symlink_to(shutil.which("true"))
    env = {"PATH": f"{tmp_path}:{ENVIRONMENT['PATH']}", "SLURM_JOB_ID": "1"}
    done = execute(["bash", ROOT / "jobs/mpi.sbatch", "demo"], code=1, env=env, cwd=tmp_path)
    assert "srun started no rank" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["srun"]


def test_the_plugin_follows_the_mpi_library():
    job = "jobs", "run", "a.fa", "-o", "out"
    assert "no MPI library" in ccdca(*job, env={"MPI4PY_LIBMPI": "/absent"}).stderr
    if shutil.which("mpirun.openmpi"):
        assert "\nplugin=pmix" in ccdca(*job, env=OPEN_MPI).stdout


def test_a_scripts_arguments_stay_text(tmp_path):
    awkward = ["run", "a b'$(touch x)\nplugin=1\n#SBATCH --mem=1", "-o", "`touch x`\\1"]
    head = job_script(awkward, Resources(mpi_plugin="pmi2")).split("\nplugin=pmi2")[0]
    done = execute(["bash", "-c", head + '\nprintf "%s\\0" "$@"'], cwd=tmp_path)
    assert done.stdout.split("\0")[:-1] == awkward
    with pytest.raises(InputError, match="--partition"):
        Resources(partition="a\ntouch x")


def test_a_slip_in_the_command_shows_before_it_is_queued():
    assert "--top-pair" in ccdca("jobs", "run", "a.fa", "-o", "out", "--top-pair", 3, code=2).stderr


def test_the_snakemake_example(small_input, undisturbed, tmp_path):
    snakemake = shutil.which("snakemake", path=ENVIRONMENT["PATH"]) or pytest.skip("no Snakemake")
    config = f"alignment={small_input[0]}", f"positions={small_input[2]}", f"genome_length={small_input[4]}"
    execute([snakemake, "-s", ROOT / "jobs/Snakefile", "--cores", "2", "--config", *config], cwd=tmp_path)
    assert tables_of(tmp_path / "couplings") == tables_of(undisturbed)
