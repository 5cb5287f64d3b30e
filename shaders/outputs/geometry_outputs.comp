#version 460
#pragma preload
#pragma variant UNIFORM_TABLES
#pragma user_code surface
// Packs views' depths in metres, normals, flow or object ids into a buffer for reading back.
// A pick gets an id and a depth.

#define TEXTURED
#include "include/common.glsl"
#include "outputs/interface.glsl"

#pragma host begin
struct GeometryOutputConstants {
    OutputRound round;
    ViewBuffer visibility;
    ViewImage depth; // the depth attachments that have been filled
    Table projections;
};
#pragma host end
PUSH_CONSTANTS(GeometryOutputConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "outputs/jobs.glsl"
#include "outputs/depth.glsl"
#include "include/previous_position.glsl"
#include "include/flow.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uint job;
    uint index;
    ivec2 pixel;
    if (!find_job(job, pixel, index)) return;
    uint view = JOB(job).view;
    uint mode = JOB(job).mode;
    uint first = JOB(job).first_word;

    uvec2 visibility = read_visibility(view, pixel);
    if (mode == OUTPUT_DEPTH || mode == OUTPUT_PICK) {
        uint attachment = view_texture(constants.depth, view);
        ivec3 at = ivec3(pixel.x, pixel.y - raster_views[view].first_row, raster_views[view].layer);
        float depth = attachment == NONE
            ? min(uintBitsToFloat(visibility.y), 1.0)
            : texelFetch(DEPTH_LAYERS(attachment), at, 0).r;
        OUTPUT_WORD(first + (mode == OUTPUT_PICK ? 1 : index)) = measured_depth(view, pixel, visibility.x, depth);
        if (mode == OUTPUT_DEPTH) return;
    }
    uint words = mode == OUTPUT_NORMAL ? 3 : mode == OUTPUT_FLOW ? 2 : 1;
    uvec3 value = uvec3(0);
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
        Instance instance = INSTANCE_AT(hit.slot);
        value.x = instance.id;
        if (words > 1) {
            Surface s = surface_at(view, pixel, load_primitive(view, hit, instance));
            value = floatBitsToUint(mode == OUTPUT_NORMAL ? s.normal : flow_of(view, vec4(s.position, 1.0), vec4(previous_position(hit, s), 1.0)).xyy);
        }
    }
    for (uint i = 0; i < words; i++, value = value.yzx) OUTPUT_WORD(first + index * words + i) = value.x;
}
