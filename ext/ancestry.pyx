"""Columns on the tree of samples. Row k of `children` joins two nodes into node samples + k."""

from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(uint64_t)

cdef enum:
    STRIP = 32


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


def contrast_loadings(const int32_t[:, ::1] children, const uint32_t[:, :, ::1] strips, float[:, ::1] nodes,
                      float[:, :, ::1] loadings):
    """CᵀC x, where C x holds the differences between sister nodes, and a node is the mean of its two."""
    cdef Py_ssize_t samples = children.shape[0] + 1, strip, sample, join, lane
    cdef float left[STRIP]
    cdef float right[STRIP]
    cdef float* a
    cdef float* b
    cdef float* parent
    cdef const uint32_t* word
    with nogil:
        for strip in range(strips.shape[0]):
            for sample in range(samples):
                word, a = &strips[strip, sample >> 5, 0], &nodes[sample, 0]
                for lane in range(STRIP):
                    a[lane] = <int32_t>(word[lane] >> (sample & 31) & 1)
            # Going up, the left child's row is reused for the contrast.
            for join in range(samples - 1):
                a, b, parent = &nodes[children[join, 0], 0], &nodes[children[join, 1], 0], &nodes[samples + join, 0]
                for lane in range(STRIP):
                    left[lane], right[lane] = a[lane], b[lane]
                for lane in range(STRIP):
                    a[lane] = left[lane] - right[lane]
                for lane in range(STRIP):
                    parent[lane] = (left[lane] + right[lane]) * <float>0.5
            for lane in range(STRIP):
                nodes[2 * samples - 2, lane] = 0
            for join in range(samples - 2, -1, -1):
                a, b, parent = &nodes[children[join, 0], 0], &nodes[children[join, 1], 0], &nodes[samples + join, 0]
                for lane in range(STRIP):
                    left[lane], right[lane] = parent[lane] * <float>0.5 + a[lane], parent[lane] * <float>0.5 - a[lane]
                if children[join, 0] < samples:
                    a = &loadings[strip, children[join, 0], 0]
                if children[join, 1] < samples:
                    b = &loadings[strip, children[join, 1], 0]
                for lane in range(STRIP):
                    a[lane] = left[lane]
                for lane in range(STRIP):
                    b[lane] = right[lane]
