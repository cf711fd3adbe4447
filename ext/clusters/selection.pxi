# The L0 penalty: which couplings earn their cost.

@cython.final
cdef class Selection:
    """Minimises S + γ0 × (couplings that are not zero), by forward and backward steps (Zhang 2008).

    A 2 × 2 table ranks the steps, and each is kept only if the refitted objective falls.
    """

    cdef Minimiser minimiser
    cdef double cost
    cdef double* before
    cdef uint8_t* tried
    cdef int* field_of

    def __cinit__(self, Memory memory, Minimiser minimiser, int states, int parameters, double cost):
        self.minimiser, self.cost = minimiser, cost
        self.before, self.field_of = memory.doubles(parameters), memory.ints(states)
        self.tried = <uint8_t*>memory.take(parameters, 1)

    cdef double promise(self, int t, const double* parameters) noexcept nogil:
        """An estimate of what switching coupling t on or off gains, leaning towards trying it."""
        cdef const Layout* layout = &self.minimiser.layout
        cdef double first = self.minimiser.frequency(self.field_of[layout.rows[t]])
        cdef double second = self.minimiser.frequency(self.field_of[layout.columns[t]])
        cdef double both = (self.minimiser.frequency(t) + self.minimiser.data[t]) / 2
        cdef double curvature = 2 * self.minimiser.coupling_penalty + 1 / (
            1 / max(both, TINY) + 1 / max(first - both, TINY)
            + 1 / max(second - both, TINY) + 1 / max(1 - first - second + both, TINY)
        )
        if self.minimiser.free[t]:
            return self.cost - parameters[t] ** 2 * curvature / 8
        return 2 * (self.minimiser.frequency(t) - self.minimiser.data[t]) ** 2 / curvature - self.cost

    cdef double minimise(self, double* parameters) noexcept nogil:
        """Starts from the couplings that are not zero."""
        cdef const Layout* layout = &self.minimiser.layout
        cdef uint8_t* free = self.minimiser.free
        cdef int t, best, active = 0
        cdef bint improved = True
        cdef double value, trial, promise, most
        for t in range(layout.fields):
            self.field_of[layout.rows[t]] = t
        for t in range(layout.fields, layout.count):
            free[t] = fabs(parameters[t]) > TOLERANCE
            parameters[t] *= free[t]
            active += free[t]
        value = self.minimiser.minimise(parameters)
        while improved:
            improved = False
            memset(self.tried, 0, layout.count)
            while True:
                best, most = -1, 0
                for t in range(layout.fields, layout.count):
                    promise = 0 if self.tried[t] else self.promise(t, parameters)
                    if promise > most:
                        best, most = t, promise
                if best < 0:
                    break
                copy(self.before, parameters, layout.count)
                self.tried[best], free[best], parameters[best] = True, not free[best], 0
                trial = self.minimiser.minimise(parameters)
                if trial + (self.cost if free[best] else -self.cost) < value - ROUNDING:
                    value, improved = trial, True
                    active += 1 if free[best] else -1
                else:
                    free[best] = not free[best]
                    copy(parameters, self.before, layout.count)
                    self.minimiser.partition.merge_uncoupled(layout, free)
                    self.minimiser.evaluate(parameters)
        return value + self.cost * active
