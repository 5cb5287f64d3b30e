// How a shadow map holds translucent casters. For those in front of its opaque one, each texel has three more words:
//
// - `absorption`: the sum of their optical depths, in 10 bits for each of red, green and blue.
// - `nearest_absorber`: the bits of the depth of the one nearest the light.
// - `farthest_absorber`: the complement of those of the farthest, so that all three start as 0.
//
// That is exact for a receiver behind them all, as an opaque one is. Between them, they count as evenly spread.

#include "include/shadow_flags.glsl"

const float ABSORPTION_STEPS = 170.0;
const uint MAX_ABSORPTION = 1023;

uvec3 absorption_steps(vec3 transmittance) {
    vec3 steps = floor(-log(clamp(transmittance, 1e-3, 1.0)) * ABSORPTION_STEPS + 0.5);
    return uvec3(whole_to_uint(steps.rg), whole_to_uint(steps.b));
}

uint pack_absorption(uvec3 steps) {
    steps = min(steps, MAX_ABSORPTION);
    return steps.r | steps.g << 10 | steps.b << 20;
}

uvec3 unpack_absorption(uint word) {
    return uvec3(word, word >> 10, word >> 20) & MAX_ABSORPTION;
}

vec3 transmittance_after(vec3 steps) {
    return mix(exp(steps * (-1.0 / ABSORPTION_STEPS)), vec3(0.0), greaterThanEqual(steps, vec3(MAX_ABSORPTION)));
}
