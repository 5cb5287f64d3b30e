// The light that leaves a surface towards a view.

#include "brdf.glsl"
#include "clusters.glsl"
#include "environment.glsl"
#include "shadows.glsl"
#include "air.glsl"

vec3 reflect_lamp(uint view, uint lamp, Surface s) {
    vec3 from_lamp = s.position - relative_to(view, lamps[lamp].cell, lamps[lamp].offset, constants.cell_size);
    float distance_squared = dot(from_lamp, from_lamp), used = distance_squared * lamps[lamp].inverse_range_squared;
    if (!(used < 1.0)) return vec3(0.0);
    vec3 to_light = from_lamp * -inversesqrt(max(distance_squared, 1e-30));
    float cone = clamp((-dot(to_light, lamps[lamp].axis) - lamps[lamp].cone_edge) * lamps[lamp].cone_scale, 0.0, 1.0);
    if (cone == 0.0 || !faces_light(s, to_light)) return vec3(0.0);

    float share = cone * cone * (1.0 - used * used) / max(distance_squared, lamps[lamp].radius * lamps[lamp].radius);
    if (views[view].lamp_shadow_count > 0 && lamps[lamp].casts_shadows != 0) share *= lamp_visibility(view, lamp, s, from_lamp, to_light);
    return lamps[lamp].candela * share * reflect_light(s, to_light);
}

vec3 reflect_lamps(uint view, Surface s, ivec2 pixel, uint depth_bits) {
    if (constants.lamp_count == 0) return vec3(0.0);
    // The same for the whole workgroup, which lies in one tile.
    uvec2 tile = uvec2(pixel.x, pixel.y - views[view].rows.x) / CLUSTER_TILE;
    uint first = views[view].first_cluster_word + (tile.y * cluster_columns(view) + tile.x) * CLUSTER_WORDS;
    #define WORD(index) uint_table[views[view].cluster_storage].at[first + (index)]
    uint slice = slice_of(depth_bits, WORD(CLUSTER_FARTHEST), uintBitsToFloat(WORD(CLUSTER_SCALE)));
    uint listed = WORD(CLUSTER_COUNT), unlisted = WORD(CLUSTER_UNLISTED), layers = raster_views[view].layers;

    vec3 light = vec3(0.0);
    [[dont_unroll]] for (uint i = 0; i < listed + constants.lamp_count - unlisted; i++) {
        uint entry = i < listed ? WORD(CLUSTER_HEADER + i) : (unlisted + i - listed) << 2 * SLICE_BITS | (CLUSTER_SLICES - 1);
        uint lamp = entry >> 2 * SLICE_BITS;
        bool is_in_slice = (entry >> SLICE_BITS) % CLUSTER_SLICES <= slice && slice <= entry % CLUSTER_SLICES;
        if (is_in_slice && (lamps[lamp].layers & layers) != 0) light += reflect_lamp(view, lamp, s);
    }
    #undef WORD
    return light;
}

// `open` is the share of the hemisphere that nothing nearby hides.
vec3 reflect_surroundings(uint view, Surface s, float open) {
    AmbientResponse response = ambient_response(s);
    vec3 mirror_normal = s.normal;
#ifdef LAYERED
    if (s.anisotropy > 0.0) {
        // A brushed surface mirrors like a cylinder that lies across its grain.
        vec3 across = cross(s.normal, s.grain), bent = normalize_or(s.to_eye - across * dot(across, s.to_eye), s.normal);
        float smoothness = 1.0 - s.anisotropy * (1.0 - s.roughness);
        mirror_normal = normalize_or(mix(bent, s.normal, smoothness * smoothness * smoothness * smoothness), s.normal);
    }
#endif
    // What hides the surroundings is taken to be like the surface, and gives some of the light back.
    vec3 diffuse_open = min(open / (1.0 - 0.9 * min(s.albedo, 1.0) * (1.0 - open)), s.occlusion);
    // A narrow lobe seen head on clears what is nearby.
    float narrowness = abs(dot(s.normal, s.to_eye)) * (1.0 - s.roughness);
    float glossy_open = min(mix(open, min(open * 2.0, 1.0), narrowness), s.occlusion);

    vec3 light = response.diffuse * diffuse_open * diffuse_surroundings(view, s.normal);
    light += response.glossy * glossy_open * glossy_surroundings(view, mirror_normal, s.to_eye, s.roughness);
#ifdef LAYERED
    if (s.coat > 0.0) light += coat_reflectance(s) * glossy_open * glossy_surroundings(view, s.coat_normal, s.to_eye, s.coat_roughness);
#endif
    return light;
}

// Pre-exposed, and safe to store in half floats.
vec3 radiance_of(uint view, Surface s, ivec2 pixel, uint depth_bits, float open) {
    if (s.is_unlit) return storable(s.albedo + s.emission * exposure_of(view));
    vec3 nits = emitted(s) + reflect_surroundings(view, s, open) + reflect_lamps(view, s, pixel, depth_bits);
    for (uint sun = views[view].first_sun; sun < views[view].first_sun + views[view].sun_count; sun++) {
        vec3 to_light = suns[sun].to_light;
        if (!faces_light(s, to_light)) continue;
        vec3 arriving = suns[sun].illuminance * sun_visibility(sun, s) * sunlight_through_air(view, s.position, to_light);
        nits += arriving * reflect_light(s, to_light);
    }
    return storable(nits * exposure_of(view));
}
