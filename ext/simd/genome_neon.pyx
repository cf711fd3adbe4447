"""The kernels of the genome pipeline, for NEON."""

include "genome.pxi"
