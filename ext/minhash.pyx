"""Min-wise hashes of sets of samples (Broder 1997, Compression and Complexity of Sequences, p. 21)."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

include "bits.pxi"


def first_carriers(const uint64_t[:, ::1] bits, const int64_t[::1] rows, const uint8_t[::1] inverted,
                   const uint8_t[::1] sparse, const int32_t[:, ::1] orders, const int32_t[:, ::1] ranks,
                   int32_t[:, ::1] firsts):
    """firsts[set, k] is the place of a set's first sample in orders[k]; ranks[sample, k] is the inverse.

    A large set is met after a few steps along an order. For a sparse one it is quicker to rank its members.
    """
    cdef Py_ssize_t entry, word, k, hashes = orders.shape[0], samples = orders.shape[1]
    cdef int32_t place, sample
    cdef const uint64_t* row
    cdef const int32_t* line
    cdef int32_t* out
    cdef uint64_t rest, absent
    with nogil:
        for entry in range(rows.shape[0]):
            row, out, absent = &bits[rows[entry], 0], &firsts[entry, 0], inverted[entry]
            if sparse[entry]:
                for k in range(hashes):
                    out[k] = samples
                for word in range(bits.shape[1]):
                    rest = row[word]
                    while rest:
                        line = &ranks[64 * word + lowest_bit(rest), 0]
                        for k in range(hashes):
                            out[k] = min(out[k], line[k])
                        rest &= rest - 1
                continue
            for k in range(hashes):
                line, place = &orders[k, 0], 0
                while place < samples:
                    sample = line[place]
                    if (row[sample >> 6] >> (sample & 63) & 1) != absent:
                        break
                    place += 1
                out[k] = place
