#version 460
#pragma preload
// Builds the histogram of log luminance for automatic exposure, from a grid of points in each view. A workgroup's z is
// its view.

#include "include/common.glsl"

#pragma host begin
struct HistogramConstants {
    ViewBuffer visibility;
    ViewImage color;
    Table meters; // the buffer of each view's Meter, or NONE if this subframe is not metered
};
#pragma host end
PUSH_CONSTANTS(HistogramConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "exposure/meter.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readonly, rgba16f, radiance_images);

void main() {
    uint view = gl_WorkGroupID.z;
    uint meter = ROW(uint_table, constants.meters, view);
    if (meter == NONE) return;
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) / float(METER_GRID);
    ivec2 pixel = ivec2(uv * vec2(raster_views[view].size));
    if (pixel.y < VIEW(view).rows.x || pixel.y >= VIEW(view).rows.y) return;

    // An unlit surface looks the same at any exposure, so it says nothing about the light.
    uvec2 visibility = read_visibility(view, pixel);
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
        if (is_unlit(materials[INSTANCE_AT(hit.slot).material], meshes[INSTANCE_AT(hit.slot).mesh])) return;
    }
    vec4 radiance = imageLoad(IMAGE(radiance_images, view_image(constants.color, view)), pixel);
    float light = luminance(radiance.rgb) / max(radiance.a, 1e-3);
    if (radiance.a >= 0.5 && light <= 0.0) atomicOr(ARRAY(meter_table, meter)[0].saw_black, 1);
    if (radiance.a < 0.5 || light <= 0.0) return;

    float bin = clamp((log2(light) - DARKEST_STOP) / STOPS, 0.0, 0.9999) * float(METER_BINS);
    atomicAdd(ARRAY(meter_table, meter)[0].histogram[uint(bin)].x, 1);
    atomicAdd(ARRAY(meter_table, meter)[0].histogram[uint(bin)].y, uint(fract(bin) * BIN_STEPS + 0.5));
}
