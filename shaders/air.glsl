// What the atmosphere and fog do to light. A view without either has NONE for its air.

// What the air between a camera and a point adds, in nits, and lets through.
struct Haze {
    vec3 light;
    vec3 transmittance;
};

Haze haze_before(uint view, ivec2 pixel, float view_depth) {
    return Haze(vec3(0.0), vec3(1.0));
}

// The share of a sun's light that gets through the atmosphere to a relative position.
vec3 sunlight_through_air(uint view, vec3 position, vec3 to_light) {
    return vec3(1.0);
}
