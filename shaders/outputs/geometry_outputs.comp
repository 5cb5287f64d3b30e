#version 460
#pragma preload
// Packs views' depths in metres, normals or object ids into a buffer for reading back. A pick gets an id and a depth.

#define TEXTURED
#include "include/common.glsl"
#include "outputs/interface.glsl"

#pragma host begin
struct GeometryOutputConstants {
    OutputRound round;
    ViewBuffer visibility;
    ViewImage depth; // the depth attachments that have been filled
};
#pragma host end
PUSH_CONSTANTS(GeometryOutputConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "outputs/jobs.glsl"
#include "visibility/projection.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const uint INFINITY_BITS = 0x7F800000;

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
        // A surface that lies in another was drawn with a bias.
        if (depth > 0.0 && scene.overlap_count > 0) {
            Hit hit = find_hit(visibility.x, scene.chunk_count);
            if (overlap_at(hit.slot, scene.overlap_count).rank > 0.0) depth = min(exact_depth(view, pixel, hit, depth), 1.0);
        }
        OUTPUT_WORD(first + (mode == OUTPUT_PICK ? 1 : index)) =
            depth == 0.0 ? INFINITY_BITS : floatBitsToUint(metres_at(view, depth));
        if (mode == OUTPUT_DEPTH) return;
    }
    uvec3 value = uvec3(0);
    if (visibility.y != 0) {
        Hit hit = find_hit(visibility.x, scene.chunk_count);
        Instance instance = INSTANCE_AT(hit.slot);
        if (mode != OUTPUT_NORMAL) value.x = instance.id;
        else value = floatBitsToUint(surface_at(view, pixel, load_primitive(view, hit, instance)).normal);
    }
    if (mode != OUTPUT_NORMAL) {
        OUTPUT_WORD(first + index) = value.x;
    } else {
        [[unroll]] for (int i = 0; i < 3; i++) OUTPUT_WORD(first + index * 3 + i) = value[i];
    }
}
