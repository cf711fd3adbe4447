"""The kernels of the genome pipeline, for any processor."""

include "genome.pxi"
