#version 460
#pragma listed_by_pass
// Adaptive sampling, for a realtime view of a scene in which nothing moves. A pixel's mean hardly changes once it has many
// samples, so it then gets a new one only every second, fourth or eighth frame. The light that bypasses the denoiser is traced
// in every frame.
//
// There is a workgroup for each tile. It lists the tile from the front of the schedule if it is sampled in this frame, and from
// the back if it rests. Waves take the tiles in that order, so only the first few have paths that bounce.

#include "include/common.glsl"
#include "include/noise.glsl"
#include "include/octahedral.glsl"
#include "path_tracing/paths.glsl"
#include "path_tracing/guide.glsl"
#include "path_tracing/reprojection.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

// A tile is sampled if this many of its pixels are due, or if one has no history.
const uint MIN_DUE_PIXELS = 6;
// The period doubles from this many samples on, each time that they double.
const float SAMPLES_PER_FRAME_OF_REST = 8.0;

shared uint due_pixels;

// The samples in the history that a pixel will continue, or 0 if it has none.
float samples_behind(uint view, ivec2 pixel, float metres) {
    vec3 previous = reproject_pixel(view, pixel, metres);
    vec3 to_eye = -normalize(ray_direction(view, vec2(pixel)));
    // The middle of the 3x3 pixels comes first.
    [[dont_unroll]] for (int tap = 4; tap < 13; tap++) {
        ivec2 other = ivec2(round(previous.xy)) + ivec2(tap % 3, tap % 9 / 3) - 1;
        if (!is_in_view(view, other)) continue;
        Guide guide = load_guide(TRACE.before.guide, other);
        float tolerance = depth_tolerance(depth_slope(view, metres, dot(guide.normal, to_eye)), previous.z);
        if (!guide.has_surface || abs(guide.depth - previous.z) >= tolerance) continue;
        // A blurred reflection is filtered widely, so it needs fewer samples.
        return min(guide.sample_counts.x, guide.sample_counts.y * (guide.roughness > 0.4 ? 4.0 : 1.0));
    }
    return 0.0;
}

void main() {
    uint view = dispatch.view;
    PixelRegion region = region_of(view);
    uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (gl_LocalInvocationIndex == 0) due_pixels = 0;
    barrier();

    ivec2 pixel;
    uint depth = pixel_in_tile(region, tile, gl_LocalInvocationID.xy, pixel) ? read_visibility(view, pixel).y : 0;
    if (depth != 0) {
        float samples = samples_behind(view, pixel, metres_at(view, uintBitsToFloat(depth)));
        // Resampling leaves the counts a little short of their limit.
        uint period = 1u << findMSB(uint(max((samples + 1.0) / SAMPLES_PER_FRAME_OF_REST, 1.0)));
        if (samples == 0.0) atomicAdd(due_pixels, MIN_DUE_PIXELS);
        else if ((TRACE.sample_number + hash(tile) & period - 1) == 0) atomicAdd(due_pixels, 1);
    }
    barrier();

    if (gl_LocalInvocationIndex == 0) {
        uint last = gl_NumWorkGroups.x * gl_NumWorkGroups.y - 1;
        uint place = due_pixels >= MIN_DUE_PIXELS ? atomicAdd(SCHEDULE(0), 1) : last - atomicAdd(SCHEDULE(1), 1);
        SCHEDULE(SCHEDULE_HEADER + place) = tile;
    }
}
