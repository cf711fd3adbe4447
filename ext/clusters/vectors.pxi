# Short dense vectors and matrices, too small to repay a call to BLAS.

cdef inline double dot(const double* x, const double* y, Py_ssize_t count) noexcept nogil:
    # Four sums in a fixed order, which the compiler may keep in vector registers.
    cdef double s0 = 0, s1 = 0, s2 = 0, s3 = 0
    cdef Py_ssize_t n, whole = count & ~3
    for n in range(0, whole, 4):
        s0 += x[n] * y[n]
        s1 += x[n + 1] * y[n + 1]
        s2 += x[n + 2] * y[n + 2]
        s3 += x[n + 3] * y[n + 3]
    for n in range(whole, count):
        s0 += x[n] * y[n]
    return (s0 + s2) + (s1 + s3)


cdef inline double add_and_total(double* target, const double* x, Py_ssize_t count) noexcept nogil:
    """target += x, and returns Σ x."""
    cdef double s0 = 0, s1 = 0, s2 = 0, s3 = 0, x0, x1, x2, x3
    cdef Py_ssize_t n, whole = count & ~3
    for n in range(0, whole, 4):
        x0, x1, x2, x3 = x[n], x[n + 1], x[n + 2], x[n + 3]
        s0, s1, s2, s3 = s0 + x0, s1 + x1, s2 + x2, s3 + x3
        target[n] += x0
        target[n + 1] += x1
        target[n + 2] += x2
        target[n + 3] += x3
    for n in range(whole, count):
        s0 += x[n]
        target[n] += x[n]
    return (s0 + s2) + (s1 + s3)


cdef inline void add_scaled(double* target, double scale, const double* x, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(count):
        target[n] += scale * x[n]


cdef inline void clear(double* x, Py_ssize_t count) noexcept nogil:
    memset(x, 0, count * sizeof(double))


cdef inline void copy(double* target, const double* x, Py_ssize_t count) noexcept nogil:
    memcpy(target, x, count * sizeof(double))


cdef inline double largest(const double* x, Py_ssize_t count) noexcept nogil:
    cdef double found = 0
    cdef Py_ssize_t n
    for n in range(count):
        found = max(found, fabs(x[n]))
    return found


cdef void factorise(double* matrix, Py_ssize_t size) noexcept nogil:
    """The upper triangle becomes D U, where the matrix is Uᵀ D U, with 1/D on the diagonal."""
    cdef Py_ssize_t r, s
    cdef double* row
    for r in range(size):
        row = matrix + r * size
        row[r] = 1 / max(row[r], TINY)
        for s in range(r + 1, size):
            add_scaled(matrix + s * size + s, -row[s] * row[r], row + s, size - s)


cdef void solve(const double* factors, double* x, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t r
    cdef const double* row
    for r in range(size):
        row = factors + r * size + r
        add_scaled(x + r + 1, -x[r] * row[0], row + 1, size - r - 1)
    for r in reversed(range(size)):
        row = factors + r * size + r
        x[r] = (x[r] - dot(row + 1, x + r + 1, size - r - 1)) * row[0]
