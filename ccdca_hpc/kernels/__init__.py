"""Compiled kernels. Their sources are in ext/."""
