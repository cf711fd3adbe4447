"""The kernels of the genome pipeline, for AVX-512."""

include "genome.pxi"
