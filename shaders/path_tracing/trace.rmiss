#version 460
// The miss shader records that nothing stopped the ray.

#extension GL_EXT_ray_tracing : require
#include "include/interface.glsl"
#include "path_tracing/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;

void main() {
    payload.value.w = NONE;
}
