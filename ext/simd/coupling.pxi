cdef inline void load_transposed(const float* square, floats* rows) noexcept nogil:
    """LANES × LANES values of a strip. Interleaving its halves log₂ LANES times transposes a square."""
    cdef floats mixed[LANES]
    cdef Py_ssize_t row, _
    for row in range(LANES):
        rows[row] = load(square + row * STRIP)
    for _ in range(lowest_bit(LANES)):
        for row in range(LANES // 2):
            interleave(rows[row], rows[row + LANES // 2], mixed + 2 * row)
        for row in range(LANES):
            rows[row] = mixed[row]


def coupling_norms(const float[:, :, :, :, ::1] forward, const float[:, :, :, :, ::1] backward, float[:, ::1] values):
    """The norm of (J_ij + J_jiᵀ) / 2, from products as [α's contrast, strip, partner's contrast, partner, lane].

    `forward` has α of the columns, and `backward` that of the rows.
    """
    cdef floats turned[LANES]
    cdef floats squares[LANES]
    cdef floats pair
    cdef const float* square
    cdef Py_ssize_t top, row, column, c, d, n
    cdef bint single = forward.shape[0] == backward.shape[0] == 1
    with nogil:
        for top from 0 <= top < values.shape[0] by STRIP:
            for column from 0 <= column < values.shape[1] by LANES:
                for n in range(LANES):  # the next square of `forward` is a whole strip away
                    claim_strip(&forward[0, column // STRIP + 1, 0, top + column % STRIP + n, 0])
                for row from top <= row < top + STRIP by LANES:
                    for n in range(LANES):
                        squares[n] = splat(0)
                    for c in range(backward.shape[0]):
                        for d in range(forward.shape[0]):
                            load_transposed(&backward[c, row // STRIP, d, column, row % STRIP], turned)
                            square = &forward[d, column // STRIP, c, row, column % STRIP]
                            for n in range(LANES):
                                pair = load(square + n * STRIP) + turned[n]
                                squares[n] = magnitude(pair) if single else squares[n] + pair * pair
                    for n in range(LANES):
                        store(&values[row + n, column], splat(0.5) * (squares[n] if single else root(squares[n])))
