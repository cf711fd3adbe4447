"""Chooses among the builds of a kernel, one for each instruction set."""

import functools
import importlib.util
import os
from typing import Any

from numpy._core._multiarray_umath import __cpu_features__ as FEATURES

from ccdca_hpc.errors import InputError

NEEDS = {
    "avx512": ("AVX512_SKX", "AVX512VPOPCNTDQ"),
    "avx2": ("AVX2", "FMA3", "POPCNT"),
    "neon": ("ASIMD",),
    "portable": (),
}
VARIABLE = "CCDCA_SIMD"


@functools.cache
def available() -> list[str]:
    """The instruction sets that were built and that this processor runs, fastest first."""
    runs = (name for name, needs in NEEDS.items() if all(FEATURES.get(feature) for feature in needs))
    return [name for name in runs if importlib.util.find_spec(f"ccdca_hpc.kernels.genome_{name}")]


def chosen() -> str:
    name = os.environ.get(VARIABLE) or available()[0]
    if name not in available():
        raise InputError(f"{VARIABLE} is {name!r}; on this processor choose from {', '.join(available())}")
    return name


def simd(kernels: str) -> Any:
    """The build of ext/simd/`kernels`.pxi to use."""
    return importlib.import_module(f"ccdca_hpc.kernels.{kernels}_{chosen()}")


class Chosen:
    """Stands for `simd(kernels)`, and looks it up at each use."""

    def __init__(self, kernels: str) -> None:
        self._kernels = kernels

    def __getattr__(self, name: str) -> object:
        return getattr(simd(self._kernels), name)
