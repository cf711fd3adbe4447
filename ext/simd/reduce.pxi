# Reduces a tile to the pairs above a floor and each locus's best long-range value.

from libc.math cimport INFINITY


cdef float raise_best(const Place* places, Py_ssize_t start, Py_ssize_t end, Py_ssize_t partner_start,
                      Py_ssize_t partner_end, int64_t min_distance, float value, float* best) noexcept nogil:
    """Offer a value to each locus of a pattern that has a far partner. Returns the least of their bests."""
    cdef float least = INFINITY
    cdef Py_ssize_t locus, partner
    for locus in range(start, end):
        if value > best[locus]:
            for partner in range(partner_start, partner_end):
                if far_apart(places + locus, places + partner, min_distance):
                    best[locus] = value
                    break
        least = min(least, best[locus])
    return least


def reduce_tile(const float[:, ::1] values, Py_ssize_t row, Py_ssize_t first_row, Py_ssize_t rows,
                Py_ssize_t first_column, Py_ssize_t columns, float floor, const int64_t[::1] offsets,
                const Place[::1] places, int64_t min_distance, float[::1] best, float[::1] bars,
                int32_t[::1] first, int32_t[::1] second, float[::1] found):
    """Go on from `row` until the lists are full. `bars` holds the least best of each pattern's loci."""
    cdef Py_ssize_t count = 0, column, i, j
    cdef uint32_t lanes
    cdef floats cells, bar
    cdef float value
    cdef const float* line
    with nogil:
        while row < rows and count + columns <= found.shape[0]:
            i, line = first_row + row, &values[row, 0]
            column = row // LANES * LANES if first_row == first_column else 0
            bar = splat(min(floor, bars[i]))
            while column < columns:
                cells = load(line + column)
                lanes = lanes_above(cells, bar) | lanes_above(cells, load(&bars[first_column + column]))
                while lanes:
                    j = first_column + column + lowest_bit(lanes)
                    lanes &= lanes - 1
                    if j < i or j >= first_column + columns:
                        continue
                    value = line[j - first_column]
                    if value > floor:
                        first[count], second[count], found[count] = i, j, value
                        count += 1
                    if value > bars[i]:
                        bars[i] = raise_best(&places[0], offsets[i], offsets[i + 1], offsets[j], offsets[j + 1],
                                             min_distance, value, &best[0])
                        bar = splat(min(floor, bars[i]))
                    if value > bars[j]:
                        bars[j] = raise_best(&places[0], offsets[j], offsets[j + 1], offsets[i], offsets[i + 1],
                                             min_distance, value, &best[0])
                column += LANES
            row += 1
    return row, count
