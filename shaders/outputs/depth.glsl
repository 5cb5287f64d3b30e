// A pixel's depth as a measurement. Include views.glsl first.
#include "visibility/projection.glsl"

const uint INFINITY_BITS = 0x7F800000;

// The bits of the metres along the view's axis. `depth` is as it was rasterised, and `id` is the pixel's triangle.
uint measured_depth(uint view, ivec2 pixel, uint id, float depth) {
    // A surface that lies in another was drawn with a bias.
    if (depth > 0.0 && scene.overlap_count > 0) {
        Hit hit = find_hit(view, id, scene.chunk_count);
        if (overlap_at(hit.slot, scene.overlap_count).rank > 0.0) depth = min(exact_depth(view, pixel, hit, depth), 1.0);
    }
    return depth == 0.0 ? INFINITY_BITS : floatBitsToUint(metres_at(view, depth));
}
