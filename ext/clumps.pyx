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


cdef void claim(const int64_t[:, :, ::1] near, int32_t row_centre, int32_t column_centre, int64_t band_rows,
                const int64_t[::1] offsets, const int32_t[::1] rows, const int32_t[::1] columns,
                const int64_t[::1] links, int32_t number, int32_t[::1] clump) noexcept nogil:
    cdef int row_part, column_part
    cdef int64_t band, entry, start, stop, top, bottom
    for column_part in range(2):
        start, stop = near[column_centre, column_part, 0], near[column_centre, column_part, 1]
        for row_part in range(2):
            # Links lie above the diagonal, so no row from `stop` on has one in these columns.
            top, bottom = near[row_centre, row_part, 0], min(near[row_centre, row_part, 1], stop)
            if start == stop or top >= bottom:
                continue
            for band in range(top // band_rows, (bottom - 1) // band_rows + 1):
                entry = first_at_least(columns, offsets[band], offsets[band + 1], start)
                while entry < offsets[band + 1] and columns[entry] < stop:
                    if top <= rows[entry] < bottom and clump[links[entry]] < 0:
                        clump[links[entry]] = number
                    entry += 1


def assign(const int32_t[::1] first, const int32_t[::1] second, const int64_t[:, :, ::1] near, int64_t band_rows,
           const int64_t[::1] offsets, const int32_t[::1] rows, const int32_t[::1] columns,
           const int64_t[::1] links, int32_t[::1] clump):
    """Offsets, rows, columns and links hold the same links by band of rows, then column. `clump` starts at -1."""
    cdef Py_ssize_t link
    cdef int32_t number = 0
    with nogil:
        for link in range(first.shape[0]):
            if clump[link] < 0:
                claim(near, first[link], second[link], band_rows, offsets, rows, columns, links, number, clump)
                claim(near, second[link], first[link], band_rows, offsets, rows, columns, links, number, clump)
                number += 1
