// Reads single texels of shadow maps. The maps are buffers, in which greater depths are nearer the light.

#include "include/absorption.glsl"

#ifdef TRANSLUCENT_RECEIVER
// How much of a texel's absorption is that of the surface that is being shaded, if it lies among the casters there.
vec3 own_absorption = vec3(0.0);
const bool IS_TRANSLUCENT_RECEIVER = true;
#else
const bool IS_TRANSLUCENT_RECEIVER = false;
const vec3 own_absorption = vec3(0.0);
#endif

#define MAP_WORD(table, texel) ARRAY(uint_table, (table).storage)[(table).first + (texel)]

Table opaque_plane_of(uint view) {
    return Table(raster_views[view].storage, raster_views[view].first_texel);
}

// The planes that hold a map's translucent casters.
struct Absorbers {
    Table absorption;
    Table nearest;
    Table farthest;
};

Absorbers absorbers_of(uint view) {
    return Absorbers(raster_views[view].absorption, raster_views[view].nearest_absorber, raster_views[view].farthest_absorber);
}

// The depth of a texel's caster that is nearest the light, opaque or not.
float nearest_caster_at(uint view, uint texel) {
    uint word = MAP_WORD(opaque_plane_of(view), texel);
    return word >= HAS_ABSORBERS ? uintBitsToFloat(MAP_WORD(raster_views[view].nearest_absorber, texel)) : opaque_depth_of(word);
}

// The fraction of light that a texel's translucent casters pass to a depth. It must have some.
vec3 passed_by_absorbers(Absorbers absorbers, uint texel, float depth) {
    // A translucent receiver is often the nearest caster itself, and an opaque one is nearly always behind them all.
    float nearest = IS_TRANSLUCENT_RECEIVER ? uintBitsToFloat(MAP_WORD(absorbers.nearest, texel)) : 0.0;
    if (IS_TRANSLUCENT_RECEIVER && depth >= nearest) return vec3(1.0);
    vec3 steps = vec3(ivec3(unpack_absorption(MAP_WORD(absorbers.absorption, texel))));
    float farthest = uintBitsToFloat(~MAP_WORD(absorbers.farthest, texel));
    if (depth >= farthest) {
        if (!IS_TRANSLUCENT_RECEIVER) nearest = uintBitsToFloat(MAP_WORD(absorbers.nearest, texel));
        steps = depth >= nearest ? vec3(0.0) : max(steps - own_absorption, 0.0) * ((nearest - depth) / (nearest - farthest));
    }
    return transmittance_after(steps);
}

// The fraction of light that all of a texel's casters pass to a depth.
vec3 texel_visibility(uint view, uint texel, float depth) {
    uint word = MAP_WORD(opaque_plane_of(view), texel);
    if (opaque_depth_of(word) > depth) return vec3(0.0);
    return word >= HAS_ABSORBERS ? passed_by_absorbers(absorbers_of(view), texel, depth) : vec3(1.0);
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
