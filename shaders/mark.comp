#version 460
// Writes what is drawn over a view's finished picture from its visibility buffer: a diagnostic colour in RGB, and in
// alpha 0 for the background, a half for an object, and 1 for one that is outlined.

#pragma variant TEXTURED

#include "common.glsl"
#include "views.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba8) writeonly image2D mark_images[];

// A list of ids in ascending order, after its length.
bool is_listed(uint storage, uint id) {
    uint index = 1;
    for (uint span = uint_table[storage].at[0]; span > 1; span -= span / 2) {
        if (uint_table[storage].at[index + span / 2] <= id) index += span / 2;
    }
    return uint_table[storage].at[index] == id;
}

// Only diagnostic colours need the surface, whose code is slow to compile.
#ifdef TEXTURED
#include "surface.glsl"
#include "noise.glsl"

vec3 hue(float turns) {
    return 0.55 + 0.4 * cos(2.0 * PI * (turns - vec3(0.0, 1.0, 2.0) / 3.0));
}

// Meshlets are in the order of their errors, so each is tried, the few coarse ones first.
uint meshlet_of(Mesh mesh, uint triangle) {
    #define MESHLET meshlet_table[nonuniformEXT(mesh.storage)].at[meshlet]
    uint meshlet = mesh.meshlet_count - 1;
    while (meshlet > 0 && triangle - MESHLET.first_triangle >= MESHLET.triangle_count) meshlet--;
    return meshlet;
}

vec3 diagnostic_color(uint view, ivec2 pixel, Hit hit) {
    Facet facet = facet_of(view, hit, INSTANCE_AT(hit.slot));
    Surface s = surface_at(view, pixel, facet);
    float shade = 0.6 + 0.4 * abs(dot(s.face_normal, s.to_eye));
    switch (views[view].debug_view) {
    case DEBUG_NORMALS:
        return s.normal * 0.5 + 0.5;
    case DEBUG_DEPTH:
        return vec3(2.0 / (2.0 + sqrt(abs(s.view_depth))));
    case DEBUG_MESHLETS:
        return hue(fraction_of(scrambled(hit.slot) + meshlet_of(facet.mesh, hit.triangle) * GOLDEN)) * shade;
    }
    for (uint sun = views[view].first_sun; sun < views[view].first_sun + views[view].sun_count; sun++) {
        float end = suns[sun].first_cascade_end;
        for (uint cascade = 0; cascade < suns[sun].cascade_count; cascade++, end *= CASCADE_GROWTH) {
            if (s.view_depth < end) return hue(float(cascade) * 0.29) * shade;
        }
    }
    return vec3(0.5 * shade);
}
#endif

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel) || views[view].mark_image == NONE) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 mark = vec4(0.0);
    if (visibility.y != 0) {
        Hit hit = find_hit(visibility.x, constants.chunk_count);
#ifdef TEXTURED
        if (views[view].debug_view != DEBUG_OFF) mark.rgb = diagnostic_color(view, pixel, hit);
#endif
        mark.a = 0.5;
        if (views[view].outlined != NONE && is_listed(views[view].outlined, INSTANCE_AT(hit.slot).id)) mark.a = 1.0;
    }
    imageStore(mark_images[views[view].mark_image], pixel, mark);
}
