/* What each arithmetic opcode computes. The interpreter and the constant folder both use these, so they agree.
 * Results are the same bits everywhere: libm is used only for what is exact: sqrt, fmod and rounding. */
#ifndef CT_FORMAT_ARITHMETIC_H
#define CT_FORMAT_ARITHMETIC_H

#include "../cantrip.h"

#include <math.h>

/* A product that the C compiler cannot fuse into a following sum, which would round differently. */
static inline double cti_product(double a, double b) {
#if defined(__GNUC__) && defined(__SSE2_MATH__)
    double product = a * b;
    __asm__("" : "+x"(product));
#elif defined(__GNUC__) && defined(__aarch64__)
    double product = a * b;
    __asm__("" : "+w"(product));
#else
    volatile double product = a * b;
#endif
    return product;
}

/* MinGW's sqrt rounds twice, by way of the x87, and the compiler calls that unless it is optimising for speed. */
static inline double cti_square_root(double number) {
#if defined(__GNUC__) && defined(__SSE2_MATH__)
    __asm__("sqrtsd %0, %0" : "+x"(number));
    return number;
#else
    return sqrt(number);
#endif
}

/* By its bits, since -ffast-math would assume the answer. */
static inline bool cti_is_finite(double number) {
    ct_value value = {.num = number};
    return (uint32_t)(value.bits >> 31) < UINT32_C(0xffe00000);
}

static inline ct_time cti_clamp_time(ct_time time) {
    return time > CT_FOREVER ? CT_FOREVER : time < -CT_FOREVER ? -CT_FOREVER : time;
}

static inline ct_time cti_time_sum(ct_time a, ct_time b) {
    if (((uint64_t)a | (uint64_t)b) < (uint64_t)CT_FOREVER / 2) return a + b;
    if (a >= CT_FOREVER || b >= CT_FOREVER) return CT_FOREVER;
    return cti_clamp_time(cti_clamp_time(a) + cti_clamp_time(b));
}

static inline ct_time cti_nearest_flick(double flicks) {
    if (flicks > -(double)CT_FOREVER && flicks < (double)CT_FOREVER) return (ct_time)round(flicks);
    return flicks > 0 ? CT_FOREVER : flicks < 0 ? -CT_FOREVER : 0;
}

/* The whole part of a number, kept from 0 to `most`. */
static inline uint32_t cti_whole(double number, uint32_t most) {
    return number >= most ? most : number >= 1 ? (uint32_t)number : 0;
}

double cti_sine(double degrees, unsigned quarter_turns);
double cti_arctangent(double y, double x);
double cti_power(double base, double exponent);

/* Whether this machine rounds as every other does: to nearest, in 64 bits, unfused, and with subnormal numbers. */
bool cti_floating_point_is_sound(void);

/* Whether a cast to an integer rounds it down. */
static inline bool cti_is_small_and_positive(double number) {
    return (ct_value){.num = number}.bits >> 52 < 0x3ff + 52;
}

static inline double cti_floor(double number) {
    /* Faster than a call where the processor has no rounding instruction. */
    if (cti_is_small_and_positive(number)) return (double)(int64_t)number;
    if (!(fabs(number) < 0x1p52)) return number;
    double whole = (double)(int64_t)number;
    return whole > number ? whole - 1 : whole;
}

static inline double cti_remainder(double a, double b) {
    if (a >= 0 && a < b && cti_is_finite(b))
        return a; /* as it would come out below, but without waiting for a division */
    double quotient = a / b, rest = a - cti_product(cti_floor(quotient), b);
    /* A quotient this large has lost the digits that count. fmod is exact, and so the same everywhere. */
    if (!(fabs(quotient) < 0x1p52) && cti_is_finite(quotient)) rest = fmod(a, b) + 0;
    if (b > 0 && rest >= 0) return rest;
    /* The quotient can round up to a whole number. */
    return (b > 0 ? rest < 0 : rest > 0) ? rest + b : rest;
}

static inline ct_time cti_time_remainder(ct_time a, ct_time b) {
    if (b == 0) return 0;
    a = cti_clamp_time(a), b = cti_clamp_time(b);
    ct_time rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline bool cti_near(double a, double b) {
    double larger = fabs(a) > fabs(b) ? fabs(a) : fabs(b);
    return cti_is_finite(larger) && fabs(a - b) <= 1e-9 * larger;
}

#define CT_DEFINE(name, member, result)                            \
    static inline ct_value cti_op_##name(ct_value b, ct_value c) { \
        (void)c;                                                   \
        return (ct_value){.member = (result)};                     \
    }
CT_DEFINE(add, num, b.num + c.num)
CT_DEFINE(subtract, num, b.num - c.num)
CT_DEFINE(multiply, num, cti_product(b.num, c.num))
CT_DEFINE(divide, num, b.num / c.num)
CT_DEFINE(mod, num, cti_remainder(b.num, c.num))
CT_DEFINE(negate, num, 0 - b.num)
CT_DEFINE(min, num, c.num < b.num ? c.num : b.num)
CT_DEFINE(max, num, c.num > b.num ? c.num : b.num)
CT_DEFINE(abs, num, fabs(b.num))
CT_DEFINE(floor, num, cti_floor(b.num))
CT_DEFINE(ceil, num, 0 - cti_floor(-b.num))
CT_DEFINE(round, num, round(b.num) + 0)
CT_DEFINE(sqrt, num, cti_square_root(b.num))
CT_DEFINE(pow, num, cti_power(b.num, c.num))
CT_DEFINE(sin, num, cti_sine(b.num, 0))
CT_DEFINE(cos, num, cti_sine(b.num, 1))
CT_DEFINE(atan2, num, cti_arctangent(b.num, c.num))
CT_DEFINE(less, integer, b.num < c.num)
CT_DEFINE(at_most, integer, b.num <= c.num)
CT_DEFINE(equal, integer, b.num == c.num)
CT_DEFINE(near, integer, cti_near(b.num, c.num))
CT_DEFINE(is_zero, integer, b.bits == 0)
CT_DEFINE(same, integer, b.bits == c.bits)
CT_DEFINE(earlier, integer, b.time < c.time)
CT_DEFINE(time_add, time, cti_time_sum(b.time, c.time))
CT_DEFINE(time_subtract, time, cti_time_sum(b.time, -cti_clamp_time(c.time)))
CT_DEFINE(time_mod, time, cti_time_remainder(b.time, c.time))
CT_DEFINE(to_num, num, (double)b.time)
CT_DEFINE(to_time, time, cti_nearest_flick(b.num))
CT_DEFINE(scaled, time,
          cti_nearest_flick(c.time >= CT_FOREVER || c.time <= -CT_FOREVER ? cti_product(b.num, 0x1p900) : b.num))
CT_DEFINE(bits_or, bits, b.bits | c.bits)
CT_DEFINE(bits_without, bits, b.bits & ~c.bits)
#undef CT_DEFINE

#endif
