"""Exact tables of joint states, for lists of pairs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ccdca_hpc.model.planes import Planes


def joint_tables(
    planes: Planes, weights: NDArray[np.float64], first: NDArray, second: NDArray
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """For the pairs of each shape, their indices and weights as [pair, state of first, state of second].

    States are a locus's alleles, then missing if it has any.
    """
    depths = (
        planes.offsets[first + 1] - planes.offsets[first],
        planes.offsets[second + 1] - planes.offsets[second],
    )
    shapes = depths[0] << 8 | depths[1]
    for shape in np.unique(shapes):
        index = np.flatnonzero(shapes == shape)
        left = planes.offsets[first[index], None] + np.arange(shape >> 8)
        right = planes.offsets[second[index], None] + np.arange(shape & 255)
        tables = np.empty((len(index), left.shape[1] + 1, right.shape[1] + 1))
        tables[:, 1:, 1:] = planes.weigh(weights, *np.broadcast_arrays(left[:, :, None], right[:, None, :]))
        tables[:, 1:, 0] = _margins(planes, weights, left) - tables[:, 1:, 1:].sum(2)
        tables[:, 0, 1:] = _margins(planes, weights, right) - tables[:, 1:, 1:].sum(1)
        tables[:, 0, 0] = 0
        tables[:, 0, 0] = weights.sum() - tables.sum((1, 2))
        yield index, tables.clip(0)


def _margins(planes: Planes, weights: NDArray[np.float64], rows: NDArray[np.int64]) -> NDArray[np.float64]:
    distinct, inverse = np.unique(rows, return_inverse=True)
    return planes.weigh(weights, distinct, distinct)[inverse].reshape(rows.shape)


def settled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Without the last bits, so that equal tables tie whatever the order of their cells."""
    return values.round(12) + 0.0
