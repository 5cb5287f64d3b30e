// Shadow mapping: cascaded shadow maps (CSM) for suns, and one map or a cube of six for a local light. All are read
// with percentage-closer filtering (PCF; Reeves, Salesin and Cook 1987) and receiver-plane depth bias (Isidoro 2006,
// "Shadow Mapping: GPU-based Tips and Techniques").

SMALL_TABLE(BIND_LOCAL_SHADOWS, LocalShadow, local_shadows, UNIFORM_LIGHTS);

#include "include/shadow_maps.glsl"

// Steeper receivers than this are treated as this steep, or a grazing one would see past its casters.
const float MAX_SLOPE = 12.0;

vec4 b_spline_weights(float t) {
    float s = 1.0 - t;
    return vec4(s * s * s, 4.0 - t * t * (6.0 - 3.0 * t), 4.0 - s * s * (6.0 - 3.0 * s), t * t * t) / 6.0;
}

// Indexing by a variable would put the vector in memory.
float component(vec4 v, int index) {
    vec2 pair = index < 2 ? v.xy : v.zw;
    return (index & 1) == 0 ? pair.x : pair.y;
}

// PCF with cubic B-spline weights over the 4x4 texels around `at`. The receiver is a plane that has `depth` at `at`,
// and changes by `slope` for each texel. Returns the fraction of the light that arrives.
vec3 pcf(uint view, vec2 at, float depth, vec2 slope) {
    uvec2 first = whole_to_uint(floor(at)) - 1;
    vec2 fraction = fract(at);
    vec4 weights_x = b_spline_weights(fraction.x);
    vec4 weights_y = b_spline_weights(fraction.y);
    vec4 row_depths = depth + (vec4(-1.0, 0.0, 1.0, 2.0) - fraction.x) * slope.x;

    Table plane = opaque_plane_of(view);
    uint pitch = uint(raster_views[view].pitch);
    uint corner = first.y * pitch + first.x;
    // What is farther from the light than the point itself cannot shadow it, such as a wall just behind it.
    float least_depth = max(depth, 0.0);

    uvec2 block = first & -SHADOW_BLOCK;
    bool is_near_caster = !MARKS_SHADOW_BLOCKS || MAP_WORD(plane, block.y * pitch + block.x) != 0;

    float lit = 0.0;
    uint dimmed = 0; // a bit for each texel in which only translucent casters may be in the way
    [[unroll]] for (int row = 0; row < 4; row++) {
        vec4 is_lit = vec4(1.0);
        if (is_near_caster) {
            vec4 receivers = max(row_depths + (float(row - 1) - fraction.y) * slope.y, least_depth);
            [[unroll]] for (int i = 0; i < 4; i++) {
                uint word = MAP_WORD(plane, corner + row * pitch + i);
                bool is_open = opaque_depth_of(word) <= receivers[i];
                bool is_dimmed = !omits(OMITS_ABSORBERS) && is_open && word >= HAS_ABSORBERS;
                is_lit[i] = float(is_open && !is_dimmed);
                dimmed |= is_dimmed ? 1u << i << 4 * row : 0;
            }
        }
        lit += weights_y[row] * dot(weights_x, is_lit);
    }
    if (dimmed == 0) return vec3(lit);

    Absorbers absorbers = absorbers_of(view);
    vec3 arriving = vec3(lit);
    [[dont_unroll]] for (int row = 0; dimmed != 0; row++, dimmed >>= 4) {
        vec4 receivers = max(row_depths + (float(row - 1) - fraction.y) * slope.y, least_depth);
        vec4 weights = weights_x * component(weights_y, row);
        [[unroll]] for (int i = 0; i < 4; i++) {
            if ((dimmed & 1u << i) != 0) arriving += weights[i] * passed_by_absorbers(absorbers, corner + row * pitch + i, receivers[i]);
        }
    }
    return arriving;
}

// The visibility of a sun in one cascade. A cascade shares its camera's origin. Its depths are metres towards the
// light.
vec3 cascade_visibility(Sun sun, uint view, vec3 position, vec3 face_normal) {
    float texel = raster_views[view].texel.x;

    // Each texel is compared with the receiver's plane at that texel, so a flat receiver needs no bias at any
    // angle. The normal offset and the constant bias cover rounding, and receivers that curve within the filter.
    vec2 tilt = vec2(dot(face_normal, sun.right), dot(face_normal, sun.up));
    float facing = max(dot(face_normal, sun.to_light), 0.0);
    float limited = max(facing, length(tilt) / MAX_SLOPE + 1e-6);
    vec2 slope = -tilt * raster_views[view].texel / limited;
    // A receiver steeper than the limit rises through that plane, so it is offset by up to the filter's radius.
    vec3 offset_position = position + face_normal * (texel * (0.6 + 2.0 * (1.0 - facing / limited)));
    vec3 at = place_in_cascade(sun, view, offset_position);
    if (!is_in_map(view, at.xy)) return vec3(1.0);
    return pcf(view, at.xy, at.z + texel * 0.5 + 4e-6 * (abs(at.z) + max_of(abs(position))), slope);
}

