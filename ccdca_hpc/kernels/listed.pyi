from numpy.typing import NDArray

def products(
    strips: NDArray, columns: NDArray, bits: NDArray, planes: NDArray, prefix: NDArray, out: NDArray
) -> None: ...
