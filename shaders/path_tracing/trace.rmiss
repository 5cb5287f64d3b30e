#version 460
// Marks a ray that nothing stopped.

#extension GL_EXT_ray_tracing : require
#include "include/interface.glsl"
#include "path_tracing/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;

void main() {
    payload.value.w = NONE;
}
