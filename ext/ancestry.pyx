"""Columns on the tree of samples. Row k of `children` joins two nodes into node samples + k."""

from libc.stdint cimport int32_t, uint64_t

include "bits.pxi"


def parsimony(const int32_t[:, ::1] children, uint64_t[:, ::1] may_carry, uint64_t[:, ::1] may_lack,
              int32_t[::1] changes):
    """Fitch's two passes, on [node, word of 64 loci]. Leaves the state of every node in `may_carry`."""
    cdef Py_ssize_t samples = children.shape[0] + 1, join, word, side, a, b
    cdef uint64_t carry, lack, clash
    with nogil:
        for join in range(samples - 1):
            a, b = children[join, 0], children[join, 1]
            for word in range(may_carry.shape[1]):
                carry, lack = may_carry[a, word] & may_carry[b, word], may_lack[a, word] & may_lack[b, word]
                clash = ~(carry | lack)
                may_carry[samples + join, word], may_lack[samples + join, word] = carry | clash, lack | clash
                while clash:
                    changes[64 * word + lowest_bit(clash)] += 1
                    clash &= clash - 1
        for word in range(may_carry.shape[1]):
            may_carry[2 * samples - 2, word] &= ~may_lack[2 * samples - 2, word]
        for join in range(samples - 2, -1, -1):
            for side in range(2):
                a = children[join, side]
                for word in range(may_carry.shape[1]):
                    may_carry[a, word] &= may_carry[samples + join, word] | ~may_lack[a, word]


def last_samples(const int32_t[:, ::1] children, int32_t[::1] last):
    """The highest sample under each node. `last` starts with the numbers of the nodes."""
    cdef Py_ssize_t join, samples = children.shape[0] + 1
    for join in range(samples - 1):
        last[samples + join] = max(last[children[join, 0]], last[children[join, 1]])
