"""The leading eigenvectors of the samples' kernel, which precondition the fit of every locus."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

FIRST_RANK = 64
POWER_STEPS = 2


def leading_eigenvectors(
    times: Callable[[NDArray], NDArray], size: int, floor: float, most: int
) -> tuple[NDArray, NDArray]:
    """Eigenvalues above `floor`, at most `most` of them, and their vectors as rows.

    `times` multiplies rows by the matrix.
    By seeded subspace iteration (Halko, Martinsson and Tropp 2011, SIAM Rev 53:217). The vectors are
    orthonormal and diagonalise the matrix within their span, which is all that a preconditioner needs.
    """
    rng = np.random.default_rng(0)
    basis = np.empty((0, size), np.float32)
    while True:
        rank = min(max(FIRST_RANK, 2 * len(basis)), size)
        if 2 * rank >= size:
            values, vectors = np.linalg.eigh(times(np.eye(size, dtype=np.float32)).astype(np.float64))
            basis = vectors.T
            break
        block = rng.standard_normal((rank - len(basis), size), np.float32)
        for _ in range(POWER_STEPS):
            block = _orthonormal(times(block), basis)
        basis = np.vstack([basis, block])
        values, turn = np.linalg.eigh(times(basis).astype(np.float64) @ basis.T)
        if values[rank // 8] < floor or rank >= most:
            basis = turn.T @ basis
            break
    kept = np.flatnonzero(values >= min(floor, values[-1]))[::-1][:most]
    return values[kept], basis[kept]


def _orthonormal(block: NDArray[np.float32], basis: NDArray[np.float32]) -> NDArray[np.float32]:
    """Rows that span what `block` adds to `basis`."""
    rows, known = block.astype(np.float64), basis.astype(np.float64)
    for _ in range(2):  # the second pass removes what rounding left
        rows -= rows @ known.T @ known
        scales, turn = np.linalg.eigh(rows @ rows.T)
        rows = (turn / np.sqrt(np.maximum(scales, 1e-15 * scales[-1]))).T @ rows
    return rows.astype(np.float32)
