# An approximate inverse Hessian of the penalised cross-entropy.

@cython.final
cdef class Curvature:
    """H⁻¹ ≈ A⁻¹ + Σ_{i<j} (H_ij⁻¹ − A_ij⁻¹), which is positive definite, and exact for two sites.

    A is the Hessian of the fields alone, and H_ij that of two sites alone. With ln Z as one more free
    parameter, the couplings' part of H_ij is diagonal, so each pair needs only a system of q_i + q_j − 1.
    """

    cdef const Layout* layout
    cdef double* fields  # the factors of A
    cdef double* pairs  # for each pair, the factors of A_ij and of H_ij with its couplings eliminated
    cdef double* inverses  # of each coupling's diagonal entry
    cdef double* pulls  # that inverse times the coupling's frequency
    cdef double* scratch

    def __cinit__(self, Memory memory, int states, int parameters, Py_ssize_t pair_entries):
        self.fields, self.pairs = memory.doubles((states + 1) ** 2), memory.doubles(2 * pair_entries)
        self.inverses, self.pulls = memory.doubles(parameters), memory.doubles(parameters)
        self.scratch = memory.doubles(2 * states + 2)

    cdef void measure(self, const Layout* layout, const double* marginals, const uint8_t* free,
                      double field_penalty, double coupling_penalty) noexcept nogil:
        cdef Py_ssize_t size = layout.fields + 1, states = layout.states
        cdef int t, i, j, a, b, low, z
        cdef double* plain = self.pairs
        cdef double* reduced
        cdef double frequency, lost
        self.layout = layout
        clear(self.fields, size * size)
        self.fields[0] = 1
        for t in range(layout.fields):
            frequency = marginals[layout.rows[t] * (states + 1)]
            self.fields[1 + t] = frequency
            self.fields[(1 + t) * (size + 1)] = frequency + 2 * field_penalty + TINY
        t = layout.fields
        for i in range(layout.sites):
            for j in range(i + 1, layout.sites):
                low = 1 + listed(layout, i)
                z = low + listed(layout, j)
                reduced = plain + z * z
                clear(plain, z * z)
                plain[0] = 1
                for a in range(1, z):
                    b = a + first_field(layout, i) if a < low else a - low + 1 + first_field(layout, j)
                    plain[a], plain[a * (z + 1)] = self.fields[b], self.fields[b * (size + 1)]
                copy(reduced, plain, z * z)
                for a in range(1, low):
                    for b in range(low, z):
                        frequency = marginals[layout.rows[t] * states + layout.columns[t]]
                        self.fields[(layout.rows[t] - i) * size + layout.columns[t] - j] = frequency
                        self.inverses[t] = free[t] / (frequency + 2 * coupling_penalty + TINY)
                        self.pulls[t] = frequency * self.inverses[t]
                        lost = frequency * self.pulls[t]
                        plain[a * z + b], reduced[a * z + b] = frequency, frequency - lost
                        reduced[0] -= lost
                        reduced[a] -= lost
                        reduced[b] -= lost
                        reduced[a * (z + 1)] -= lost
                        reduced[b * (z + 1)] -= lost
                        t += 1
                factorise(plain, z)
                factorise(reduced, z)
                plain += 2 * z * z
        factorise(self.fields, size)

    cdef void divide(self, const double* gradient, double* step) noexcept nogil:
        cdef const Layout* layout = self.layout
        cdef int t = layout.fields, i, j, a, b, low, z, width
        cdef const double* factors = self.pairs
        cdef double* plain = self.scratch
        cdef double* full
        cdef double moved, total
        plain[0] = 0
        copy(plain + 1, gradient, layout.fields)
        solve(self.fields, plain, layout.fields + 1)
        copy(step, plain + 1, layout.fields)
        for i in range(layout.sites):
            for j in range(i + 1, layout.sites):
                low, width = 1 + listed(layout, i), listed(layout, j)
                z = low + width
                full = plain + z
                plain[0] = full[0] = 0
                for a in range(1, low):
                    plain[a] = full[a] = gradient[first_field(layout, i) + a - 1]
                for b in range(width):
                    plain[low + b] = full[low + b] = gradient[first_field(layout, j) + b]
                for a in range(1, low):
                    total = 0
                    for b in range(width):
                        moved = self.pulls[t + b] * gradient[t + b]
                        full[low + b] -= moved
                        total += moved
                    full[a] -= total
                    full[0] -= total
                    t += width
                solve(factors, plain, z)
                solve(factors + z * z, full, z)
                factors += 2 * z * z
                t -= (low - 1) * width
                for a in range(1, low):
                    step[first_field(layout, i) + a - 1] += full[a] - plain[a]
                    total = full[0] + full[a]
                    for b in range(width):
                        step[t + b] = self.inverses[t + b] * gradient[t + b] - self.pulls[t + b] * (total + full[low + b])
                    t += width
                for b in range(width):
                    step[first_field(layout, j) + b] += full[low + b] - plain[low + b]


def pair_entries(sizes):
    """Σ_{i<j} (q_i + q_j − 1)², at most, over the rows of clusters × sites of state counts."""
    first, second = np.triu_indices(sizes.shape[1], 1)
    return ((sizes[:, first] + sizes[:, second] - 1) ** 2).sum(axis=1).max()


def newton_steps(const int64_t[::1] offsets, const double[:, ::1] pair, const uint8_t[::1] free,
                double field_penalty, double coupling_penalty, const double[:, ::1] gradients):
    cdef int sites = offsets.shape[0] - 1, row
    cdef Memory memory = Memory()
    cdef Layout layout = new_layout(memory, sites, free.shape[0])
    cdef const int32_t[::1] members = np.arange(sites, dtype=np.int32)
    cdef Curvature curvature = Curvature(memory, pair.shape[0], free.shape[0], pair_entries(np.diff(offsets)[None]))
    cdef double[:, ::1] steps = np.empty_like(gradients)
    with nogil:
        arrange(&layout, &members[0], sites, &offsets[0])
        curvature.measure(&layout, &pair[0, 0], &free[0], field_penalty, coupling_penalty)
        for row in range(steps.shape[0]):
            curvature.divide(&gradients[row, 0], &steps[row, 0])
    return np.asarray(steps)
