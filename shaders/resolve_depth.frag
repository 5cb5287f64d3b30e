#version 460
// Moves a view's depths from its visibility buffer into its depth attachment.

#include "common.glsl"
#include "views.glsl"

void main() {
    gl_FragDepth = min(uintBitsToFloat(read_visibility(constants.view, ivec2(gl_FragCoord.xy)).y), 1.0);
}
