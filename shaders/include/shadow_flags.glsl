// Two bits of each opaque depth in a shadow map, which spare the filter most of its reads.

#ifndef SHADOW_FLAGS_GLSL
#define SHADOW_FLAGS_GLSL

// The sign says that the texel has translucent casters; see absorption.glsl.
const uint HAS_ABSORBERS = 1u << 31;

// If MARKS_SHADOW_BLOCKS, the first texel of a block is 0 only if every filter that starts in the block finds nothing. Where that
// texel is empty itself, the lowest bit says so.
const uint IS_NEAR_CASTER = 1;
const int SHADOW_BLOCK = 8;
// How far the filter reaches beyond the texel at which it starts.
const int FILTER_REACH = 3;

float opaque_depth_of(uint word) {
    return uintBitsToFloat(word & ~(HAS_ABSORBERS | IS_NEAR_CASTER));
}

#endif
