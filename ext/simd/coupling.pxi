def coupling_norms(const float[:, :, :, :, ::1] forward, const float[:, :, :, :, ::1] backward, float[:, ::1] values):
    """The norm of (J_ij + J_jiᵀ) / 2, from products as [α's contrast, strip, partner's contrast, partner, lane].

    `forward` has α of the columns, and `backward` that of the rows, which is turned a square at a time.
    """
    cdef float turned[STRIP * STRIP]
    cdef floats squares[STRIP * VECTORS]
    cdef floats pair
    cdef const float* square
    cdef Py_ssize_t row_strip, column_strip, c, d, row, column, n
    with nogil:
        for row_strip in range(backward.shape[1]):
            for column_strip in range(forward.shape[1]):
                for n in range(STRIP * VECTORS):
                    squares[n] = splat(0)
                for c in range(backward.shape[0]):
                    for d in range(forward.shape[0]):
                        square = &backward[c, row_strip, d, column_strip * STRIP, 0]
                        for row in range(STRIP):
                            for column in range(STRIP):
                                turned[row * STRIP + column] = square[column * STRIP + row]
                        square = &forward[d, column_strip, c, row_strip * STRIP, 0]
                        for n in range(STRIP * VECTORS):
                            pair = load(square + n * LANES) + load(turned + n * LANES)
                            squares[n] = squares[n] + pair * pair
                for row in range(STRIP):
                    for n in range(VECTORS):
                        store(&values[row_strip * STRIP + row, column_strip * STRIP + n * LANES],
                              splat(0.5) * root(squares[row * VECTORS + n]))
