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
#include "include/opacity.glsl"
#include "visibility/texture_alpha.glsl"

// See the cut_out_ functions in hardware_raster.glsl.
layout(location = 1) PER_TRIANGLE in uvec4 cut_out;
layout(location = 2) in vec4 attributes;
layout(location = 3) PER_TRIANGLE in vec4 uv_box;
#endif

void main() {
#ifdef ALPHA_TESTED
    vec3 uv_and_alpha = attributes.xyz / attributes.w;
    // The attributes are linear on the screen, so the quotient rule gives the same derivatives as in alpha_test.glsl.
    vec2 dx = (dFdx(attributes.xy) - uv_and_alpha.xy * dFdx(attributes.w)) / attributes.w;
    vec2 dy = (dFdy(attributes.xy) - uv_and_alpha.xy * dFdy(attributes.w)) / attributes.w;
    mat3x2 uvs = mat3x2(uv_and_alpha.xy, dx, dy);
    // A few units in the last place keep an alpha that equals the cutoff from flickering.
    float alpha = uv_and_alpha.z * 1.000001;
    float cutoff = uintBitsToFloat(cut_out.z);
    if (cut_out.x != NONE) {
        ivec2 pixel = ivec2(gl_FragCoord.xy) + ivec2(0, raster_views[cut_out.w].first_row);
        alpha *= cutoff < 0.0
            ? filtered_alpha(cut_out.x, cut_out.y, uvs)
            : point_sampled_alpha(cut_out.x, cut_out.y, uvs, uv_box, pixel + raster_views[cut_out.w].noise_origin);
    }
    if (opacity_of(alpha, cutoff) < 0.0) discard;
#endif
#ifndef DEPTH_ONLY
    out_id = id;
#endif
}
