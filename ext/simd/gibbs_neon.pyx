"""The sampler's kernels, for NEON."""

include "gibbs.pxi"
