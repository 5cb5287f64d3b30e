// How much of a sun reaches a surface, from its cascades.

BUFFER(BIND_SUNS) readonly buffer Suns { Sun suns[]; };
STORAGE_TABLE readonly buffer ShadowRowTable { float at[]; } shadow_table[];

// Steeper receivers than this are treated as this steep, or a grazing one would see past its casters.
const float MAX_SLOPE = 12.0;

vec4 b_spline_weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 - t * t * (6.0 - 3.0 * t), 4.0 - s * s * (6.0 - 3.0 * s), t * t * t) / 6.0;
}

// A cascade shares its camera's origin. Its depths are metres towards the light.
float cascade_light(uint view, vec3 position, vec3 face_normal) {
    if (view == NONE) return 1.0;
    vec4 to_x = raster_views[view].to_clip[0] * CLIP_UNIT, to_y = raster_views[view].to_clip[1] * CLIP_UNIT;
    vec4 to_depth = raster_views[view].to_clip[2];
    ivec2 size = raster_views[view].size;
    float texel = inversesqrt(dot(to_x.xyz, to_x.xyz));

    // Each texel is compared with the receiver's plane at that texel, so a flat receiver needs no bias at any
    // angle. The lift and the bias are for receivers that curve within the filter, and for rounding.
    vec2 tilt = vec2(dot(face_normal, to_x.xyz), dot(face_normal, to_y.xyz)) * texel;
    float facing = max(dot(face_normal, to_depth.xyz), 0.0), limited = max(facing, length(tilt) / MAX_SLOPE + 1e-6);
    vec2 slope = -tilt * texel / limited;
    // A receiver steeper than the limit rises through that plane, so it is lifted by up to the filter's reach.
    vec4 lifted = vec4(position + face_normal * (texel * (0.6 + 2.0 * (1.0 - facing / limited))), 1.0);
    float depth = dot(to_depth, lifted);
    depth += texel * 0.5 + 4e-6 * (abs(depth) + max_of(abs(position)));

    vec2 at = vec2(dot(to_x, lifted), dot(to_y, lifted)) + vec2(size - 1) * 0.5;
    ivec2 first = ivec2(floor(at)) - 1;
    if (any(lessThan(first, ivec2(0))) || any(greaterThan(first, size - 4))) return 1.0;
    vec2 fraction = at - floor(at);
    vec4 weights_x = b_spline_weights(fraction.x), weights_y = b_spline_weights(fraction.y);
    vec4 steps = vec4(-1.0, 0.0, 1.0, 2.0);
    vec4 row_depths = depth + (steps - fraction.x) * slope.x;

    uint storage = raster_views[view].storage, index = raster_views[view].first_texel + uint(first.y * size.x + first.x);
    float light = 0.0;
    [[unroll]] for (int row = 0; row < 4; row++, index += uint(size.x)) {
        vec4 casters;
        [[unroll]] for (int i = 0; i < 4; i++) casters[i] = shadow_table[nonuniformEXT(storage)].at[index + i];
        // What is farther from the light than the point itself cannot shadow it, such as a wall just behind it.
        vec4 receivers = max(row_depths + (steps[row] - fraction.y) * slope.y, max(depth, 0.0));
        light += weights_y[row] * dot(weights_x, step(casters, receivers));
    }
    return light;
}

float sun_visibility(uint sun, Surface s) {
    // Near the terminator a coarse mesh's flat faces would shadow the smooth surface that it is shaded as.
    float facing = dot(s.face_normal, suns[sun].to_light);
    vec3 position = s.position + s.bulge * (1.0 - smoothstep(0.1, 0.4, facing));

    float light = 0.0, unassigned = 1.0;
    [[dont_unroll]] for (uint cascade = 0; cascade < suns[sun].cascade_count && unassigned > 0.0; cascade++) {
        float end = suns[sun].cascade_ends[cascade];
        float share = unassigned * clamp((end - s.view_depth) / (end * CASCADE_BLEND), 0.0, 1.0);
        if (share > 0.0) light += share * cascade_light(suns[sun].cascade_views[cascade], position, s.face_normal);
        unassigned -= share;
    }
    return light + unassigned;
}
