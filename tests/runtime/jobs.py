import sys
import textwrap

from ccdca_hpc import Execution
from ccdca_hpc.runtime.job import open_job
from tests.helpers import execute, launcher


def job_in(folder, **execution):
    return open_job(folder, "test", lambda: "a", {}, Execution(**execution))


def under_mpi(tmp_path, body, code=0):
    script = f"""
import sys, time
from ccdca_hpc.runtime.job import open_job
with open_job(sys.argv[1], "test", lambda: "a", {{}}) as runner:
    rank = runner.world.rank
{textwrap.indent(textwrap.dedent(body), "    ")}
"""
    return execute(
        [*launcher(3), sys.executable, "-c", script, str(tmp_path)], code, env={"SLURM_CPUS_PER_TASK": "1"}
    )
