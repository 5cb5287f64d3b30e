// Reads single texels of shadow maps. The maps are buffers, in which greater depths are nearer the light.

#include "include/absorption.glsl"

#ifdef TRANSLUCENT_RECEIVER
// How much of a texel's absorption is that of the surface that is being shaded, if it lies among the casters there.
vec3 own_absorption = vec3(0.0);
#else
const vec3 own_absorption = vec3(0.0);
#endif

#define MAP_WORD(table, texel) ARRAY(uint_table, raster_views[view].table.storage)[raster_views[view].table.first + (texel)]

float nearest_absorber_at(uint view, uint texel) {
    return uintBitsToFloat(MAP_WORD(nearest_absorber, texel));
}

// The fraction of light that a texel's translucent casters pass to a depth.
vec3 passed_by_absorbers(uint view, uint texel, uint absorption, float depth) {
    vec3 steps = vec3(unpack_absorption(absorption));
    float farthest = uintBitsToFloat(~MAP_WORD(farthest_absorber, texel));
    if (depth >= farthest && absorption != 0) {
        float nearest = nearest_absorber_at(view, texel);
        steps = depth >= nearest ? vec3(0.0) : max(steps - own_absorption, 0.0) * ((nearest - depth) / (nearest - farthest));
    }
    return transmittance_after(steps);
}

// The weighted sum of that over four texels in a row.
vec3 through_absorbers(uint view, uint first, vec4 depths, vec4 weights) {
    uvec4 absorptions;
    [[unroll]] for (int i = 0; i < 4; i++) absorptions[i] = MAP_WORD(absorption, first + i);
    if (absorptions == uvec4(0) || weights == vec4(0.0)) return vec3(dot(weights, vec4(1.0)));
    vec3 sum = vec3(0.0);
    UNROLL_READS for (uint i = 0; i < 4; i++, absorptions = absorptions.yzwx, depths = depths.yzwx, weights = weights.yzwx) {
        sum += weights.x * passed_by_absorbers(view, first + i, absorptions.x, depths.x);
    }
    return sum;
}

// The fraction of light that all of a texel's casters pass to a depth.
vec3 texel_visibility(uint view, uint texel, float depth) {
    if (ARRAY(float_table, raster_views[view].storage)[raster_views[view].first_texel + texel] > depth) return vec3(0.0);
    if (raster_views[view].absorption.first == NONE) return vec3(1.0);
    return passed_by_absorbers(view, texel, MAP_WORD(absorption, texel), depth);
}

// A relative position's texel coordinates and depth. A cascade shares its camera's origin, and its depths are metres
// towards the light.
vec3 place_in_cascade(Sun sun, uint view, vec3 position) {
    vec2 shift = vec2(raster_views[view].to_clip[0].w, raster_views[view].to_clip[1].w) * CLIP_UNIT;
    vec2 across = vec2(dot(sun.right, position), dot(sun.up, position)) / raster_views[view].texel;
    float depth = dot(sun.to_light, position) + raster_views[view].to_clip[2].w;
    return vec3(across + shift + vec2(raster_views[view].size - 1) * 0.5, depth);
}

// Whether the 4x4 texels around a point all exist.
bool is_in_map(uint view, vec2 at) {
    return all(greaterThanEqual(at, vec2(1.0))) && all(lessThan(at, vec2(raster_views[view].size - 2)));
}

// The raster view of the cascade that holds a depth, or NONE.
uint cascade_at(Sun sun, float view_depth) {
    uint cascade = 0;
    for (float end = sun.first_cascade_end; cascade < sun.cascade_count && view_depth > end; end *= CASCADE_GROWTH) cascade++;
    if ((sun.mapped_cascades & (1u << cascade)) == 0) return NONE;
    return sun.first_map + bitCount(sun.mapped_cascades & ((1u << cascade) - 1));
}

// The fraction of a sun's light that reaches a point in the air, from one texel and without a bias.
vec3 unfiltered_sun_visibility(Sun sun, vec3 position, float view_depth) {
    uint view = cascade_at(sun, view_depth);
    if (view == NONE) return vec3(1.0);
    vec3 at = place_in_cascade(sun, view, position);
    if (!is_in_map(view, at.xy)) return vec3(1.0);
    uvec2 nearest = whole_to_uint(floor(at.xy + 0.5));
    uint texel = nearest.y * uint(raster_views[view].pitch) + nearest.x;
    return texel_visibility(view, texel, max(at.z, 0.0));
}
