#version 460
#pragma variant UNIFORM_TABLES
// Puts the nearest line or point of each pixel into the visibility buffer, if it is in front of the face there or lies in it.

#include "include/common.glsl"

#pragma host begin
struct MergeLinesConstants {
    ViewBuffer visibility;
    ViewBuffer lines;
};
#pragma host end
PUSH_CONSTANTS(MergeLinesConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lines.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(writeonly, uvec2, visibility_table);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    Table lines = view_buffer(constants.lines, view);
    uvec2 line = ARRAY(uvec2_table, lines.storage)[lines.first + texel_of(view, pixel)];
    if (line.y == 0) return;
    uvec2 face = read_visibility(view, pixel);
    if (line.y < face.y && !lies_in_face(view, pixel, point_on_line(view, pixel, primitive_of(view, line.x)), face)) return;
    Table visibility = view_buffer(constants.visibility, view);
    ARRAY(visibility_table, visibility.storage)[visibility.first + texel_of(view, pixel)] = line;
}
