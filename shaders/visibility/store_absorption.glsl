// Adds a translucent fragment to a shadow map whose opaque casters have been drawn; see include/absorption.glsl.

#include "include/absorption.glsl"
#include "visibility/stale_tiles.glsl"

#define TEXEL(table) ARRAY(word_table, raster_views[view].table.storage)[raster_views[view].table.first + texel]

vec3 passed_by_glass(FragmentInputs inputs, vec2 at, vec2 barycentrics) {
    inputs.hit.slot = divergent(inputs.hit.slot, at.x);
    Mesh mesh = meshes[INSTANCE_AT(inputs.hit.slot).mesh];
    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + inputs.hit.triangle];
    // This is the side that faces the light or the other one. Which of the two tints the light makes no difference.
    bool is_front = dot(inputs.alpha_test.planes[2], vec3(at, 1.0)) > 0.0;
    return transmittance_at(inputs.hit, mesh, vertices, barycentrics, is_front);
}

void store_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel, uvec2 key) {
    uint view = target.view;
    uint texel = uint(pixel.y * target.pitch + pixel.x);
    if (key.y <= (ARRAY(word_table, target.storage)[target.origin + texel] & ~HAS_ABSORBERS)) return;
    // Absorption adds up, so it must not be drawn again where it is cached.
    if (!touches_stale_tile(view, pixel.xyxy)) return;
    vec2 at = vec2(pixel) - target.center;
    mat3x2 barycentrics = barycentrics_at(inputs.alpha_test, at);
    float opacity = opacity_at(inputs.alpha_test, view, inputs.hit, barycentrics, pixel + raster_views[view].noise_origin);
    if (opacity < 0.0) return;
    bool transmits = (materials[INSTANCE_AT(inputs.hit.slot).material].flags & MATERIAL_TRANSMITS) != 0;
    vec3 passed = mix(vec3(1.0), transmits ? passed_by_glass(inputs, at, barycentrics[0]) : vec3(0.0), opacity);
    uvec3 added = absorption_steps(passed);
    if (added == uvec3(0)) return;

    atomicMax(TEXEL(nearest_absorber), key.y);
    atomicMax(TEXEL(farthest_absorber), ~key.y);
    // A saturating sum does not depend on the order of its terms either, but no single atomic makes one.
    uint found = 0;
    uint expected;
    do {
        expected = found;
        found = atomicCompSwap(TEXEL(absorption), expected, pack_absorption(unpack_absorption(expected) + added));
    } while (found != expected);
    if (found != 0) return;
    view = divergent(view, opacity);
    atomicOr(ARRAY(word_table, raster_views[view].storage)[raster_views[view].first_texel + texel], HAS_ABSORBERS);
}
