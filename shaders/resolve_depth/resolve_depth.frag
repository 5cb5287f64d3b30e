#version 460
// Copies a view's depths from its visibility buffer into its depth attachment.

#include "include/common.glsl"

#pragma host begin
struct ResolveDepthConstants {
    ViewBuffer visibility;
};
#pragma host end
PUSH_CONSTANTS(ResolveDepthConstants);

#include "include/handles.glsl"
#include "include/views.glsl"

void main() {
    gl_FragDepth = min(uintBitsToFloat(read_visibility(dispatch.view, ivec2(gl_FragCoord.xy)).y), 1.0);
}
