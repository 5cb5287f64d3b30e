#version 460
// Notes where a ray ended. An instance's index is its object's slot.

#extension GL_EXT_ray_tracing : require
#include "path_tracing/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;
hitAttributeEXT vec2 weights;

void main() {
    payload.value = uvec4(gl_InstanceID, gl_PrimitiveID, floatBitsToUint(weights));
}
