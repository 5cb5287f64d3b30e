// Stores an opaque fragment in a visibility buffer (Burns and Hunt 2013, "The Visibility Buffer") or a shadow map.
//
// The depth test is an atomic maximum of a key, which has the depth in its high word and the triangle's id in its low
// word. Depth is reversed, so the nearest fragment wins, in whatever order they arrive. A shadow map holds only the
// depth. ATOMICS_32 is for devices without 64-bit atomics, and writes the two words in two phases.

#ifndef ATOMICS_32
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
BUFFER_TABLE(readwrite, uint64_t, wide_table);
#endif

void store_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel, uvec2 key) {
    uint storage = target.storage;
    int texel = target.origin + pixel.y * target.pitch + pixel.x;
#if defined(ALPHA_TESTED) || defined(LINES)
    // An early depth test. Depths only rise, so a stale one merely lets a hidden fragment through to the atomic.
    if (key.y < ARRAY(word_table, storage)[target.is_shadow ? texel : texel * 2 + 1]) return;
#endif
#ifdef ALPHA_TESTED
    mat3x2 barycentrics = barycentrics_at(inputs.alpha_test, vec2(pixel) - target.center);
    ivec2 noise_seed = pixel + raster_views[target.view].noise_origin;
    if (opacity_at(inputs.alpha_test, target.view, inputs.hit, barycentrics, noise_seed) < 0.0) return;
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
