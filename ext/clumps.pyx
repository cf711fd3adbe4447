"""Greedy merging of links that join the same two neighbourhoods."""

from libc.stdint cimport int32_t, int64_t


cdef inline int64_t first_at_least(const int32_t[::1] values, int64_t low, int64_t high,
                                   int64_t bound) noexcept nogil:
    cdef int64_t middle
    while low < high:
        middle = (low + high) // 2
        if values[middle] < bound:
            low = middle + 1
        else:
            high = middle
    return low


cdef void claim(const int64_t[:, :, ::1] near, int32_t row_centre, int32_t column_centre,
                const int64_t[::1] offsets, const int32_t[::1] columns, const int64_t[::1] links,
                int32_t number, int32_t[::1] clump) noexcept nogil:
    cdef int row_part, column_part
    cdef int64_t row, entry, start, stop
    for column_part in range(2):
        start, stop = near[column_centre, column_part, 0], near[column_centre, column_part, 1]
        if start == stop:
            continue
        for row_part in range(2):
            # Links lie above the diagonal, so no row from `stop` on has one in these columns.
            for row in range(near[row_centre, row_part, 0], min(near[row_centre, row_part, 1], stop)):
                entry = first_at_least(columns, offsets[row], offsets[row + 1], start)
                while entry < offsets[row + 1] and columns[entry] < stop:
                    if clump[links[entry]] < 0:
                        clump[links[entry]] = number
                    entry += 1


def assign(const int32_t[::1] first, const int32_t[::1] second, const int64_t[:, :, ::1] near,
           const int64_t[::1] offsets, const int32_t[::1] columns, const int64_t[::1] links,
           int32_t[::1] clump):
    """Offsets, columns and links hold the same links as a sparse matrix. `clump` starts at -1."""
    cdef Py_ssize_t link
    cdef int32_t number = 0
    with nogil:
        for link in range(first.shape[0]):
            if clump[link] < 0:
                claim(near, first[link], second[link], offsets, columns, links, number, clump)
                claim(near, second[link], first[link], offsets, columns, links, number, clump)
                number += 1
