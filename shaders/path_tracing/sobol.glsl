// The path tracer's random numbers: pairs from the first two dimensions of the Sobol sequence, shuffled and scrambled
// by hash-based Owen scrambling (Burley 2020, "Practical Hash-based Owen Scrambling"). They are stratified both over
// one pixel's samples and over neighbouring pixels.

#include "include/noise.glsl"

// A permutation in the style of Laine and Karras: each bit is flipped by a hash of the bits below it. On reversed bits
// that is an Owen scramble, which shuffles the strata and keeps each one whole.
uint owen_permute(uint bits, uint seed) {
    bits ^= bits * 0x5A6D9C34u;
    bits += seed;
    bits *= seed >> 16 | 1u;
    bits ^= bits * 0x9E3779B6u;
    return bits ^ bits * 0x6B43A9B2u;
}

// A point of the first two Sobol dimensions, in a shuffled order, with its bits reversed.
uvec2 sobol_bits(uint index, uint seed) {
    uint x = bitfieldReverse(owen_permute(bitfieldReverse(index), seed));
    uint y = x;
    y ^= y >> 1 & 0x55555555u;
    y ^= y >> 2 & 0x33333333u;
    y ^= y >> 4 & 0x0F0F0F0Fu;
    y ^= y >> 8 & 0x00FF00FFu;
    return uvec2(x, y ^ y >> 16);
}

struct Sampler {
    uint pixel; // the pixel's Morton code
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

// Each pair is independent of the others. A pixel XORs the samples' points with a Sobol point of its own. That point is
// scrambled first: an unscrambled one would only reorder the samples, and neighbours would all get the same set.
uvec2 next_bits(inout Sampler rng) {
    rng.seed += GOLDEN_RATIO;
    uint seed = hash(rng.seed);
    uint second_seed = hash(seed);
    uvec2 shift = sobol_bits(rng.pixel, seed);
    shift = uvec2(owen_permute(shift.x, seed ^ second_seed), owen_permute(shift.y, seed + second_seed));
    return bitfieldReverse(shift ^ sobol_bits(rng.sample_number, second_seed));
}

vec2 next_2d(inout Sampler rng) {
    return vec2(next_bits(rng) >> 8) / 16777216.0;
}

// Returns true with the given probability, and rescales the random number so that it can be used again.
bool choose(float probability, inout float random) {
    bool is_taken = random < probability;
    random = min(is_taken ? random / probability : (random - probability) / (1.0 - probability), 0.99999994);
    return is_taken;
}

// An orthonormal basis whose third vector is `axis`.
mat3 frame_around(vec3 axis) {
    vec3 first = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(first, cross(axis, first), axis);
}

vec2 sample_disc(vec2 random) {
    return sqrt(random.x) * vec2(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y));
}
