// Writes one fragment of the compute rasteriser. The variant decides where to:
//
// - By default, to a visibility buffer or a shadow map. ALPHA_TESTED adds cut-outs, so that solid surfaces do not pay
//   for them.
// - With LINES, lines and points go to a buffer of their own, which is like a visibility buffer.
// - With FRAGMENT_LISTS, to a camera's per-pixel lists of translucent surfaces.
// - With ABSORPTION, to what a shadow map holds of translucent casters.

#if defined(ALPHA_TESTED) || defined(FRAGMENT_LISTS) || defined(ABSORPTION)
#define HAS_ALPHA
#include "visibility/alpha_test.glsl"
#endif
#ifdef LINES
const bool DRAWS_LINES = true;
#else
const bool DRAWS_LINES = false;
#endif

BUFFER_TABLE(readwrite, uint, word_table);

// Where a view's fragments go.
struct RasterTarget {
    uint view;
    uint storage;
    int origin; // the index that pixel (0, 0) would have
    int width;
    int pitch;
    ivec2 rows;
    vec2 center;
    bool is_shadow;
    Table lists; // these two are for FRAGMENT_LISTS, whose rows are only those that are shaded
    ivec2 listed_rows;
};

RasterTarget raster_target_of(uint view) {
    ivec2 size = raster_views[view].size;
    ivec2 rows = ivec2(raster_views[view].first_row, raster_views[view].end_row);
    Table texels = DRAWS_LINES
        ? view_buffer(constants.pixels, view)
        : Table(raster_views[view].storage, raster_views[view].first_texel);
    int pitch = raster_views[view].pitch;
    int origin = int(texels.first) - rows.x * pitch;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    vec2 center = vec2(size - 1) * 0.5;
    RasterTarget target = RasterTarget(view, texels.storage, origin, size.x, pitch, rows, center, is_shadow, texels, rows);
#ifdef FRAGMENT_LISTS
    target.lists = view_buffer(constants.pixels, view);
    target.listed_rows = region_of(view).rows;
#endif
    return target;
}

// What is the same for all of a triangle's pixels.
struct FragmentInputs {
    vec3 depth_plane;
    vec2 depth_range;
    uint id;
#ifdef HAS_ALPHA
    Hit hit;
    AlphaTest alpha_test;
#endif
};

FragmentInputs make_fragment_inputs(ScreenTriangle triangle, Projected source) {
#ifdef HAS_ALPHA
    uint material = INSTANCE_AT(source.hit.slot).material;
    float cutoff = materials[material].cutoff;
#ifdef ALPHA_TESTED
    if ((raster_views[triangle.view].flags & VIEW_SHADOW) != 0) cutoff = materials[material].shadow_cutoff;
#endif
    AlphaTest alpha_test = make_alpha_test(source, cutoff);
    return FragmentInputs(triangle.depth_plane, triangle.depth_range, triangle.id, source.hit, alpha_test);
#else
    return FragmentInputs(triangle.depth_plane, triangle.depth_range, triangle.id);
#endif
}

// Each of these defines store_fragment(). A key has the triangle's id in x, and the bits of the depth in y.
#if defined(FRAGMENT_LISTS)
#include "translucency/append_fragment.glsl"
#elif defined(ABSORPTION)
#include "visibility/store_absorption.glsl"
#else
#include "visibility/store_key.glsl"
#endif

void write_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel) {
    precise vec2 at = vec2(pixel) - target.center;
    float depth = depth_at(inputs.depth_plane, inputs.depth_range, at);
    // Positive floats are in the same order as their bits.
    if (depth > 0.0) store_fragment(target, inputs, pixel, uvec2(inputs.id, floatBitsToUint(depth)));
}

#ifdef FRAGMENT_LISTS
const int PREFETCH_STEP = 4;
#else
const int PREFETCH_STEP = 8;
#endif

// Reads what store_fragment() is going to.
uint prefetch_pixel(RasterTarget target, ivec2 pixel) {
    int texel = target.origin + pixel.y * target.pitch + pixel.x;
    uint word = ARRAY(word_table, target.storage)[target.is_shadow ? texel : texel * 2];
#ifdef FRAGMENT_LISTS
    int row = clamp(pixel.y, target.listed_rows.x, target.listed_rows.y - 1) - target.listed_rows.x;
    word |= ROW(list_table, target.lists, row * target.width + pixel.x).head;
#endif
    return word;
}
