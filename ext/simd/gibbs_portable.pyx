"""The sampler's kernels, for any processor."""

include "gibbs.pxi"
