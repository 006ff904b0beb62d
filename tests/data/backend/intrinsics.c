/* Runs each supported SSE or NEON intrinsic on edge cases and noise, and prints a hash for each. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 24 };

static uint64_t state = 1, hash;
static union {
    uint8_t bytes[192];
    float floats[48];
    double doubles[24];
} in, out;

static uint32_t next(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

/* Bytes for 'i', small counts for 'c', and numbers for 'f' and 'd'. */
static __attribute__((noinline)) void fill(char kind)
{
    static const uint8_t edges[] = {0, 0, 1, 7, 0x7f, 0x80, 0xff, 0xff, 0xf0, 17};
    static const double reals[] = {0.0, -0.0, 0.5, -1.5, 2.5, 0x1p31, -0x1p31, 0x1p63, -1e20, 77.7};
    for (int i = 0; i < 64; i++)
        in.bytes[i] = next() % 3 ? edges[next() % 10] : (uint8_t)next();
    if (kind == 'c')
        memcpy(in.bytes + 16, &(uint64_t){next() % 70}, 8);
    for (int i = 0; i < 8 && kind == 'f'; i++)
        in.floats[i] = (float)reals[next() % 10];
    for (int i = 0; i < 4 && kind == 'd'; i++)
        in.doubles[i] = reals[next() % 10];
}

static __attribute__((noinline)) void note(const void *result, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash * 1099511628211U + ((const uint8_t *)result)[i];
}

