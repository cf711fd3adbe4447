# Where both sides are sparse, a pair costs only the carriers that its loci share.


cdef class CarrierCounter(PlaneCounter):
    """Walks the carriers of each column, and the rows in which each of those samples is a carrier."""

    cdef const int64_t[::1] sample_offsets, column_offsets
    cdef const int32_t[::1] sample_rows, column_samples
    cdef float[:, ::1] by_lane

    def __init__(self, sample_offsets, sample_rows, column_offsets, column_samples, weights, by_lane):
        self.sample_offsets, self.sample_rows, self.weights = sample_offsets, sample_rows, weights
        self.column_offsets, self.column_samples, self.by_lane = column_offsets, column_samples, by_lane

    cdef void count_column(self, Py_ssize_t plane, float* sums) noexcept nogil:
        cdef const int64_t* offsets = &self.sample_offsets[0]
        cdef const int32_t* rows = &self.sample_rows[0]
        cdef const int32_t* samples = &self.column_samples[0]
        cdef Py_ssize_t carrier, entry, last = self.column_samples.shape[0] - 1
        cdef float weight
        for carrier in range(self.column_offsets[plane], self.column_offsets[plane + 1]):
            entry = offsets[samples[min(carrier + 4, last)]]
            prefetch(rows + entry, 0)
            prefetch(rows + entry + 16, 0)
            weight = self.weights[samples[carrier]]
            for entry in range(offsets[samples[carrier]], offsets[samples[carrier] + 1]):
                sums[rows[entry]] += weight

    cdef void count(self, const uint32_t[:, :, :, ::1] strips, const uint32_t[:, :, :, ::1] class_strips,
                    Py_ssize_t strip, float[:, ::1] prefix, float[:, :, :, ::1] counts) noexcept nogil:
        cdef Py_ssize_t depth = counts.shape[0], rows = counts.shape[1] * counts.shape[2], plane, lane, row, column
        cdef Py_ssize_t stride = self.by_lane.shape[1]
        cdef float* sums = &self.by_lane[0, 0]
        cdef float* out
        for plane in range(depth):
            for lane in range(STRIP):
                for row in range(rows):
                    sums[lane * stride + row] = 0
                column = (strip * STRIP + lane) * depth + plane
                if column + 1 < self.column_offsets.shape[0]:
                    self.count_column(column, sums + lane * stride)
            out = &counts[plane, 0, 0, 0]
            for row in range(rows):
                for lane in range(STRIP):
                    out[row * STRIP + lane] = sums[lane * stride + row]


def list_carriers(const uint64_t[:, ::1] bits, int32_t[::1] samples):
    cdef Py_ssize_t plane, word, count = 0
    cdef uint64_t rest
    with nogil:
        for plane in range(bits.shape[0]):
            for word in range(bits.shape[1]):
                rest = bits[plane, word]
                while rest:
                    samples[count] = 64 * word + lowest_bit(rest)
                    count += 1
                    rest &= rest - 1
