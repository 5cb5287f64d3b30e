// Writes one fragment to a visibility buffer (Burns and Hunt 2013, "The Visibility Buffer"), a shadow map or a depth
// peel.
//
// The depth test is an atomic maximum of a key, which has the depth in its high word and the triangle's id in its low
// word. Depth is reversed, so the nearest fragment wins, in whatever order they arrive. A shadow map holds only the
// depth. ATOMICS_32 is for devices without 64-bit atomics, and writes the two words in two phases.

#ifndef ATOMICS_32
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
BUFFER_TABLE(readwrite, uint64_t, wide_table);
#endif
BUFFER_TABLE(readwrite, uint, word_table);

// The alpha-tested pipelines draw cut-outs and translucent surfaces, so that solid surfaces pay for neither.
#ifdef ALPHA_TESTED
#include "include/textures.glsl"
#include "visibility/alpha_test.glsl"
const bool IS_ALPHA_TESTED = true;
#else
const bool IS_ALPHA_TESTED = false;
#endif

// Where a view's fragments go.
struct RasterTarget {
    uint view;
    uint storage;
    int origin; // the index that pixel (0, 0) would have
    int width;
    ivec2 rows;
    vec2 center;
    bool is_shadow;
};

RasterTarget raster_target_of(uint view) {
    ivec2 size = raster_views[view].size;
    ivec2 rows = ivec2(raster_views[view].first_row, raster_views[view].end_row);
    int origin = int(raster_views[view].first_texel) - rows.x * size.x;
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;
    return RasterTarget(view, raster_views[view].storage, origin, size.x, rows, vec2(size - 1) * 0.5, is_shadow);
}

// What is the same for all of a triangle's pixels. A thread that writes only ONE_FRAGMENT puts off preparing the alpha
// test until the depth tests have passed.
struct FragmentInputs {
    vec3 depth_plane;
    vec2 depth_range;
    uint id;
#if defined(ALPHA_TESTED) && !defined(ONE_FRAGMENT)
    AlphaTest alpha_test;
#endif
};

FragmentInputs make_fragment_inputs(uint view, vec3 depth_plane, vec2 depth_range, uint id) {
#if defined(ALPHA_TESTED) && !defined(ONE_FRAGMENT)
    return FragmentInputs(depth_plane, depth_range, id, make_alpha_test(view, id));
#else
    return FragmentInputs(depth_plane, depth_range, id);
#endif
}

uvec2 key_at(uint storage, int index) {
    return uvec2(ARRAY(word_table, storage)[index * 2], ARRAY(word_table, storage)[index * 2 + 1]);
}

void write_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel) {
    precise vec2 at = vec2(pixel) - target.center;
    float depth = depth_at(inputs.depth_plane, inputs.depth_range, at);
    if (depth <= 0.0) return;
    // Positive floats are in the same order as their bits.
    uvec2 key = uvec2(inputs.id, floatBitsToUint(depth));
    uint storage = target.storage;
    int texel = target.origin + pixel.y * target.width + pixel.x;

#ifdef ALPHA_TESTED
    if (constants.coverage == COVERAGE_TRANSLUCENT) {
        // Depth peeling: find the nearest surface in front of the opaque one and behind the previous peel. A bias of a
        // few units in the last place keeps a decal from z-fighting with the surface that it lies in.
        if (key.y + 16 < key_at(storage, texel).y) return;
        ivec2 rows = region_of(target.view).rows;
        if (pixel.y < rows.x || pixel.y >= rows.y) return;
        // The size of a Peel in keys. Its first is the current peel's key, and its second the previous one's.
        const int PEEL_KEYS = 8;
        Table peels = view_buffer(constants.peels, target.view);
        storage = peels.storage;
        texel = (int(peels.first) + (pixel.y - rows.x) * target.width + pixel.x) * PEEL_KEYS;
        uvec2 previous = key_at(storage, texel + 1);
        if (constants.peel > 0 && !is_nearer(previous, key)) return;
    }
#ifdef ONE_FRAGMENT
    if (fails_alpha_test(make_alpha_test(target.view, inputs.id), at)) return;
#else
    if (fails_alpha_test(inputs.alpha_test, at)) return;
#endif
#endif

    if (target.is_shadow) {
        atomicMax(ARRAY(word_table, storage)[texel], key.y);
        return;
    }
#ifdef ATOMICS_32
    if (constants.phase == PHASE_DEPTH) {
        // The pixel may hold the id of a farther triangle that the hardware drew.
        if (atomicMax(ARRAY(word_table, storage)[texel * 2 + 1], key.y) < key.y) {
            atomicExchange(ARRAY(word_table, storage)[texel * 2], 0);
        }
    } else if (ARRAY(word_table, storage)[texel * 2 + 1] == key.y) {
        atomicMax(ARRAY(word_table, storage)[texel * 2], key.x);
    }
#else
    atomicMax(ARRAY(wide_table, storage)[texel], packUint2x32(key));
#endif
}
