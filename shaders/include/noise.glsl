// Stateless noise: an integer hash, and the golden-ratio sequence.

#ifndef NOISE_GLSL
#define NOISE_GLSL

uint hash(uint bits) {
    bits = (bits ^ (bits >> 16)) * 0x7FEB352Du;
    bits = (bits ^ (bits >> 15)) * 0x846CA68Bu;
    return bits ^ (bits >> 16);
}

// Maps the high 24 bits to a number from 0 up to, but not including, 1.
float to_unit_float(uint bits) {
    return float(bits >> 8) / 16777216.0;
}

// The golden ratio's fraction in 32-bit fixed point. Any number of its multiples spread evenly from 0 to 1.
const uint GOLDEN_RATIO = 0x9E3779B9u;

#endif
