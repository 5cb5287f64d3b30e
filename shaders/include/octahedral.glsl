// The octahedral mapping between directions and the square from -1 to 1.

// Swaps the upper and the lower half of the sphere in an octahedral map.
vec2 octahedral_fold(vec2 at) {
    return (1.0 - abs(at.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(at, vec2(0.0)));
}

// The coordinates run from -1 to 1.
vec2 octahedral_encode(vec3 direction) {
    vec2 at = direction.xz / dot(abs(direction), vec3(1.0));
    return direction.y >= 0.0 ? at : octahedral_fold(at);
}

vec3 octahedral_decode(vec2 at) {
    float up = 1.0 - abs(at.x) - abs(at.y);
    at = up >= 0.0 ? at : octahedral_fold(at);
    return normalize(vec3(at.x, up, at.y));
}
