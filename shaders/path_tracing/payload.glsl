// What a ray carries between the ray-tracing stages.

struct Payload {
    // A shadow ray's transmittance, or another's hit as in PATH_HIT. The last word is NONE after a miss.
    uvec4 value;
    uint noise;
};
