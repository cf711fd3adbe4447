"""The kernels of the primal pseudolikelihood solver."""

from typing import TYPE_CHECKING

from ccdca_hpc.kernels.dispatch import Chosen

if TYPE_CHECKING:
    from ccdca_hpc.kernels import primal_portable as kernels
else:
    kernels = Chosen("primal")

__all__ = ["kernels"]
