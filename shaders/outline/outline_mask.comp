#version 460
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
// Writes the mask from which outlines and debug views are drawn after tone mapping, when the visibility buffer is gone.
// RGB is the debug view's colour. Alpha is 0 for the background, 0.5 for an object, and 1 for an outlined object.

#pragma variant TEXTURED

#include "include/common.glsl"

#pragma host begin
const uint DEBUG_OFF = 0;
const uint DEBUG_NORMALS = 1;
const uint DEBUG_DEPTH = 2;
const uint DEBUG_MESHLETS = 3;
const uint DEBUG_CASCADES = 4;

struct OutlineMaskSettings {
    uint debug_view;
    uint first_id; // the range of `ids` that lists the view's outlined objects, in ascending order
    uint id_count;
};

struct OutlineMaskConstants {
    ViewBuffer visibility;
    ViewImage mask;
    Table settings;
    Table ids;
};
#pragma host end
PUSH_CONSTANTS(OutlineMaskConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, OutlineMaskSettings, settings_table);
IMAGE_TABLE(writeonly, rgba8, mask_images);

#define SETTINGS ROW(settings_table, constants.settings, view)

bool is_outlined(uint view, uint id) {
    uint index = SETTINGS.first_id;
    for (uint span = SETTINGS.id_count; span > 1; span -= span / 2) {
        if (ROW(uint_table, constants.ids, index + span / 2) <= id) index += span / 2;
    }
    return SETTINGS.id_count > 0 && ROW(uint_table, constants.ids, index) == id;
}

// Only debug views need the surface, whose code is slow to compile.
#ifdef TEXTURED
#include "include/surface.glsl"
#include "include/noise.glsl"

vec3 hue(float turns) {
    return 0.55 + 0.4 * cos(2.0 * PI * (turns - vec3(0.0, 1.0, 2.0) / 3.0));
}

// Meshlets are sorted by error and not by triangle, so this is a linear search. It starts with the few coarse ones.
uint meshlet_of(Mesh mesh, uint triangle) {
    #define MESHLET ARRAY(meshlet_table, mesh.storage)[meshlet]
    uint meshlet = mesh.meshlet_count - 1;
    while (meshlet > 0 && triangle - MESHLET.first_triangle >= MESHLET.triangle_count) meshlet--;
    return meshlet;
}

vec3 debug_color(uint view, ivec2 pixel, Hit hit) {
    Primitive facet = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Surface s = surface_at(view, pixel, facet);
    float shade = 0.6 + 0.4 * abs(dot(s.face_normal, s.to_eye));
    switch (SETTINGS.debug_view) {
    case DEBUG_NORMALS:
        return s.normal * 0.5 + 0.5;
    case DEBUG_DEPTH:
        return vec3(2.0 / (2.0 + sqrt(abs(s.view_depth))));
    case DEBUG_MESHLETS:
        return hue(to_unit_float(hash(hit.slot) + meshlet_of(facet.mesh, hit.triangle) * GOLDEN_RATIO)) * shade;
    }
    for (uint sun = LIGHTS(view).first_sun; sun < LIGHTS(view).first_sun + LIGHTS(view).sun_count;
        sun++) {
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
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 mask = vec4(0.0);
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
#ifdef TEXTURED
        if (SETTINGS.debug_view != DEBUG_OFF) mask.rgb = debug_color(view, pixel, hit);
#endif
        mask.a = 0.5;
        if (is_outlined(view, INSTANCE_AT(hit.slot).id)) mask.a = 1.0;
    }
    imageStore(IMAGE(mask_images, view_image(constants.mask, view)), pixel, mask);
}
