# Vectors are declared as scalars, so that Cython passes their arithmetic to C unchanged.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef extern from "lanes.h" nogil:
    enum: LANES, STRIP, VECTORS, WORD_COST
    ctypedef float floats
    ctypedef unsigned int words

    floats load(const float*)
    words load_words(const uint32_t*)
    void store(float*, floats)
    floats splat(float)
    words splat_word(uint32_t)
    words bits_of(floats)
    floats from_bits(words)
    floats to_floats(words)
    floats if_equal(floats, floats, floats)
    floats if_above(floats, floats, floats)
    floats if_set(words, uint32_t, floats)
    floats add_if_set(floats, words, uint32_t, floats)
    float lane_sum(floats)
    words tally(words, words)
    floats tallied(words)
    floats larger(floats, floats)
    floats root(floats)
    uint32_t lanes_above(floats, floats)
    void interleave(floats, floats, floats*)

cdef extern from * nogil:
    """
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    """
    int lowest_bit "__builtin_ctzll"(uint64_t)
    void prefetch "__builtin_prefetch"(const void*, int)
    int bit_count "__builtin_popcountll"(uint64_t)

cdef enum:
    MOST_STATES = 65  # model.planes.MAX_ALLELES, and missing
    ROWS_AHEAD = 12


cdef inline void claim_strip(const float* strip) noexcept nogil:
    """Fetch a row of a strip that is about to be written. The processor cannot foresee strides this long."""
    prefetch(strip, 0)
    prefetch(strip + STRIP // 2, 0)


cdef inline floats magnitude(floats x) noexcept nogil:
    return from_bits(bits_of(x) & splat_word(0x7FFFFFFF))


cdef inline floats logarithm(floats x) noexcept nogil:
    """For positive x = 2^e (1 + f), with 1 + f between √½ and √2. The polynomial is good to 4e-8."""
    cdef words shifted = bits_of(x) + splat_word(0x3F800000 - 0x3F3504F3)
    cdef floats f = from_bits((shifted & splat_word(0x007FFFFF)) + splat_word(0x3F3504F3)) - splat(1)
    cdef floats series = splat(-0.0991661781) * f + splat(0.163294613)
    series = series * f + splat(-0.173581798)
    series = series * f + splat(0.198866291)
    series = series * f + splat(-0.249584217)
    series = series * f + splat(0.333356308)
    series = series * f + splat(-0.500006767)
    series = series * f + splat(0.999999857)
    return series * f + (to_floats(shifted >> splat_word(23)) - splat(127)) * splat(0.693147181)


cdef inline floats exponential(floats x) noexcept nogil:
    """For x ≤ 0, as 2^n 2^f with |f| ≤ ½. It stops at e^−40, short of the slow subnormal numbers."""
    cdef floats power = larger(x, splat(-40)) * splat(1.44269504)
    cdef floats rounded = power + splat(12582912)  # 1.5 · 2^23 leaves n in the lowest bits
    cdef floats f = power - (rounded - splat(12582912))
    cdef floats series = splat(0.00132669118) * f + splat(0.00967544959)
    series = series * f + splat(0.0555074268)
    series = series * f + splat(0.240221219)
    series = series * f + splat(0.693146949)
    series = series * f + splat(1)
    return from_bits(bits_of(series) + (bits_of(rounded) << splat_word(23)))
