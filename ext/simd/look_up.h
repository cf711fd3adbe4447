/* Each lane picks one of 16 floats, by the lowest four bits of its index. */
#pragma once
#include "lanes.h"

static inline floats look_up(const float *table, words index) {
#if defined(LANES_AVX512)
    return _mm512_permutexvar_ps((__m512i)index, load(table));
#elif defined(LANES_AVX2)
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load(table), (__m256i)index),
                            _mm256_permutevar8x32_ps(load(table + 8), (__m256i)index), (__m256)(index << 28));
#elif defined(LANES_NEON)
    words bytes = (index & 15) * 0x04040404 + 0x03020100;
    return (floats)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table), (uint8x16_t)bytes);
#else
    return (floats){table[index[0] & 15], table[index[1] & 15], table[index[2] & 15], table[index[3] & 15]};
#endif
}