#define TRY(kind, T, expression) \
    for (int round = 0; round < ROUNDS; round++) { \
        T a, b; \
        fill(kind); \
        memcpy(&a, in.bytes, sizeof a); \
        memcpy(&b, in.bytes + 16, sizeof b); \
        __typeof__(expression) result = expression; \
        note(&result, sizeof result); \
    } \
    printf("%s %llx\n", #expression, (unsigned long long)hash); \
    hash = 0;

#ifdef __x86_64__
#include <smmintrin.h>

#define I(name) TRY('i', __m128i, _mm_##name(a, b))
#define SHIFT(name, lanes) \
    TRY('c', __m128i, _mm_##name##_##lanes(a, b)) \
    TRY('c', __m128i, _mm_##name##i_##lanes(a, _mm_cvtsi128_si32(b))) \
    TRY('i', __m128i, _mm_##name##i_##lanes(a, 5))
#define F(expression) TRY('f', __m128, _mm_##expression)
#define D(expression) TRY('d', __m128d, _mm_##expression)

/* clang-format off */
int main(void)
{
    I(packs_epi16) I(packs_epi32) I(packus_epi16) I(packus_epi32) I(avg_epu8) I(avg_epu16)
    I(mulhi_epi16) I(mulhi_epu16) I(mulhrs_epi16) I(madd_epi16) I(maddubs_epi16) I(sad_epu8)
    I(shuffle_epi8) I(sll_epi32) I(sra_epi16) TRY('i', __m128i, _mm_movemask_epi8(a))
    SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(srl, epi16) SHIFT(srl, epi32)
    SHIFT(srl, epi64) SHIFT(sra, epi16) SHIFT(sra, epi32)
    F(movemask_ps(a)) F(min_ps(a, b)) F(max_ps(a, b)) F(min_ss(a, b)) F(max_ss(a, b))
    F(cmplt_ss(a, b)) F(cmpnle_ss(a, b)) F(cvtps_epi32(a)) F(cvttps_epi32(a)) F(cvtss_si32(a))
    F(cvtss_si64(a)) F(cvttss_si32(a)) F(cvttss_si64(a))
    D(movemask_pd(a)) D(min_pd(a, b)) D(max_pd(a, b)) D(min_sd(a, b)) D(max_sd(a, b))
    D(cmpeq_sd(a, b)) D(cvtpd_epi32(a)) D(cvttpd_epi32(a)) D(cvtsd_si32(a)) D(cvtsd_si64(a))
    D(cvttsd_si32(a)) D(cvttsd_si64(a)) D(cvtpd_ps(a))
    _mm_pause();
    _mm_mfence();
}
/* clang-format on */
#else
#include <arm_neon.h>

#define S8(expression) TRY('i', int8x16_t, expression)
#define U8(expression) TRY('i', uint8x16_t, expression)
#define HALF(expression) TRY('i', uint8x8_t, expression)
#define S16(expression) TRY('i', int16x8_t, expression)
#define U16(expression) TRY('i', uint16x8_t, expression)
#define S32(expression) TRY('i', int32x2_t, expression)
#define S64(expression) TRY('i', int64x2_t, expression)
#define U64(expression) TRY('i', uint64x2_t, expression)
#define F(expression) TRY('f', float32x4_t, expression)
#define D(expression) TRY('d', float64x2_t, expression)
#define STORED(store, T, ...) U8((store(out.bytes, ((T){{__VA_ARGS__}})), out))

/* clang-format off */
int main(void)
{
    S8(vabsq_s8(a)) S8(vmaxq_s8(a, b)) S32(vmin_s32(a, b)) U16(vmaxq_u16(a, b)) HALF(vmin_u8(a, b))
    S64(vqaddq_s64(a, b)) U8(vqaddq_u8(a, b)) S16(vqsubq_s16(a, b)) HALF(vqsub_u8(a, b))
    F(vmaxq_f32(a, b)) D(vminq_f64(a, b)) F(vcvtq_s32_f32(a)) D(vcvtq_u64_f64(a)) F(vcvtnq_s32_f32(a))
    S8(vabdq_s8(a, b)) HALF(vabd_u8(a, b)) D(vabdq_f64(a, b)) S16(vhaddq_s16(a, b)) U8(vhaddq_u8(a, b))
    S32(vrhadd_s32(a, b)) U16(vrhaddq_u16(a, b)) S32(vmull_s32(a, b)) HALF(vmull_u8(a, b))
    S16(vqdmulhq_s16(a, a)) S32(vqrdmulh_s32(a, b)) U64(vpaddq_u64(a, b)) HALF(vpadd_u8(a, b))
    S8(vpmaxq_s8(a, b)) S32(vpmin_s32(a, b)) U8(vpmaxq_u8(a, b)) HALF(vpmin_u8(a, b))
    F(vpaddq_f32(a, b)) S32(vpaddl_s32(a)) U8(vpaddlq_u8(a)) HALF(vpaddl_u8(a)) S8(vaddvq_s8(a))
    U64(vaddvq_u64(a)) S16(vaddlvq_s16(a)) HALF(vaddlv_u8(a)) S16(vmaxvq_s16(a)) S32(vminv_s32(a))
    U8(vmaxvq_u8(a)) U16(vminvq_u16(a)) F(vaddvq_f32(a)) F(vmaxvq_f32(a)) D(vminvq_f64(a))
    S64(vqmovn_s64(a)) U16(vqmovn_u16(a)) S16(vqmovun_s16(a)) U16(vrshrn_n_u16(a, 8))
    S16(vqshrn_n_s16(a, 3)) U64(vqshrn_n_u64(a, 9)) S16(vqshrun_n_s16(a, 1)) S64(vqrshrn_n_s64(a, 32))
    U16(vqrshrn_n_u16(a, 2)) S16(vqrshrun_n_s16(a, 6)) S8(vshlq_s8(a, b)) U64(vshlq_u64(a, (int64x2_t)b))
    S64(vrshlq_s64(a, b)) U8(vrshlq_u8(a, (int8x16_t)b)) U16(vsliq_n_u16(a, b, 5)) U8(vsriq_n_u8(a, b, 8))
    HALF(vsri_n_u8(a, b, 3)) U8(vqtbl1q_u8(a, b)) HALF(vtbl1_u8(a, b))
    U8(vqtbl2q_u8(((uint8x16x2_t){{a, b}}), b))
    U8(vld2q_u8(in.bytes)) U8(vld3_u8(in.bytes)) U8(vld4q_u16((uint16_t *)in.bytes)) U8(vld1q_u8_x2(in.bytes))
    STORED(vst2q_u8, uint8x16x2_t, a, b) STORED(vst3q_u8, uint8x16x3_t, a, b, ~a)
    STORED(vst4q_u8, uint8x16x4_t, a, b, ~a, ~b) STORED(vst1q_u8_x3, uint8x16x3_t, b, a, ~b)
}
/* clang-format on */
#endif
