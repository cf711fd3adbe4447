"""Work on lists of pairs: their loci, and ARACNE."""

from libc.stdint cimport int32_t, int64_t, uint8_t

include "members.pxi"


cdef Py_ssize_t list_far(const int64_t* offsets, const int32_t* members, const Place* places, int32_t p, int32_t q,
                         int64_t min_distance, Py_ssize_t limit, int32_t* out) noexcept nogil:
    """The first far pairs of loci of two patterns, in order of position. `out` may be NULL, to count them."""
    cdef int64_t a = offsets[p], a_end = offsets[p + 1], b = offsets[q], b_end = offsets[q + 1], partner
    cdef Py_ssize_t count = 0
    while a < a_end and b < b_end:
        if members[a] > members[b]:
            a, a_end, b, b_end = b, b_end, a, a_end
        for partner in range(b, b_end):
            if far_apart(places + a, places + partner, min_distance):
                if out:
                    out[2 * count], out[2 * count + 1] = members[a], members[partner]
                count += 1
                if count == limit:
                    return count
        a += 1
        if p == q:
            b = a
    return count


def count_far(const int64_t[::1] offsets, const int32_t[::1] members, const Place[::1] places,
              const int32_t[::1] first, const int32_t[::1] second, int64_t min_distance, Py_ssize_t limit,
              int64_t enough, int64_t[::1] counts):
    """At most `limit` for each pair. Returns how many pairs it took to find `enough`, or −1."""
    cdef Py_ssize_t pair, taken = -1
    with nogil:
        for pair in range(first.shape[0]):
            counts[pair] = list_far(&offsets[0], &members[0], &places[0], first[pair], second[pair], min_distance,
                                    limit, NULL)
            enough -= counts[pair]
            if enough <= 0:
                taken = pair + 1
                break
    return taken


def expand_far(const int64_t[::1] offsets, const int32_t[::1] members, const Place[::1] places,
               const int32_t[::1] first, const int32_t[::1] second, int64_t min_distance, Py_ssize_t limit,
               int32_t[:, ::1] loci):
    cdef Py_ssize_t pair, count = 0
    with nogil:
        for pair in range(first.shape[0]):
            count += list_far(&offsets[0], &members[0], &places[0], first[pair], second[pair], min_distance, limit,
                              &loci[0, 0] + 2 * count)


def mark_indirect(const int64_t[::1] offsets, const int32_t[::1] neighbours, const double[::1] strengths,
                  const int32_t[::1] first, const int32_t[::1] second, const double[::1] values,
                  double[::1] to_first, uint8_t[::1] indirect):
    """Pairs come grouped by `first`, and each node's neighbours by falling strength. `to_first` starts at −∞."""
    cdef Py_ssize_t pair, edge
    cdef int32_t loaded = -1
    cdef double absent = to_first[0]
    with nogil:
        for pair in range(first.shape[0]):
            if first[pair] != loaded:
                if loaded >= 0:
                    for edge in range(offsets[loaded], offsets[loaded + 1]):
                        to_first[neighbours[edge]] = absent
                loaded = first[pair]
                for edge in range(offsets[loaded], offsets[loaded + 1]):
                    to_first[neighbours[edge]] = strengths[edge]
            for edge in range(offsets[second[pair]], offsets[second[pair] + 1]):
                if strengths[edge] <= values[pair]:
                    break
                if to_first[neighbours[edge]] > values[pair]:
                    indirect[pair] = True
                    break
