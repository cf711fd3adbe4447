"""`ccdca jobs`: the scripts of jobs/, filled in."""

import re
import shlex
import sys
from collections.abc import Sequence
from importlib.resources import files

from ccdca_hpc.settings.cluster import Resources


def job_script(arguments: Sequence[str], resources: Resources | None = None) -> str:
    """An sbatch script that runs `ccdca ARGUMENTS` with this installation, in the folder it is submitted from."""
    resources = resources or Resources()
    script = (
        files(__package__) / "sbatch" / ("array.sbatch" if resources.array else "mpi.sbatch")
    ).read_text()
    site = [
        f"\n#SBATCH --{name}={value}"
        for name in ("partition", "account")
        if (value := getattr(resources, name))
    ]
    lines = {
        "#SBATCH --job-name": "ccdca" + "".join(site),
        "#SBATCH --nodes": resources.nodes,
        "#SBATCH --cpus-per-task": resources.cores,
        "#SBATCH --mem": resources.node_memory,
        "#SBATCH --time": resources.time,
        "plugin": resources.mpi_plugin,
        "parts": resources.array,
        "ccdca": f"({shlex.join([sys.executable, '-m', 'ccdca_hpc'])})\nset -- {shlex.join(arguments)}",
    }
    script = re.sub(r"#\n#   sbatch .*\n|^# `ccdca jobs.*\n", "", script, flags=re.MULTILINE)
    # One pass, so that nothing in the user's arguments is taken for a line to fill.
    return re.sub(
        rf"^({'|'.join(lines)})=\S+", lambda line: f"{line[1]}={lines[line[1]]}", script, flags=re.MULTILINE
    )
