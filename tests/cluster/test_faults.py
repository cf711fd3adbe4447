"""What a cluster does to a job, done to the real command."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

from tests.helpers import ENVIRONMENT, ROOT, ccdca, command_line, execute, tables_of, wait_for


def one_error(done):
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("ccdca:")]
    assert "Traceback" not in done.stderr
    return line


def in_namespace(setup, line):
    """With mounts of its own."""
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode
    ):
        pytest.skip("cannot mount")
    return ["unshare", "-m", "sh", "-c", f'{setup} && exec "$@"', "-", *line]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGKILL])
def test_a_signalled_run_resumes(small_input, undisturbed, tmp_path, number):
    arguments = "run", *small_input, "-o", tmp_path
    job = subprocess.Popen(command_line(*arguments), env=ENVIRONMENT, stderr=subprocess.DEVNULL)
    wait_for(lambda: any(path.stat().st_size > 2e6 for path in tmp_path.glob("*/*.tasks")))
    job.send_signal(number)
    killed = number == signal.SIGKILL
    assert job.wait() == (-number if killed else 75)
    assert not list(tmp_path.glob("*.tsv"))
    assert json.loads(ccdca("status", tmp_path, "--json").stdout)["state"] == (
        "killed" if killed else "stopped"
    )
    ccdca(*arguments)
    assert tables_of(tmp_path) == tables_of(undisturbed)


def test_random_kills_of_ranks(tmp_path):
    command_line(ranks=1)  # skips without MPI
    script = ROOT / "scripts/kill_and_resume.py"
    execute(
        [sys.executable, script, "--kills", "5", "--samples", "100", "--loci", "2500", "--folder", tmp_path]
    )


def test_a_file_size_limit_is_named_and_the_run_resumes(small_input, undisturbed, tmp_path):
    arguments = "run", *small_input, "-o", tmp_path
    done = ccdca(
        *arguments, code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))
    )
    assert "free some space" in one_error(done)
    assert "free some space" in ccdca("status", tmp_path).stdout
    ccdca(*arguments)
    assert tables_of(tmp_path) == tables_of(undisturbed)


@pytest.mark.parametrize("size", ["40k", "3m"])
def test_a_full_disk(small_input, tmp_path, size):
    line = command_line("run", *small_input, "-o", tmp_path / "out")
    done = execute(in_namespace(f"mount -t tmpfs -o size={size} none {tmp_path}", line), code=1)
    assert f"{tmp_path}/out" in one_error(done)
    assert "No space left" in one_error(done)


def test_a_read_only_folder(small_input, tmp_path):
    line = command_line("run", *small_input, "-o", tmp_path)
    assert "Read-only" in one_error(
        execute(in_namespace(f"mount -t tmpfs -o ro none {tmp_path}", line), code=1)
    )


def test_a_damaged_store_is_named_once_under_mpi(small_input, tmp_path):
    store = tmp_path / "snps.h5"
    ccdca("import", *small_input, "-o", store)
    data = bytearray(store.read_bytes())
    data[len(data) * 2 // 3] ^= 1
    store.write_bytes(data)
    assert f"{store}: damaged" in one_error(ccdca("run", store, "-o", tmp_path / "out", ranks=2, code=2))


def test_damaged_checkpoints_are_redone(small_input, undisturbed, tmp_path):
    shutil.copytree(undisturbed, tmp_path / "out")
    for path in (*tmp_path.glob("out/*/*.tasks"), *tmp_path.glob("out/*/genotypes.h5")):
        data = bytearray(path.read_bytes())
        for place in range(len(data) // 9, len(data), len(data) // 5):
            data[place] ^= 4
        path.write_bytes(data[: len(data) * 9 // 10])
    (tmp_path / "out/links.tsv").unlink()
    ccdca("run", *small_input, "-o", tmp_path / "out")
    assert tables_of(tmp_path / "out") == tables_of(undisturbed)


def test_changed_input_is_refused(small_input, undisturbed, tmp_path):
    changed = tmp_path / "snps.fasta"
    changed.write_bytes(small_input[0].read_bytes().replace(b"AC", b"CA", 1))
    assert "other input" in one_error(ccdca("run", changed, *small_input[1:], "-o", undisturbed, code=2))


def test_a_wrong_launcher_is_refused(small_input, tmp_path):
    done = ccdca("run", *small_input, "-o", tmp_path / "out", env={"SLURM_STEP_NUM_TASKS": "2"}, code=2)
    assert "2 processes were started" in one_error(done)
    assert not (tmp_path / "out").exists()


def test_open_mpi(small_input, undisturbed, tmp_path):
    mpirun = shutil.which("mpirun.openmpi") or pytest.skip("no Open MPI beside the default library")
    line = [mpirun, "-n", "2", *command_line("run", *small_input, "-o", tmp_path)]
    execute(line, env={"MPI4PY_LIBMPI": "libmpi.so.40", "OMPI_MCA_btl": "self,vader"})
    assert tables_of(tmp_path) == tables_of(undisturbed)
    assert json.loads(ccdca("status", tmp_path, "--json").stdout)["ranks"] == 2


def test_progress_is_a_bar_only_on_a_terminal():
    script = (
        "from ccdca_hpc.cli import console; console.LOG_SECONDS = 0; c = console.Console();"
        "c.advance('fit', 0, 9, 0, None); c.advance('fit', 3, 9, 0.6, 120); c.close()"
    )
    assert execute([sys.executable, "-c", script]).stderr == "fit: 3 of 9 tasks, 2 min left\n"
    master, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-c", script], env=ENVIRONMENT | {"TERM": "xterm"}, stderr=terminal, check=True
    )
    drawn = os.read(master, 65536).decode()
    assert "━" in drawn
    assert "2 min left" in drawn
