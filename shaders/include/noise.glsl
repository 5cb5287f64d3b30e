// Noise that depends on nothing but its arguments.

uint scrambled(uint bits) {
    bits = (bits ^ (bits >> 16)) * 0x7FEB352Du;
    bits = (bits ^ (bits >> 15)) * 0x846CA68Bu;
    return bits ^ (bits >> 16);
}

// From 0 up to 1, by the high bits.
float fraction_of(uint bits) {
    return float(bits >> 8) / 16777216.0;
}

// Multiples of this spread evenly over the fractions, however many are taken.
const uint GOLDEN = 0x9E3779B9u;
