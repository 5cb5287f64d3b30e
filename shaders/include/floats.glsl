// Where Vulkan promises less about floats than IEEE 754 does.
//
// A driver may assume that no value is infinite or NaN, and so remove isnan() or a comparison that only a NaN fails.
// So a divisor is tested before dividing, and a safety net looks at a value's bits.
//
// A device may also round towards zero when it stores or packs a half float. That darkens whatever is fed back, such as
// a running mean, so such values are rounded to the nearest half first.

// Whether a quotient stays well inside the range of a float.
bool can_divide(float dividend, float divisor) {
    return abs(divisor) > max(abs(dividend) * 1e-30, 1e-37);
}

// Without the sign, these are in the order of the magnitudes, with infinity above all numbers and NaN above that.
uvec3 magnitude_bits(vec3 v) {
    return floatBitsToUint(v) & 0x7FFFFFFFu;
}

// Whether every component is a number whose magnitude is under `limit`.
bool is_below(vec3 v, float limit) {
    return all(lessThan(magnitude_bits(v), uvec3(floatBitsToUint(limit))));
}

// Clamps radiance to the range of half floats, and replaces NaN with 0.
vec3 clamp_to_half(vec3 radiance) {
    bvec3 is_nan = greaterThan(magnitude_bits(radiance), uvec3(0x7F800000u));
    return clamp(mix(radiance, vec3(0.0), is_nan), 0.0, 65504.0);
}

// Also rounds it to the nearest half float. Those under 2^-14 are multiples of 2^-24.
vec3 rounded_to_half(vec3 radiance) {
    vec3 clamped = clamp_to_half(radiance);
    vec3 normal = uintBitsToFloat(floatBitsToUint(clamped) + 0x1000u & ~0x1FFFu);
    vec3 subnormal = roundEven(clamped * 16777216.0) * (1.0 / 16777216.0);
    return mix(normal, subnormal, lessThan(clamped, vec3(1.0 / 16384.0)));
}

vec4 rounded_to_half(vec4 color) {
    return vec4(rounded_to_half(color.rgb), rounded_to_half(color.aaa).x);
}
