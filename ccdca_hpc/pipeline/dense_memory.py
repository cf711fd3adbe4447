"""Refuses a model that holds all its couplings, if they cannot fit."""

import math

from ccdca_hpc.errors import InputError
from ccdca_hpc.methods.fit import memory_needed
from ccdca_hpc.pipeline.memory import LIBRARIES
from ccdca_hpc.runtime.progress import size
from ccdca_hpc.runtime.resources import memory_per_rank
from ccdca_hpc.runtime.runner import Runner


def check_dense_memory(runner: Runner, states: int, method: str, remedy: str) -> None:
    own = runner.execution.memory_bytes() or memory_per_rank(runner.world.ranks_on_node)
    cap, needed = int(runner.world.exchange([own]).min()), LIBRARIES + memory_needed(states, method)
    if needed > cap:
        most = int(math.sqrt(max(0, cap - LIBRARIES) / memory_needed(1, method)))
        raise InputError(
            f"--method {method} needs about {size(needed)} for each rank with {states:,} states in all, but the cap "
            f"is {size(cap)}, enough for {most:,}; {remedy}"
        )
