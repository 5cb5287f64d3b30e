// Writes one pixel of a visibility buffer or a shadow map. The greatest value wins, so order never matters.

#ifndef ATOMICS_32
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
STORAGE_TABLE buffer WideTable { uint64_t at[]; } wide_table[];
#endif
STORAGE_TABLE buffer WordTable { uint at[]; } word_table[];

// A stage whose neighbouring threads may be in different views defines this as nonuniformEXT.
#ifndef PER_VIEW
#define PER_VIEW(index) index
#endif

// The tested pipelines draw cut-outs and translucent layers; solid surfaces pay for neither.
#ifdef ALPHA_TESTED
#include "include/textures.glsl"
#include "visibility/alpha_test.glsl"
const bool IS_ALPHA_TESTED = true;
#else
const bool IS_ALPHA_TESTED = false;
#endif

struct Canvas {
    uint view;
    uint storage;
    int origin; // where pixel (0, 0) would be
    int width;
    ivec2 rows;
    vec2 center;
    bool is_shadow;
};

Canvas canvas_of(uint view) {
    ivec2 size = raster_views[view].size, rows = ivec2(raster_views[view].first_row, raster_views[view].end_row);
    int origin = int(raster_views[view].first_texel) - rows.x * size.x;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    return Canvas(view, raster_views[view].storage, origin, size.x, rows, vec2(size - 1) * 0.5, is_shadow);
}

// What is the same for all of a triangle's pixels.
struct Brush {
    vec3 depth_plane;
    vec2 depth_range;
    uint id;
#ifdef ALPHA_TESTED
    Cutout cutout;
#endif
};

Brush make_brush(uint view, vec3 depth_plane, vec2 depth_range, uint id) {
#ifdef ALPHA_TESTED
    return Brush(depth_plane, depth_range, id, make_cutout(view, id));
#else
    return Brush(depth_plane, depth_range, id);
#endif
}

uvec2 key_at(uint storage, int index) {
    return uvec2(word_table[PER_VIEW(storage)].at[index * 2], word_table[PER_VIEW(storage)].at[index * 2 + 1]);
}

bool is_nearer(uvec2 key, uvec2 other) {
    return key.y > other.y || (key.y == other.y && key.x > other.x);
}

void plot(Canvas canvas, Brush brush, ivec2 pixel) {
    precise vec2 at = vec2(pixel) - canvas.center;
    precise float depth = fma(brush.depth_plane.x, at.x, fma(brush.depth_plane.y, at.y, brush.depth_plane.z));
    depth = clamp(depth, brush.depth_range.x, brush.depth_range.y);
    if (!(depth > 0.0)) return;
    // Positive floats are in the same order as their bits.
    uvec2 key = uvec2(brush.id, floatBitsToUint(depth));
    uint storage = canvas.storage;
    int texel = canvas.origin + pixel.y * canvas.width + pixel.x;

#ifdef ALPHA_TESTED
    if (constants.coverage == COVERAGE_TRANSLUCENT) {
        // A few units in the last place keep a decal from fighting with the surface that it lies in.
        if (key.y + 16 < key_at(storage, texel).y) return;
        ivec2 rows = region_of(canvas.view).rows;
        if (pixel.y < rows.x || pixel.y >= rows.y) return;
        const int PEEL_KEYS = 8;
        Table peels = view_buffer(constants.peels, canvas.view);
        storage = peels.storage;
        texel = (int(peels.first) + (pixel.y - rows.x) * canvas.width + pixel.x) * PEEL_KEYS;
        uvec2 previous = key_at(storage, texel + 1);
        if (constants.peel > 0 && !is_nearer(previous, key)) return;
    }
    if (is_cut_away(brush.cutout, at)) return;
#endif

    if (canvas.is_shadow) {
        atomicMax(word_table[PER_VIEW(storage)].at[texel], key.y);
        return;
    }
#ifdef ATOMICS_32
    if (constants.phase == PHASE_DEPTH) {
        atomicMax(word_table[PER_VIEW(storage)].at[texel * 2 + 1], key.y);
    } else if (word_table[PER_VIEW(storage)].at[texel * 2 + 1] == key.y) {
        atomicMax(word_table[PER_VIEW(storage)].at[texel * 2], key.x);
    }
#else
    atomicMax(wide_table[PER_VIEW(storage)].at[texel], packUint2x32(key));
#endif
}
