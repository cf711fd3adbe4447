"""The processes of a job: one alone, or the ranks of MPI."""

import functools
import os
import sys
import time
import traceback
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.errors import InputError, describe, exit_code
from ccdca_hpc.runtime.launcher import SIZE_VARIABLES, launched_as
from ccdca_hpc.runtime.resources import allowed_cores

T = TypeVar("T")

SHORTEST_NAP, LONGEST_NAP = 5e-5, 2e-3
LARGEST_MESSAGE = 1 << 30
PATIENCE = 5.0
"""Seconds for which a failed rank waits to learn whether the others failed too."""


class World:
    """One process, which needs no MPI library."""

    rank = 0
    size = 1
    ranks_on_node = ranks_on_cores = 1
    nodes = np.zeros(1, np.int64)
    """The number of each rank's node."""

    @functools.cached_property
    def seats(self) -> NDArray[np.int64]:
        """Each rank's number within its node."""
        order = np.argsort(self.nodes, kind="stable")
        return np.argsort(order) - np.searchsorted(self.nodes[order], self.nodes)

    def exchange(self, numbers: Sequence[int]) -> NDArray[np.int64]:
        """Every rank's numbers, as [rank, number]. Sleeps while it waits."""
        return np.array([numbers], np.int64)

    def exchange_rows(self, rows: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """All ranks' rows in turn, of which each has so many. Sleeps while it waits."""
        return rows

    def broadcast(self, item: T) -> T:
        """The first rank's item. Like `gather`, it is for ranks in step."""
        return item

    def gather(self, item: T) -> list[T]:
        """Every rank's item. MPI spins while it waits, so call this when the ranks are in step."""
        return [item]

    def add_up(self, array: NDArray) -> None:
        """Replaces a contiguous array by its sum over the ranks. Like `gather`, it is for ranks in step."""

    def leave(self, error: BaseException) -> None:
        """Return if all ranks are failing together; otherwise end the job, or the others would hang."""


class MpiWorld(World):
    def __init__(self, mpi: Any) -> None:
        self._ranks = mpi.COMM_WORLD.Dup()
        self._failures = mpi.COMM_WORLD.Dup()
        self._in_place = mpi.IN_PLACE
        self.rank, self.size = self._ranks.rank, self._ranks.size
        node = self._ranks.Split_type(mpi.COMM_TYPE_SHARED)
        self.ranks_on_node, cores = node.size, allowed_cores()
        self.ranks_on_cores = sum(bool(cores & theirs) for theirs in node.allgather(cores))
        self.nodes = np.unique(self._ranks.allgather(node.bcast(self.rank)), return_inverse=True)[1]
        node.Free()

    def exchange(self, numbers: Sequence[int]) -> NDArray[np.int64]:
        mine, everyones = np.array(numbers, np.int64), np.empty((self.size, len(numbers)), np.int64)
        _await(self._ranks.Iallgather(mine, everyones))
        return everyones

    def exchange_rows(self, rows: NDArray[np.int64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
        everyones = np.empty((counts.sum(), rows.shape[1]), np.int64)
        _await(self._ranks.Iallgatherv(rows, (everyones, counts * rows.shape[1])))
        return everyones

    def broadcast(self, item: T) -> T:
        return self._ranks.bcast(item)

    def gather(self, item: T) -> list[T]:
        return self._ranks.allgather(item)

    def add_up(self, array: NDArray) -> None:
        # Not Iallreduce: a large message moves only while it is polled, and naps made that seven times slower.
        numbers, most = array.reshape(-1), LARGEST_MESSAGE // array.itemsize
        for start in range(0, len(numbers), most):
            self._ranks.Allreduce(self._in_place, numbers[start : start + most])

    def leave(self, error: BaseException) -> None:
        # Higher ranks wait longer, so that of several only one speaks.
        if not _await(self._failures.Ibarrier(), PATIENCE + 2 * self.rank / self.size):
            message = describe(error) or "".join(traceback.format_exception(error))
            print(f"ccdca: error on rank {self.rank}: {message}", file=sys.stderr, flush=True)
            time.sleep(0.2)  # the launcher forwards no output after an abort
            self._ranks.Abort(exit_code(error))


def _await(request: Any, timeout: float = float("inf")) -> bool:
    nap, deadline = SHORTEST_NAP, time.monotonic() + timeout
    # Each test advances a collective by about one step.
    while not any(request.Test() for _ in range(4)):
        if time.monotonic() > deadline:
            return False
        time.sleep(nap)
        nap = min(1.5 * nap, LONGEST_NAP)
    return True


@functools.cache
def join_world() -> World:
    _, launched = launched_as()
    # PMIx alone does not tell the size.
    if launched == 1 and (
        "PMIX_RANK" not in os.environ or any(name in os.environ for name in SIZE_VARIABLES)
    ):
        return World()
    try:
        import mpi4py

        mpi4py.rc.thread_level = "serialized"  # tasks never call MPI, but jobs may start on different threads
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"{launched} processes were started, but there is no MPI library; "
            "load the site's MPI module, or install ccdca-hpc[mpich]"
        ) from error
    if MPI.COMM_WORLD.size < launched:
        raise InputError(
            f"{launched} processes were started, but {MPI.get_vendor()[0]} joined {MPI.COMM_WORLD.size}; "
            "use that library's own mpirun, or the right `srun --mpi=` (see `srun --mpi=list`)"
        )
    return MpiWorld(MPI)
