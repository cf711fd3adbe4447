import os
import pickle
import signal
import threading

import numpy as np
import pytest

from ccdca_hpc import Execution, InputError, Stopped, status
from ccdca_hpc.runtime import journal, resources
from ccdca_hpc.runtime.job import open_job
from ccdca_hpc.runtime.launcher import launched_as
from ccdca_hpc.runtime.schedule import Backlog, deal
from ccdca_hpc.runtime.world import World
from tests.runtime.jobs import under_mpi


def squares(folder, fingerprint="a", power=2, **execution):
    """A little pipeline. Returns the tasks that it had to run."""
    ran = []

    def task(stage, n):
        ran.append((stage, n))
        return np.full(100, n)

    with open_job(folder, "test", lambda: fingerprint, {"power": power}, Execution(**execution)) as runner:
        numbers = runner.map("count", 70, lambda n: task("count", n), long=True)
        total = runner.reduce("count", numbers, sum)
        raised = runner.once("raise", lambda: task("raise", 0) + total**power, settings=power)
        runner.publish(lambda out: (out / f"power{power}.txt").write_text(str(raised[0])))
    assert (folder / f"power{power}.txt").read_text() == str(2415**power)
    return sorted(ran)


def test_a_second_launch_redoes_nothing(tmp_path):
    assert len(squares(tmp_path)) == 71
    assert squares(tmp_path) == []
    assert len(list(tmp_path.glob("*/*.tasks"))) == 1


def test_a_changed_setting_needs_a_go_ahead_and_redoes_only_its_stages(tmp_path):
    squares(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"--power was 2, and is now 3.*--overwrite"):
        squares(tmp_path, power=3)
    assert squares(tmp_path, power=3, overwrite=True) == [("raise", 0)]
    assert {path.name for path in tmp_path.glob("*.txt")} == {"notes.txt", "power3.txt"}


def test_other_input_is_refused_and_never_mixed_in(tmp_path):
    squares(tmp_path)
    with pytest.raises(InputError, match="other input"):
        squares(tmp_path, fingerprint="b")
    assert status(tmp_path).state == "done"
    assert len(squares(tmp_path, fingerprint="b", overwrite=True)) == 71


@pytest.mark.parametrize("fingerprint", ["a", "b"])
def test_bad_input_with_overwrite_costs_the_earlier_run_nothing(tmp_path, fingerprint):
    squares(tmp_path)
    job = open_job(tmp_path, "test", lambda: fingerprint, {"power": -1}, Execution(overwrite=True))
    with pytest.raises(InputError, match="ragged"), job:
        raise InputError("ragged")
    assert squares(tmp_path) == []


def test_overwriting_frees_the_checkpoints_of_other_input(tmp_path):
    squares(tmp_path)
    squares(tmp_path, fingerprint="b", overwrite=True)
    assert sorted(path.suffix for path in (tmp_path / "ccdca-work").iterdir()) == [
        "",
        ".json",
        ".json",
        ".tasks",
    ]


def test_a_users_own_file_is_not_overwritten(tmp_path):
    (tmp_path / "power2.txt").write_text("mine")
    with pytest.raises(InputError, match="not this run's"):
        squares(tmp_path)
    assert (tmp_path / "power2.txt").read_text() == "mine"
    assert squares(tmp_path, overwrite=True) == []


@pytest.mark.parametrize("seed", range(30))
def test_a_flipped_bit_costs_at_most_one_task(tmp_path, seed):
    squares(tmp_path)
    (path,) = tmp_path.glob("*/*.tasks")
    rng, data = np.random.default_rng(seed), bytearray(path.read_bytes())
    record = list(journal.scan(path))[rng.integers(20)]
    data[record.offset + rng.integers(64 if seed % 2 else record.size)] ^= 1 << rng.integers(8)
    path.write_bytes(data)
    assert squares(tmp_path) in ([], [("count", record.task)])


def test_a_torn_journal_keeps_its_whole_tasks(tmp_path):
    squares(tmp_path)
    (path,) = tmp_path.glob("*/*.tasks")
    os.truncate(path, list(journal.scan(path))[30].offset + 200)
    assert len(squares(tmp_path)) == 41


def test_a_checkpoint_cannot_run_code(tmp_path):
    record = journal.Journal(tmp_path).append(bytes(16), 0, os.getcwd)
    with pytest.raises(pickle.UnpicklingError):
        journal.Reader(tmp_path).load(record)


def test_a_job_array_runs_each_task_once(tmp_path):
    for part, code, done in [
        ("merge", 76, 0),
        ("2/3", 0, 23),
        ("1/3", 0, 47),
        ("merge", 76, 47),
        ("3/3", 0, 70),
    ]:
        with pytest.raises(Stopped) as stop:
            squares(tmp_path, part=part)
        assert (stop.value.exit_code, status(tmp_path).stages[0].done) == (code, done)
    assert squares(tmp_path, part="merge") == [("raise", 0)]


