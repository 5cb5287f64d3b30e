#version 460
// The vertex stage of text. It makes two triangles of each row of a table of quads.

#include "include/common.glsl"
#include "text/interface.glsl"

BUFFER_TABLE(readonly, TextQuad, quad_table);

layout(location = 0) flat out vec4 color;
layout(location = 1) flat out ivec2 pixel_to_texel;
layout(location = 2) flat out uint page;

// The bit of each of the six vertices says whether it is on the right, and whether it is at the bottom.
const uint RIGHT = 0x32;
const uint BOTTOM = 0x2c;

void main() {
    TextQuad quad = ROW(quad_table, constants.quads, gl_VertexIndex / 6);
    uvec2 side = (uvec2(RIGHT, BOTTOM) >> (gl_VertexIndex % 6)) & 1u;
    vec2 position = vec2(quad.corner + ivec2(side * quad.size));
    gl_Position = vec4(position / constants.size * 2.0 - 1.0, 0.0, 1.0);
    color = unpackUnorm4x8(quad.color);
    pixel_to_texel = ivec2(quad.texel) - quad.corner;
    page = quad.texture;
}
