# The sparse path: a carrier costs one test of the strip's bits, so a rare variant costs next to nothing.

cdef struct Single:
    int32_t word
    uint32_t bit
    float weight


cdef inline floats add_single(floats total, const Single* single, const uint32_t* lanes) noexcept nogil:
    return add_if_set(total, load_words(lanes + single.word), single.bit, splat(single.weight))


cdef inline void add_singles(const Single* single, const Single* end, const uint32_t* strip, float* out) noexcept nogil:
    """Two at a time, so that no sum waits for the one before."""
    cdef floats even[VECTORS]
    cdef floats odd[VECTORS]
    cdef Py_ssize_t v
    for v in range(VECTORS):
        even[v], odd[v] = load(out + v * LANES), splat(0)
    while single < end:
        for v in range(VECTORS):
            even[v] = add_single(even[v], single, strip + v * LANES)
            odd[v] = add_single(odd[v], single + 1, strip + v * LANES)
        single += 2
    for v in range(VECTORS):
        store(out + v * LANES, even[v] + odd[v])


def split_runs(Run[::1] runs, int64_t[::1] offsets, int shortest, const float[::1] weights, Single[::1] singles,
               int64_t[::1] single_offsets):
    """Move the samples of shorter runs to `singles`, padded to an even number in each row."""
    cdef Py_ssize_t row, sample, source = 0, kept = 0, count = 0
    cdef Run run
    with nogil:
        for row in range(offsets.shape[0] - 1):
            while source < offsets[row + 1]:
                run = runs[source]
                source += 1
                if run.end - run.start >= shortest:
                    runs[kept] = run
                    kept += 1
                    continue
                for sample in range(run.start, run.end):
                    singles[count] = Single((sample >> 5) * STRIP, (<uint32_t>1) << (sample & 31), weights[sample])
                    count += 1
            if count & 1:
                singles[count] = Single(0, 0, 0)
                count += 1
            offsets[row + 1], single_offsets[row + 1] = kept, count
