"""The sampler's kernels, for AVX-512."""

include "gibbs.pxi"
