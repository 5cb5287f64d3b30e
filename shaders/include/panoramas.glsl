// Where directions lie in equirectangular panoramas and in their blurred octahedral maps.

vec2 panorama_uv(vec3 direction) {
    float around = direction.x == 0.0 && direction.z == 0.0 ? 0.0 : atan(direction.x, -direction.z);
    return vec2(0.5 + around / (2.0 * PI), atan(length(direction.xz), direction.y) / PI);
}

vec3 panorama_direction(vec2 uv) {
    float around = (uv.x - 0.5) * 2.0 * PI, down = uv.y * PI;
    return vec3(sin(around) * sin(down), cos(down), -cos(around) * sin(down));
}

// Swaps the upper and the lower half of the sphere in an octahedral map.
vec2 folded(vec2 at) {
    return (1.0 - abs(at.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(at, vec2(0.0)));
}

// From -1 to 1.
vec2 octahedral_place(vec3 direction) {
    vec2 at = direction.xz / dot(abs(direction), vec3(1.0));
    return direction.y >= 0.0 ? at : folded(at);
}

vec3 octahedral_direction(vec2 at) {
    float up = 1.0 - abs(at.x) - abs(at.y);
    at = up >= 0.0 ? at : folded(at);
    return normalize(vec3(at.x, up, at.y));
}

float level_alpha(float level) {
    return exp2(level - float(DIFFUSE_LEVEL - 1));
}

// A level's left edge and its size. Its outermost texels lie on the map's edge, so it needs no border.
uvec2 level_span(uint level, uint first_size) {
    uint size = level >= FIRST_WIDE_LEVEL ? WIDE_LEVEL_SIZE : first_size >> min(level, 2);
    return uvec2(level == 0 ? 0 : first_size + (level - 1) * first_size / 2, size);
}
