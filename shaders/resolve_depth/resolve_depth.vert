#version 460
// One triangle that covers a view's layer of the depth attachments.

#extension GL_ARB_shader_viewport_layer_array : require
#include "include/common.glsl"
#include "resolve_depth/interface.glsl"

layout(location = 0) flat out uint view;

void main() {
    uint own_view = ROW(uint_table, constants.views, gl_InstanceIndex);
    view = own_view;
    gl_Layer = int(raster_views[own_view].layer);
    gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
