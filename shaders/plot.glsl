// Writes one pixel of a visibility buffer or a shadow map. The greatest value wins, so order never matters.

#ifndef NARROW_ATOMICS
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
STORAGE_TABLE buffer WideTable { uint64_t at[]; } wide_table[];
#endif
STORAGE_TABLE buffer WordTable { uint at[]; } word_table[];

// A stage whose neighbouring threads may be in different views defines this as nonuniformEXT.
#ifndef PER_VIEW
#define PER_VIEW(index) index
#endif

struct Canvas {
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
    return Canvas(raster_views[view].storage, origin, size.x, rows, vec2(size - 1) * 0.5, is_shadow);
}

void plot(Canvas canvas, ivec2 pixel, vec3 depth_plane, vec2 depth_range, uint id) {
    precise vec2 at = vec2(pixel) - canvas.center;
    precise float depth = fma(depth_plane.x, at.x, fma(depth_plane.y, at.y, depth_plane.z));
    depth = clamp(depth, depth_range.x, depth_range.y);
    if (!(depth > 0.0)) return;
    // Positive floats are in the same order as their bits.
    uint bits = floatBitsToUint(depth);
    int texel = canvas.origin + pixel.y * canvas.width + pixel.x;
    if (canvas.is_shadow) {
        atomicMax(word_table[PER_VIEW(canvas.storage)].at[texel], bits);
        return;
    }
#ifdef NARROW_ATOMICS
    if (constants.phase == PHASE_DEPTH) {
        atomicMax(word_table[PER_VIEW(canvas.storage)].at[texel * 2 + 1], bits);
    } else if (word_table[PER_VIEW(canvas.storage)].at[texel * 2 + 1] == bits) {
        atomicMax(word_table[PER_VIEW(canvas.storage)].at[texel * 2], id);
    }
#else
    atomicMax(wide_table[PER_VIEW(canvas.storage)].at[texel], packUint2x32(uvec2(id, bits)));
#endif
}
