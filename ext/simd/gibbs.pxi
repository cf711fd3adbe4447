# Heat-bath sampling of 64 chains at once, one to a lane. See sampling/tables.py for the digits.

include "lanes.pxi"

cdef extern from "look_up.h" nogil:
    floats look_up(const float*, words)

cdef enum:
    CHAINS = 64
    ENTRIES = 16
    MOST_SITE_STATES = 256
    GROUP = 4  # vectors that share each load of a table


cdef inline floats uniform(uint32_t* generator) noexcept nogil:
    """In [0, 1), by xoshiro128+ (Blackman and Vigna 2021)."""
    cdef words a = load_words(generator), b = load_words(generator + CHAINS)
    cdef words c = load_words(generator + 2 * CHAINS) ^ a, d = load_words(generator + 3 * CHAINS)
    cdef words drawn = a + d
    d = d ^ b
    store(<float*>generator, from_bits(a ^ d))
    store(<float*>generator + CHAINS, from_bits(b ^ c))
    store(<float*>generator + 2 * CHAINS, from_bits(c ^ (b << splat_word(9))))
    store(<float*>generator + 3 * CHAINS, from_bits((d << splat_word(11)) | (d >> splat_word(21))))
    return to_floats(drawn >> splat_word(8)) * splat(1.0 / 16777216)


cdef inline void add_entries(const float* table, const float* digits, Py_ssize_t count, floats* fields) noexcept nogil:
    cdef floats f0 = splat(0), f1 = splat(0), f2 = splat(0), f3 = splat(0)
    cdef Py_ssize_t _
    for _ in range(count):
        f0 = f0 + look_up(table, bits_of(load(digits)))
        f1 = f1 + look_up(table, bits_of(load(digits + LANES)))
        f2 = f2 + look_up(table, bits_of(load(digits + 2 * LANES)))
        f3 = f3 + look_up(table, bits_of(load(digits + 3 * LANES)))
        table += ENTRIES
        digits += CHAINS
    fields[0], fields[1], fields[2], fields[3] = f0, f1, f2, f3


cdef inline floats choose(floats* fields, Py_ssize_t listed, floats chance) noexcept nogil:
    """A state drawn with odds exp(field), where state 0 has the field 0. Fields stand GROUP apart."""
    cdef floats top = splat(0), total, below, state = splat(0)
    cdef Py_ssize_t a
    for a in range(listed):
        top = larger(top, fields[a * GROUP])
    total = exponential(splat(0) - top)
    for a in range(listed):
        below = total
        total = total + exponential(fields[a * GROUP] - top)
        fields[a * GROUP] = below
    chance = chance * total
    for a in range(listed):
        state = state + if_above(chance, fields[a * GROUP], splat(1))
    return state


cdef inline floats part_of(floats state, float low) noexcept nogil:
    """The state's number among the 15 that follow `low`, or 0."""
    return if_above(splat(low + ENTRIES), state, larger(state - splat(low), splat(0)))


cdef inline void move(float* state, floats new, Py_ssize_t listed, float* digits, float place) noexcept nogil:
    cdef floats old = load(state)
    cdef Py_ssize_t low
    store(state, new)
    for low in range(0, listed, 15):
        store(digits, load(digits) + (part_of(new, low) - part_of(old, low)) * splat(place))
        digits += CHAINS


cdef inline uint64_t chains_above(const float* states, Py_ssize_t state) noexcept nogil:
    cdef uint64_t bits = 0
    cdef Py_ssize_t vector
    for vector in range(CHAINS // LANES):
        bits |= <uint64_t>lanes_above(load(states + vector * LANES), splat(state)) << (vector * LANES)
    return bits


def run_chains(const float[:, :, ::1] tables, const int64_t[::1] firsts, const int64_t[::1] digit_of,
               const int64_t[::1] places, float[:, ::1] digits, float[:, ::1] states,
               uint32_t[:, ::1] generators, Py_ssize_t spacing, uint64_t[:, ::1] planes):
    cdef floats fields[MOST_SITE_STATES * GROUP]
    cdef Py_ssize_t record, _, site, listed, group, chain, a, vector
    cdef uint64_t above, further
    with nogil:
        for chain in range(digits.shape[0] * CHAINS):
            (&digits[0, 0])[chain] = 8388608  # 2^23, which leaves a whole number in a float's lowest bits
        for site in range(states.shape[0]):
            for vector in range(CHAINS // LANES):
                chain = vector * LANES
                fields[0] = load(&states[site, chain])
                store(&states[site, chain], splat(0))
                listed = firsts[site + 1] - firsts[site]
                move(&states[site, chain], fields[0], listed, &digits[digit_of[site], chain], places[site])
        for record in range(planes.shape[1]):
            for _ in range(spacing):
                for site in range(states.shape[0]):
                    listed = firsts[site + 1] - firsts[site]
                    for group in range(CHAINS // (GROUP * LANES)):
                        chain = group * GROUP * LANES
                        for a in range(listed):
                            add_entries(&tables[firsts[site] + a, 0, 0], &digits[0, chain], digits.shape[0], fields + a * GROUP)
                        for vector in range(GROUP):
                            move(
                                &states[site, chain], choose(fields + vector, listed, uniform(&generators[0, chain])),
                                listed, &digits[digit_of[site], chain], places[site],
                            )
                            chain += LANES
            for site in range(states.shape[0]):
                above = chains_above(&states[site, 0], 0)
                for a in range(firsts[site + 1] - firsts[site]):
                    further = chains_above(&states[site, 0], a + 1)
                    planes[firsts[site] + a, record], above = above ^ further, further


def count_pairs(const uint32_t[:, ::1] planes, const int64_t[::1] rows, const int64_t[::1] columns,
                int64_t[::1] counts):
    cdef Py_ssize_t entry, word, start, length = planes.shape[1]
    cdef const uint32_t* first
    cdef const uint32_t* second
    cdef words bits
    cdef floats total
    with nogil:
        for entry in range(counts.shape[0]):
            first, second, total, start = &planes[rows[entry], 0], &planes[columns[entry], 0], splat(0), 0
            while start < length:
                bits = splat_word(0)
                for word in range(min(16, (length - start) // LANES)):
                    bits = tally(bits, load_words(first + start + word * LANES) & load_words(second + start + word * LANES))
                total = total + tallied(bits)
                start += 16 * LANES
            counts[entry] += <int64_t>lane_sum(total)
