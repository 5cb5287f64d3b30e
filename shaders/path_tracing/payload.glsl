// What a ray carries between the ray-tracing stages.

struct Payload {
    // A shadow ray's transmittance, or any other ray's hit, laid out as in PATH_HIT. The last word is NONE after a
    // miss.
    uvec4 value;
    uint noise; // the seed for stochastic transparency
};
