import numpy as np
from numpy.typing import NDArray

def add_pair_counts(
    indices: NDArray[np.int32], weights: NDArray[np.float64], counts: NDArray[np.float64]
) -> None: ...
def mirror(matrix: NDArray[np.floating]) -> None: ...
