"""What mpirun or srun told this process, read without loading MPI."""

import os
import sys

# Not SLURM_NTASKS, which the batch shell has too.
SIZE_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
RANK_VARIABLES = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID")


def launched_as() -> tuple[int, int]:
    """This process's rank, and the number of processes started."""
    for size, rank in zip(SIZE_VARIABLES, RANK_VARIABLES, strict=True):
        if size in os.environ:
            return int(os.environ.get(rank, 0)), int(os.environ[size])
    return 0, 1


def finalize_mpi() -> None:
    """Tell the launcher that this rank ends on purpose, if it ever joined the others."""
    if mpi := sys.modules.get("mpi4py.MPI"):
        mpi.Finalize()
