#version 460
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED DEPTH_ONLY
#pragma variant MESH
#pragma variant MESH ALPHA_TESTED
#pragma variant MESH ALPHA_TESTED DEPTH_ONLY
// The hardware rasteriser's fragment shader, which writes the triangle's id. It has no side effects and leaves depth
// alone, so the depth test can come first. Solid shadow casters have no fragment shader at all.

#ifdef MESH
#extension GL_EXT_mesh_shader : require
#define PER_TRIANGLE perprimitiveEXT flat
#else
#define PER_TRIANGLE flat
#endif
#include "include/common.glsl"

#ifndef DEPTH_ONLY
layout(location = 0) PER_TRIANGLE in uint id;
layout(location = 0) out uint out_id;
#endif
#ifdef ALPHA_TESTED
// See cut_out_constants() and cut_out_attributes() in hardware_raster.glsl.
layout(location = 1) PER_TRIANGLE in uvec3 cut_out;
layout(location = 2) in vec4 attributes;
#endif

void main() {
#ifdef ALPHA_TESTED
    vec3 uv_and_alpha = attributes.xyz / attributes.w;
    // A few units in the last place keep an alpha that equals the cutoff from flickering.
    float alpha = uv_and_alpha.z * 1.000001;
    if (cut_out.x != NONE) alpha *= texture(SAMPLED(cut_out.x, cut_out.y), uv_and_alpha.xy).a;
    if (alpha < uintBitsToFloat(cut_out.z)) discard;
#endif
#ifndef DEPTH_ONLY
    out_id = id;
#endif
}
