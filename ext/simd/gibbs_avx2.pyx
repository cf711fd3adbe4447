"""The sampler's kernels, for AVX2."""

include "gibbs.pxi"