def test_the_status_has_the_error_of_a_failed_part_until_that_is_rerun(tmp_path):
    with pytest.raises(Stopped):
        squares(tmp_path, part="merge")
    job = open_job(tmp_path, "test", lambda: "a", {"power": 2}, Execution(part="2/3"))
    with pytest.raises(ZeroDivisionError), job as runner:
        runner.map("count", 70, lambda n: n / 0, long=True)
    assert status(tmp_path).state == "failed"
    assert status(tmp_path).last_error.startswith("part 2/3: ZeroDivisionError")
    for part, failed in (("1/3", True), ("2/3", False)):
        with pytest.raises(Stopped):
            squares(tmp_path, part=part)
        assert (status(tmp_path).state == "failed") == failed


def test_two_jobs_cannot_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("ccdca_hpc.runtime.folder.LOCK_SECONDS", 0)
    with open_job(tmp_path, "test", lambda: "a", {"power": 2}):
        assert status(tmp_path).state == "running"
        with pytest.raises(InputError, match="another job is running"):
            squares(tmp_path, overwrite=True)


def test_the_rank_that_holds_fewest_is_dealt_to_first():
    assert deal(np.array([2, 0, 1]), np.array([1, 2, 2]), np.arange(3)).tolist() == [1, 1, 2, 0, 2]


def test_a_few_tasks_go_to_different_nodes():
    world = World()
    world.nodes = np.array([0, 0, 1, 1, 0, 2])
    assert deal(np.zeros(6, int), np.ones(6, int), world.seats).tolist() == [0, 2, 5, 1, 3, 4]


def test_a_node_keeps_to_its_stretch_and_then_shares_the_longest():
    backlog = Backlog(12, np.array([0, 1, 1, 2]))
    assert [backlog.take(rank) for rank in (0, 1, 2, 3, 0, 0, 0, 0, 1, 3, 3, 3)] == [
        *(0, 3, 4, 9, 1, 2),
        *(7, 8, 5, 10, 11, 6),
    ]


def test_a_slow_rank_gets_fewer_tasks(tmp_path):
    under_mpi(
        tmp_path,
        """
        owners = list(runner.map("nap", 60, lambda n: time.sleep(0.5 if rank == 1 else 0.01) or rank))
        assert 0 < owners.count(1) < 15 and owners.count(0) and owners.count(2), owners
        """,
    )


def test_an_error_outside_any_task_ends_all_ranks_with_one_message(tmp_path):
    done = under_mpi(tmp_path, "1 / (rank - 1)\nrunner.once('next', int)", code=1)
    assert done.stderr.count("ZeroDivisionError") == 1


def test_limits_come_from_slurm_and_cgroups(tmp_path, monkeypatch):
    (tmp_path / "member").write_text("0::/job/step\n")
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text(f"{600 << 20}\n")
    (tmp_path / "job/cpu.max").write_text("100000 100000\n")
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "member")
    assert (resources.memory_per_rank(2), resources.cores_per_rank(1)) == (300 << 20, 1)
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "4")
    assert resources.memory_per_rank(2) == 200 << 20


def test_ranks_on_one_set_of_cores_share_it(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "absent")
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert (resources.cores_per_rank(4, 4), resources.cores_per_rank(4, 1)) == (4, 16)


def test_ranks_within_one_slurm_task_share_its_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "absent")
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "16")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "16")
    assert (resources.cores_per_rank(8), resources.cores_per_rank(1)) == (2, 16)


@pytest.mark.parametrize(
    ("terminal", "is_task", "size"),
    [(os.devnull, False, 1), (os.devnull, True, 8), ("/no/terminal", False, 8)],
)
def test_a_command_typed_in_an_srun_shell_runs_alone(monkeypatch, terminal, is_task, size):
    task = str(os.getpid() if is_task else os.getppid())
    variables = {"SLURM_STEP_NUM_TASKS": "8", "SLURM_PTY_PORT": "40000", "SLURM_TASK_PID": task}
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(os, "ctermid", lambda: terminal)
    assert launched_as() == (0, size)


def test_ctrl_c_during_the_fingerprint_leaves_the_folder_alone(tmp_path):
    stopped, workers = threading.Event(), []

    def fingerprint():
        workers.append(threading.current_thread())
        os.kill(os.getpid(), signal.SIGINT)
        stopped.wait(60)
        return "a"

    with pytest.raises(Stopped), open_job(tmp_path, "test", fingerprint, {}):
        pass
    stopped.set()
    workers[0].join()
    assert not list(tmp_path.iterdir())