// The visibility of a local light in one of its maps. `from_light` is the receiver's position relative to the light.
// Depths are the light's radius divided by the metres along the map's axis.
vec3 face_visibility(uint view, vec3 from_light, vec3 face_normal, float rounding) {
    if (view == NONE) return vec3(1.0);
    vec3 to_x = raster_views[view].to_clip[0].xyz * CLIP_UNIT;
    vec3 to_y = raster_views[view].to_clip[1].xyz * CLIP_UNIT;
    vec3 forward = raster_views[view].forward;
    float near = raster_views[view].to_clip[2].w;
    float focal_squared = dot(to_x, to_x);
    float texel = dot(from_light, forward) * inversesqrt(focal_squared);

    // The bias works as for a cascade, since the receiver's plane is linear in these depths too.
    float clearance = max(-dot(face_normal, from_light), 0.0);
    float limited = max(clearance, length(from_light) / MAX_SLOPE);
    vec3 offset_position = from_light + face_normal * (texel * (0.6 + 2.0 * (1.0 - clearance / limited)));
    vec2 slope = vec2(dot(face_normal, to_x), dot(face_normal, to_y)) * (-near / (focal_squared * limited));
    float along = dot(offset_position, forward);
    float nearer = along - texel * 0.5 - rounding;
    if (nearer <= near) return vec3(1.0);

    vec2 size = vec2(raster_views[view].size);
    vec2 at = vec2(dot(to_x, offset_position), dot(to_y, offset_position)) / along + (size - 1.0) * 0.5;
    return pcf(view, clamp(at, vec2(1.0), size - 2.001), near / nearer, slope);
}

// An offset for the receiver, against two kinds of false shadow. Near the shadow terminator, a coarse mesh's flat faces
// would shadow the smooth surface that it is shaded as. And a coarse LOD may lie under the finer one in a shadow map.
vec3 terminator_offset(Surface s, vec3 to_light) {
    return s.bulge * (1.0 - smoothstep(0.1, 0.4, dot(s.face_normal, to_light))) + s.face_normal * s.detail_error;
}

vec3 local_light_visibility(uint view, uint light_index, Surface s, vec3 from_light, vec3 to_light) {
    // Find the light's maps by binary search. A light may have none, and only such lights put the others' out of step.
    uint count = LIGHTS(view).local_shadow_count;
    uint latest = light_index - raster_views[view].first_light;
    uint earliest = latest - min(scene.local_light_count - count, latest);
    uint shadow = LIGHTS(view).first_local_shadow + earliest;
    for (uint span = min(latest + 1, count) - earliest; span > 1; span -= span / 2) {
        if (local_shadows[shadow + span / 2].light <= light_index) shadow += span / 2;
    }
    if (local_shadows[shadow].light != light_index) return vec3(1.0);

    from_light += terminator_offset(s, to_light);
    vec3 extent = abs(from_light);
    uint axis = extent.x >= max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
    float along_axis = axis == 0 ? from_light.x : axis == 1 ? from_light.y : from_light.z;
    uint face = local_shadows[shadow].is_cube != 0 ? axis * 2 + (along_axis < 0.0 ? 1 : 0) : 0;
    float rounding = 4e-6 * (max_of(extent) + max_of(abs(s.position)));
    return face_visibility(local_shadows[shadow].faces[face], from_light, s.face_normal, rounding);
}

// Chooses the cascade by view depth, and blends into the next near its end. Beyond the last, everything is lit.
vec3 sun_visibility(Sun sun, Surface s) {
    vec3 position = s.position + terminator_offset(s, sun.to_light);
    vec3 lit = vec3(0.0);
    float unassigned = 1.0;
    float end = sun.first_cascade_end;
    uint map = sun.first_map;
    [[dont_unroll]] for (uint cascade = 0; cascade < sun.cascade_count && unassigned > 0.0;
        cascade++, end *= CASCADE_GROWTH) {
        bool is_mapped = (sun.mapped_cascades & (1u << cascade)) != 0;
        float weight = unassigned * clamp((end - s.view_depth) / (end * CASCADE_BLEND), 0.0, 1.0);
        if (weight > 0.0) lit += weight * (is_mapped ? cascade_visibility(sun, map, position, s.face_normal) : vec3(1.0));
        map += uint(is_mapped);
        unassigned -= weight;
    }
    return lit + unassigned;
}
