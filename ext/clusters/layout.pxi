# Where a cluster's parameters stand, in the order of a .j file: fields, then one block for each pair.

cdef struct Layout:
    int sites, states, fields, count
    int* offsets  # of each site's states; state 0 of a site is its reference, and has no parameters
    int* rows  # the two states of each parameter, which are equal for a field
    int* columns


cdef class Memory:
    """Zeroed scratch arrays that live as long as this object."""

    cdef list arrays

    def __cinit__(self):
        self.arrays = []

    cdef void* take(self, Py_ssize_t count, Py_ssize_t size) except NULL:
        cdef uint8_t[::1] array = np.zeros(max(count, 1) * size, np.uint8)
        self.arrays.append(array)
        return &array[0]

    cdef double* doubles(self, Py_ssize_t count) except NULL:
        return <double*>self.take(count, sizeof(double))

    cdef int* ints(self, Py_ssize_t count) except NULL:
        return <int*>self.take(count, sizeof(int))


cdef Layout new_layout(Memory memory, int sites, int parameters) except *:
    return Layout(0, 0, 0, 0, memory.ints(sites + 1), memory.ints(parameters), memory.ints(parameters))


cdef void arrange(Layout* layout, const int32_t* members, int sites, const int64_t* offsets) noexcept nogil:
    cdef int i, j, a, b, t = 0
    cdef int* starts = layout.offsets
    for i in range(sites):
        starts[i + 1] = starts[i] + offsets[members[i] + 1] - offsets[members[i]]
        for a in range(starts[i] + 1, starts[i + 1]):
            layout.rows[t] = layout.columns[t] = a
            t += 1
    layout.sites, layout.states, layout.fields = sites, starts[sites], t
    for i in range(sites):
        for j in range(i + 1, sites):
            for a in range(starts[i] + 1, starts[i + 1]):
                for b in range(starts[j] + 1, starts[j + 1]):
                    layout.rows[t], layout.columns[t] = a, b
                    t += 1
    layout.count = t


cdef inline int listed(const Layout* layout, int site) noexcept nogil:
    return layout.offsets[site + 1] - layout.offsets[site] - 1


cdef inline int first_field(const Layout* layout, int site) noexcept nogil:
    return layout.offsets[site] - site
