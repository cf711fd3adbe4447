"""The kernels of the primal pseudolikelihood solver, for AVX2."""

include "primal.pxi"
