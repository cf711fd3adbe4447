"""The kernels of the primal pseudolikelihood solver, for NEON."""

include "primal.pxi"
