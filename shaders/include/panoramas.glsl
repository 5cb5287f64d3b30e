// Maps between directions and texture coordinates, for equirectangular panoramas and their prefiltered octahedral maps.

vec2 panorama_uv(vec3 direction) {
    float azimuth = direction.x == 0.0 && direction.z == 0.0 ? 0.0 : atan(direction.x, -direction.z);
    return vec2(0.5 + azimuth / (2.0 * PI), atan(length(direction.xz), direction.y) / PI);
}

vec3 panorama_direction(vec2 uv) {
    float azimuth = (uv.x - 0.5) * 2.0 * PI;
    float polar_angle = uv.y * PI;
    return vec3(sin(azimuth) * sin(polar_angle), cos(polar_angle), -cos(azimuth) * sin(polar_angle));
}

#include "include/octahedral.glsl"

// The GGX alpha that a level is prefiltered with.
float level_alpha(float level) {
    return exp2(level - float(DIFFUSE_LEVEL - 1));
}

// A level's left edge in the atlas, and its size. Its outermost texels lie on the map's edge, so it needs no border.
uvec2 level_span(uint level, uint first_size) {
    uint size = level >= FIRST_WIDE_LEVEL ? WIDE_LEVEL_SIZE : first_size >> min(level, 2);
    return uvec2(level == 0 ? 0 : first_size + (level - 1) * first_size / 2, size);
}
