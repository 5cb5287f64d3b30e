#version 460
// The closest-hit shader only records the hit, and scatter.comp shades it. An instance's custom index is its slot.

#extension GL_EXT_ray_tracing : require
#include "path_tracing/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;
hitAttributeEXT vec2 barycentrics;

void main() {
    payload.value = uvec4(gl_InstanceCustomIndexEXT, gl_PrimitiveID, floatBitsToUint(barycentrics));
}
