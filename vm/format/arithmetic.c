/* Sines, angles and powers from power series, since each libm rounds its own differently. */
#include "arithmetic.h"

#include <float.h>

static const double PI = 3.14159265358979323846, LN2 = 0.69314718055994530942;

static double not_a_number(void) { return ((ct_value){.bits = UINT64_C(0x7ff8000000000000)}).num; }

double cti_sine(double degrees, unsigned quarter_turns) {
    if (!(fabs(degrees) < 0x1p52)) return not_a_number();
    /* Reducing in degrees is exact, so right angles give exactly 0 and 1. */
    double quarters = cti_floor(degrees / 90 + 0.5);
    double x = cti_product(degrees - cti_product(quarters, 90), PI / 180), square = cti_product(x, x);
    unsigned quadrant = ((unsigned)((uint64_t)(int64_t)quarters & 3) + quarter_turns) & 3;
    double sum = 1;
    for (int n = quadrant & 1 ? 18 : 19; n > 1; n -= 2) sum = 1 - cti_product(square, sum) / (n * (n - 1));
    if (!(quadrant & 1)) sum = cti_product(sum, x);
    return quadrant & 2 ? 0 - sum : sum;
}

/* x + sign x^3 / 3 + x^5 / 5 + ..., for small x: atan if `sign` is -1, atanh if it is 1. */
static double odd_series(double x, double sign) {
    double square = cti_product(sign, cti_product(x, x)), sum = 0;
    for (int n = 25; n > 0; n -= 2) sum = 1.0 / n + cti_product(square, sum);
    return cti_product(sum, x);
}

double cti_arctangent(double y, double x) {
    if (!cti_is_finite(y) || !cti_is_finite(x)) return not_a_number();
    if (x == 0 && y == 0) return 0;
    bool steep = fabs(y) > fabs(x);
    double slope = steep ? fabs(x / y) : fabs(y / x), degrees = 45;
    if (slope != 1) {
        for (int halvings = 0; halvings < 2; halvings++) slope /= 1 + cti_square_root(1 + cti_product(slope, slope));
        degrees = cti_product(odd_series(slope, -1), 4 * 180 / PI);
    }
    if (steep) degrees = 90 - degrees;
    if (x < 0) degrees = 180 - degrees;
    return y < 0 ? 0 - degrees : degrees;
}

static double whole_power(double base, int64_t exponent) {
    double result = 1;
    for (uint64_t left = (uint64_t)(exponent < 0 ? -exponent : exponent); left; left >>= 1) {
        if (left & 1) result = cti_product(result, base);
        base = cti_product(base, base);
    }
    return exponent < 0 ? 1 / result : result;
}

static double logarithm(double x) {
    int twos = 0;
    for (; x > 1.4142135623730951; twos++) x /= 2;
    for (; x < 0.7071067811865476; twos--) x += x;
    return cti_product(twos, LN2) + cti_product(2, odd_series((x - 1) / (x + 1), 1));
}

static double exponential(double x) {
    x = x > 800 ? 800 : x < -800 ? -800 : x;
    double twos = cti_floor(x / LN2 + 0.5), rest = x - cti_product(twos, LN2), sum = 1;
    for (int n = 16; n > 0; n--) sum = 1 + cti_product(rest, sum) / n;
    int64_t half = (int64_t)twos / 2; /* in two parts, so that neither overflows before the result does */
    return cti_product(cti_product(sum, whole_power(2, half)), whole_power(2, (int64_t)twos - half));
}

double cti_power(double base, double exponent) {
    if (!cti_is_finite(base) || !cti_is_finite(exponent)) return not_a_number();
    if (fabs(exponent) < 0x1p31 && exponent == cti_floor(exponent)) return whole_power(base, (int64_t)exponent);
    if (exponent == 0.5) return cti_square_root(base);
    if (base <= 0) return base == 0 && exponent > 0 ? 0 : not_a_number();
    return exponential(cti_product(exponent, logarithm(base)));
}

bool cti_floating_point_is_sound(void) {
    volatile double near_one = 1 + 0x1p-30, square = 1 + 0x1p-29, least = DBL_MIN, one = 1, tiny = 0x1p-60;
    volatile double subnormal = least / 4;
    bool unfused = cti_product(near_one, near_one) - square == 0;
    bool gradual = subnormal * 4 == least;
    bool nearest = one + tiny == 1 && one - tiny == 1;
    volatile double awkward = 2435; /* its root comes out wrong if it is rounded twice */
    return unfused && gradual && nearest && cti_square_root(awkward) == 0x1.8ac40868f92c1p+5;
}
