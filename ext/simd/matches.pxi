# The product of a strip with the matrix of matches, from the runs of the loci's planes.

from libc.stdint cimport uint16_t


def add_matches(const uint16_t[:, ::1] runs, const int64_t[::1] offsets, const int64_t[::1] planes,
                const float[::1] scales, const float[:, :, ::1] prefix, float[:, ::1] sums, float[:, :, ::1] steps):
    """Each sample gets the sum of the strip over the samples in its own state, at each of these loci.

    Runs are listed by segment of samples, then by plane. `prefix` holds each segment's prefix sums, and `steps`
    collects the differences of the result. What all samples share goes to the last row of `sums`.
    """
    cdef floats total[VECTORS]
    cdef floats level[VECTORS]
    cdef floats major, shared
    cdef Py_ssize_t segment, plane, locus, run, v, count = planes[planes.shape[0] - 1]
    cdef const uint16_t* ends = &runs[0, 0]
    cdef const float* table
    cdef float* cell
    cdef float* out
    with nogil:
        for v in range(VECTORS):
            total[v] = splat(0)
        for segment in range(prefix.shape[0]):
            table = &prefix[segment, 0, 0]
            for v in range(VECTORS):
                total[v] = total[v] + load(table + (prefix.shape[1] - 1) * STRIP + v * LANES)
            for plane in range(count):
                for v in range(VECTORS):
                    level[v] = load(&sums[plane, v * LANES]) if segment else splat(0)
                for run in range(offsets[segment * count + plane], offsets[segment * count + plane + 1]):
                    for v in range(VECTORS):
                        level[v] = level[v] + (load(table + ends[2 * run + 1] * STRIP + v * LANES)
                                               - load(table + ends[2 * run] * STRIP + v * LANES))
                for v in range(VECTORS):
                    store(&sums[plane, v * LANES], level[v])

        for v in range(VECTORS):
            shared = splat(0)
            for locus in range(scales.shape[0]):
                major = total[v]
                for plane in range(planes[locus], planes[locus + 1]):
                    major = major - load(&sums[plane, v * LANES])
                for plane in range(planes[locus], planes[locus + 1]):
                    store(&sums[plane, v * LANES], splat(scales[locus]) * (load(&sums[plane, v * LANES]) - major))
                shared = shared + splat(scales[locus]) * major
            cell = &sums[sums.shape[0] - 1, v * LANES]
            store(cell, load(cell) + shared)

        for segment in range(prefix.shape[0]):
            out = &steps[segment, 0, 0]
            for plane in range(count):
                for v in range(VECTORS):
                    level[v] = load(&sums[plane, v * LANES])
                for run in range(offsets[segment * count + plane], offsets[segment * count + plane + 1]):
                    cell = out + ends[2 * run] * STRIP
                    for v in range(VECTORS):
                        store(cell + v * LANES, load(cell + v * LANES) + level[v])
                    cell = out + ends[2 * run + 1] * STRIP
                    for v in range(VECTORS):
                        store(cell + v * LANES, load(cell + v * LANES) - level[v])
