#version 460
// Marks a ray that nothing stopped.

#extension GL_EXT_ray_tracing : require
#include "shared.glsl"
#include "payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;

void main() {
    payload.value.w = NONE;
}
