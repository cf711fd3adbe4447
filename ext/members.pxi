# Which loci of two patterns lie far apart. Arrays follow pairs.patterns.Patterns.members.

cdef struct Place:
    int64_t replicon
    int64_t position
    int64_t circumference


cdef inline bint far_apart(const Place* a, const Place* b, int64_t min_distance) noexcept nogil:
    cdef int64_t along = a.position - b.position if a.position > b.position else b.position - a.position
    return a.replicon != b.replicon or min(along, a.circumference - along) > min_distance
