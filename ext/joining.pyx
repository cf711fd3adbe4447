"""UPGMA by a chain of nearest neighbours (Murtagh 1983, Comput J 26:354)."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memmove


def join_nearest(double[:, ::1] distances, int64_t[::1] unjoined, int64_t[::1] chain, double[::1] sizes,
                 double[:, ::1] joins):
    """Fills `joins` with (sample, sample, height), in no order. A clade has the row of its last sample.

    `unjoined` starts as the numbers of the samples, and `sizes` as ones. Of equally near clades, the one that the
    chain came from is taken, or else the first.
    """
    cdef Py_ssize_t count = unjoined.shape[0], length = 0, join, place, tip, nearest = 0, low, high, other, gone = 0
    cdef double least, mean
    with nogil:
        for join in range(joins.shape[0]):
            if length == 0:
                chain[0], length = unjoined[0], 1
            while True:
                tip, least = chain[length - 1], INFINITY
                distances[tip, tip] = INFINITY
                if length > 1:
                    nearest = chain[length - 2]
                    least = distances[tip, nearest]
                for place in range(count):
                    if distances[tip, unjoined[place]] < least:
                        nearest = unjoined[place]
                        least = distances[tip, nearest]
                if length > 1 and nearest == chain[length - 2]:
                    break
                chain[length] = nearest
                length += 1
            length -= 2
            low, high = min(tip, nearest), max(tip, nearest)
            joins[join, 0], joins[join, 1], joins[join, 2] = low, high, least
            for place in range(count):
                other = unjoined[place]
                if other == low:
                    gone = place
                    continue
                mean = sizes[low] * distances[low, other] + sizes[high] * distances[high, other]
                distances[high, other] = distances[other, high] = mean / (sizes[low] + sizes[high])
            sizes[high] += sizes[low]
            count -= 1
            memmove(&unjoined[gone], &unjoined[gone + 1], (count - gone) * sizeof(int64_t))
