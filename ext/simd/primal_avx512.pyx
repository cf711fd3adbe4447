"""The kernels of the primal pseudolikelihood solver, for AVX-512."""

include "primal.pxi"
