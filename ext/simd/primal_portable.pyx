"""The kernels of the primal pseudolikelihood solver, for any processor."""

include "primal.pxi"
