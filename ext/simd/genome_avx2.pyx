"""The kernels of the genome pipeline, for AVX2."""

include "genome.pxi"
