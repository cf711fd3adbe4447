# Sums over samples of rows times a strip of columns: by AND and popcount, or by runs.
#
# With samples in the order of their tree, a row is a few runs of one value. Each run then costs one
# difference of the columns' prefix sums, however long it is.

cdef struct Run:
    int32_t start
    int32_t end
    float level

cdef enum:
    TALLY_WORDS = 31

word_cost = WORD_COST


cdef inline void add_common_bits(const uint32_t* row, const uint32_t* strip, Py_ssize_t start, Py_ssize_t end,
                                 float weight, floats* sums) noexcept nogil:
    cdef words tallies[VECTORS]
    cdef Py_ssize_t word, stop, v
    while start < end:
        stop = min(start + TALLY_WORDS, end)
        for v in range(VECTORS):
            tallies[v] = splat_word(0)
        for word in range(start, stop):
            for v in range(VECTORS):
                tallies[v] = tally(tallies[v], load_words(strip + word * STRIP + v * LANES) & splat_word(row[word]))
        for v in range(VECTORS):
            sums[v] = sums[v] + splat(weight) * tallied(tallies[v])
        start = stop


cdef inline void sum_runs(const Run* run, const Run* end, const float* prefix, float* out) noexcept nogil:
    cdef floats sums[VECTORS]
    cdef const float* below
    cdef const float* above
    cdef Py_ssize_t v
    for v in range(VECTORS):
        sums[v] = splat(0)
    while run < end:
        below, above = prefix + <Py_ssize_t>run.start * STRIP, prefix + <Py_ssize_t>run.end * STRIP
        for v in range(VECTORS):
            sums[v] = sums[v] + splat(run.level) * (load(above + v * LANES) - load(below + v * LANES))
        run += 1
    for v in range(VECTORS):
        store(out + v * LANES, sums[v])


def add_bit_products(const uint32_t[:, ::1] rows, const uint32_t[:, :, ::1] strips, float[:, ::1] out):
    cdef floats sums[VECTORS]
    cdef Py_ssize_t strip, row, v
    with nogil:
        for strip in range(strips.shape[0]):
            for row in range(rows.shape[0]):
                for v in range(VECTORS):
                    sums[v] = load(&out[row, strip * STRIP + v * LANES])
                add_common_bits(&rows[row, 0], &strips[strip, 0, 0], 0, rows.shape[1], 1, sums)
                for v in range(VECTORS):
                    store(&out[row, strip * STRIP + v * LANES], sums[v])


def run_products(const Run[::1] runs, const int64_t[::1] offsets, const int64_t[::1] order,
                 const float[:, :, ::1] strips, float[:, ::1] prefix, float[:, :, ::1] out):
    cdef floats sums[VECTORS]
    cdef Py_ssize_t strip, sample, row, v
    with nogil:
        for strip in range(strips.shape[0]):
            for v in range(VECTORS):
                sums[v] = splat(0)
            for sample in range(strips.shape[1]):
                for v in range(VECTORS):
                    sums[v] = sums[v] + load(&strips[strip, sample, v * LANES])
                    store(&prefix[sample + 1, v * LANES], sums[v])
            for row in range(order.shape[0]):
                sum_runs(&runs[0] + offsets[row], &runs[0] + offsets[row + 1], &prefix[0, 0], &out[strip, order[row], 0])


def count_runs(const uint64_t[:, ::1] bits, int64_t[::1] counts):
    cdef Py_ssize_t plane, word
    cdef uint64_t carry
    with nogil:
        for plane in range(bits.shape[0]):
            counts[plane] = carry = 0
            for word in range(bits.shape[1]):
                counts[plane] += bit_count(bits[plane, word] & ~(bits[plane, word] << 1 | carry))
                carry = bits[plane, word] >> 63


cdef inline Run* append_runs(const uint64_t* bits, Py_ssize_t width, float level, Run* run) noexcept nogil:
    """Starts and ends are listed apart, so that no branch has to tell them from each other."""
    cdef Run* ending = run
    cdef uint64_t carry = 0, before, edges
    cdef Py_ssize_t word
    for word in range(width):
        before, carry = bits[word] << 1 | carry, bits[word] >> 63
        edges = bits[word] & ~before
        while edges:
            run.start, run.level = 64 * word + lowest_bit(edges), level
            run += 1
            edges &= edges - 1
        edges = before & ~bits[word]
        while edges:
            ending.end = 64 * word + lowest_bit(edges)
            ending += 1
            edges &= edges - 1
    if carry:
        ending.end = 64 * width
    return run


def write_runs(const uint64_t[:, ::1] bits, const int64_t[::1] first_plane, const int64_t[::1] planes,
               const float[:, ::1] levels, const float[::1] baseline, int samples, Run[::1] runs):
    cdef Run* run = &runs[0]
    cdef Py_ssize_t row, plane
    with nogil:
        for row in range(first_plane.shape[0]):
            if baseline[row] != 0:
                run.start, run.end, run.level = 0, samples, baseline[row]
                run += 1
            for plane in range(planes[row]):
                if levels[row, plane] != 0:
                    run = append_runs(&bits[first_plane[row] + plane, 0], bits.shape[1], levels[row, plane], run)
