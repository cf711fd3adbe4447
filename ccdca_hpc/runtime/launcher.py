"""What mpirun or srun told this process, read without loading MPI."""

import os
import sys

# Not SLURM_NTASKS, which the batch shell has too.
SIZE_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
RANK_VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID")


def launched_as() -> tuple[int, int]:
    """This process's rank, and the number of processes started."""
    for size, rank in zip(SIZE_VARIABLES, RANK_VARIABLES, strict=True):
        if size in os.environ and not (size == "SLURM_STEP_NUM_TASKS" and _typed_in_slurm_shell()):
            return int(os.environ.get(rank, 0)), int(os.environ[size])
    return 0, 1


def _typed_in_slurm_shell() -> bool:
    """After `srun -n 8 --pty bash`, the step's tasks were shells, and what is typed there runs once."""
    if "SLURM_PTY_PORT" not in os.environ or os.environ.get("SLURM_TASK_PID") == str(os.getpid()):
        return False
    try:  # jobs submitted from that shell inherit its variables, but not its terminal
        os.close(os.open(os.ctermid(), os.O_RDONLY))
    except OSError:
        return False
    return True


def finalize_mpi() -> None:
    """Tell the launcher that this rank ends on purpose, if it ever joined the others."""
    if mpi := sys.modules.get("mpi4py.MPI"):
        mpi.Finalize()
