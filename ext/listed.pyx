"""Products of real columns and bit planes, for listed pairs rather than whole tiles."""

from libc.stdint cimport int64_t, uint64_t

include "bits.pxi"

cdef enum:
    STRIP = 32


def products(const float[:, :, ::1] strips, const int64_t[::1] columns, const uint64_t[:, ::1] bits,
             const int64_t[::1] planes, double[:, ::1] prefix, double[::1] out):
    """A run of samples is a difference of prefix sums, which are made once a strip if `columns` is sorted."""
    cdef Py_ssize_t samples = strips.shape[1], loaded = -1, pair, sample, lane, word
    cdef uint64_t here, carry, edges
    cdef double total, sign
    with nogil:
        for pair in range(columns.shape[0]):
            if columns[pair] // STRIP != loaded:
                loaded = columns[pair] // STRIP
                for sample in range(samples):
                    for lane in range(STRIP):
                        prefix[sample + 1, lane] = prefix[sample, lane] + strips[loaded, sample, lane]
            lane, total, sign, carry = columns[pair] % STRIP, 0, -1, 0
            for word in range(bits.shape[1]):
                here = bits[planes[pair], word]
                edges, carry = here ^ (here << 1 | carry), here >> 63
                while edges:
                    total += sign * prefix[64 * word + lowest_bit(edges), lane]
                    sign = -sign
                    edges &= edges - 1
            out[pair] = total + prefix[samples, lane] if carry else total
