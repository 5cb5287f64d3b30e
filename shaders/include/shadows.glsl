// How much of a light reaches a surface, from its shadow maps.

SMALL_TABLE(BIND_LOCAL_SHADOWS, LocalShadow, local_shadows, UNIFORM_LIGHTS);
STORAGE_TABLE readonly buffer ShadowRowTable { float at[]; } shadow_table[];

// Steeper receivers than this are treated as this steep, or a grazing one would see past its casters.
const float MAX_SLOPE = 12.0;

vec4 b_spline_weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 - t * t * (6.0 - 3.0 * t), 4.0 - s * s * (6.0 - 3.0 * s), t * t * t) / 6.0;
}

// The share of the 4x4 texels around `at` that hide nothing of a plane, which has this depth there and this slope.
float filtered_light(uint view, vec2 at, float depth, vec2 slope) {
    uvec2 first = whole_to_uint(floor(at)) - 1;
    vec2 fraction = fract(at);
    vec4 weights_x = b_spline_weights(fraction.x), weights_y = b_spline_weights(fraction.y);
    vec4 row_depths = depth + (vec4(-1.0, 0.0, 1.0, 2.0) - fraction.x) * slope.x;

    uint storage = raster_views[view].storage, width = uint(raster_views[view].size.x);
    uint index = raster_views[view].first_texel + first.y * width + first.x;
    float light = 0.0;
    UNROLL_READS for (int row = 0; row < 4; row++, index += width, weights_y = weights_y.yzwx) {
        vec4 casters;
        [[unroll]] for (int i = 0; i < 4; i++) casters[i] = shadow_table[nonuniformEXT(storage)].at[index + i];
        // What is farther from the light than the point itself cannot shadow it, such as a wall just behind it.
        vec4 receivers = max(row_depths + (float(row - 1) - fraction.y) * slope.y, max(depth, 0.0));
        light += weights_y.x * dot(weights_x, step(casters, receivers));
    }
    return light;
}

// A cascade shares its camera's origin. Its depths are metres towards the light.
float cascade_light(Sun sun, uint view, vec3 position, vec3 face_normal) {
    vec2 shift = vec2(raster_views[view].to_clip[0].w, raster_views[view].to_clip[1].w) * CLIP_UNIT;
    ivec2 size = raster_views[view].size;
    float texel = raster_views[view].texel;

    // Each texel is compared with the receiver's plane at that texel, so a flat receiver needs no bias at any
    // angle. The lift and the bias are for receivers that curve within the filter, and for rounding.
    vec2 tilt = vec2(dot(face_normal, sun.right), dot(face_normal, sun.up));
    float facing = max(dot(face_normal, sun.to_light), 0.0), limited = max(facing, length(tilt) / MAX_SLOPE + 1e-6);
    vec2 slope = -tilt * texel / limited;
    // A receiver steeper than the limit rises through that plane, so it is lifted by up to the filter's reach.
    vec3 lifted = position + face_normal * (texel * (0.6 + 2.0 * (1.0 - facing / limited)));
    float depth = dot(sun.to_light, lifted) + raster_views[view].to_clip[2].w;
    depth += texel * 0.5 + 4e-6 * (abs(depth) + max_of(abs(position)));

    vec2 at = vec2(dot(sun.right, lifted), dot(sun.up, lifted)) / texel + shift + vec2(size - 1) * 0.5;
    if (any(lessThan(at, vec2(1.0))) || any(greaterThanEqual(at, vec2(size - 2)))) return 1.0;
    return filtered_light(view, at, depth, slope);
}

// `from_lamp` is the receiver's position. Depths are the lamp's radius over metres along the face's axis.
float lamp_face_light(uint view, vec3 from_lamp, vec3 face_normal, float rounding) {
    if (view == NONE) return 1.0;
    vec3 to_x = raster_views[view].to_clip[0].xyz * CLIP_UNIT, to_y = raster_views[view].to_clip[1].xyz * CLIP_UNIT;
    vec3 forward = raster_views[view].forward;
    float near = raster_views[view].to_clip[2].w, focal_squared = dot(to_x, to_x);
    float texel = dot(from_lamp, forward) * inversesqrt(focal_squared);

    // As for a cascade. The receiver's plane is linear in these depths too.
    float clearance = max(-dot(face_normal, from_lamp), 0.0), limited = max(clearance, length(from_lamp) / MAX_SLOPE);
    vec3 lifted = from_lamp + face_normal * (texel * (0.6 + 2.0 * (1.0 - clearance / limited)));
    vec2 slope = vec2(dot(face_normal, to_x), dot(face_normal, to_y)) * (-near / (focal_squared * limited));
    float along = dot(lifted, forward), nearer = along - texel * 0.5 - rounding;
    if (nearer <= near) return 1.0;

    vec2 size = vec2(raster_views[view].size), at = vec2(dot(to_x, lifted), dot(to_y, lifted)) / along + (size - 1.0) * 0.5;
    return filtered_light(view, clamp(at, vec2(1.0), size - 2.001), near / nearer, slope);
}

// Near the terminator a coarse mesh's flat faces would shadow the smooth surface that it is shaded as. And a
// simplified surface may lie under the finer one in a shadow map.
vec3 bulge_towards(Surface s, vec3 to_light) {
    return s.bulge * (1.0 - smoothstep(0.1, 0.4, dot(s.face_normal, to_light))) + s.face_normal * s.detail_error;
}

float lamp_visibility(uint view, uint lamp, Surface s, vec3 from_lamp, vec3 to_light) {
    uint shadow = view_lights[view].first_local_shadow;
    for (uint span = view_lights[view].local_shadow_count; span > 1; span -= span / 2) {
        if (local_shadows[shadow + span / 2].light <= lamp) shadow += span / 2;
    }
    if (local_shadows[shadow].light != lamp) return 1.0;

    from_lamp += bulge_towards(s, to_light);
    vec3 extent = abs(from_lamp);
    uint axis = extent.x >= max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
    uint face = local_shadows[shadow].is_cube != 0 ? axis * 2 + (from_lamp[axis] < 0.0 ? 1 : 0) : 0;
    float rounding = 4e-6 * (max_of(extent) + max_of(abs(s.position)));
    return lamp_face_light(local_shadows[shadow].faces[face], from_lamp, s.face_normal, rounding);
}

float sun_visibility(Sun sun, Surface s) {
    vec3 position = s.position + bulge_towards(s, sun.to_light);
    float light = 0.0, unassigned = 1.0, end = sun.first_cascade_end;
    uint map = sun.first_map;
    [[dont_unroll]] for (uint cascade = 0; cascade < sun.cascade_count && unassigned > 0.0; cascade++, end *= CASCADE_GROWTH) {
        bool is_mapped = (sun.mapped_cascades & (1u << cascade)) != 0;
        float share = unassigned * clamp((end - s.view_depth) / (end * CASCADE_BLEND), 0.0, 1.0);
        if (share > 0.0) light += share * (is_mapped ? cascade_light(sun, map, position, s.face_normal) : 1.0);
        map += uint(is_mapped);
        unassigned -= share;
    }
    return light + unassigned;
}
