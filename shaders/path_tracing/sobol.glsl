// Random pairs that spread evenly, both over a pixel's samples and over neighbouring pixels.

#include "include/noise.glsl"

// Each bit is flipped by a hash of the bits below it, which shuffles strata and keeps them whole.
uint shuffled_upwards(uint bits, uint seed) {
    bits ^= bits * 0x5A6D9C34u;
    bits += seed;
    bits *= seed >> 16 | 1u;
    bits ^= bits * 0x9E3779B6u;
    return bits ^ bits * 0x6B43A9B2u;
}

// A point of the first two Sobol dimensions, in a shuffled order, with its bits reversed.
uvec2 sobol_bits(uint index, uint seed) {
    uint x = bitfieldReverse(shuffled_upwards(bitfieldReverse(index), seed)), y = x;
    y ^= y >> 1 & 0x55555555u;
    y ^= y >> 2 & 0x33333333u;
    y ^= y >> 4 & 0x0F0F0F0Fu;
    y ^= y >> 8 & 0x00FF00FFu;
    return uvec2(x, y ^ y >> 16);
}

struct Sampler {
    uint pixel; // along a Z curve
    uint sample_number;
    uint seed;
};

Sampler make_sampler(ivec2 pixel, uint sample_number, uint seed) {
    uvec2 spread = uvec2(pixel) & 0xFFFFu;
    spread = (spread | spread << 8) & 0x00FF00FFu;
    spread = (spread | spread << 4) & 0x0F0F0F0Fu;
    spread = (spread | spread << 2) & 0x33333333u;
    spread = (spread | spread << 1) & 0x55555555u;
    return Sampler(spread.x | spread.y << 1, sample_number, hash(seed));
}

// Each next_2d is independent of the others. A pixel shifts the samples' points by a point of its own, which is scrambled
// first: the plain ones would only reorder them, and neighbours would all get the same set.
uvec2 next_bits(inout Sampler rng) {
    uint seed = hash(rng.seed += GOLDEN_RATIO), other = hash(seed);
    uvec2 shift = sobol_bits(rng.pixel, seed);
    shift = uvec2(shuffled_upwards(shift.x, seed ^ other), shuffled_upwards(shift.y, seed + other));
    return bitfieldReverse(shift ^ sobol_bits(rng.sample_number, other));
}

vec2 next_2d(inout Sampler rng) {
    return vec2(next_bits(rng) >> 8) / 16777216.0;
}

// Takes a branch by chance, and stretches the number so that it can be used again.
bool happens(float chance, inout float number) {
    bool is_taken = number < chance;
    number = min(is_taken ? number / chance : (number - chance) / (1.0 - chance), 0.99999994);
    return is_taken;
}

// Two unit vectors at right angles to a third, and the third.
mat3 frame_around(vec3 axis) {
    vec3 first = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(first, cross(axis, first), axis);
}

vec2 on_disc(vec2 numbers) {
    return sqrt(numbers.x) * vec2(cos(2.0 * PI * numbers.y), sin(2.0 * PI * numbers.y));
}
