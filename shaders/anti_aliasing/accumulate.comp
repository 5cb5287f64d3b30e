#version 460
#pragma preload
// Anti-aliasing by accumulation (supersampling over jittered subframes). It adds a sample to each pixel's sums, and
// after the last one writes the means. It also clamps the colour of views that have no HDR.

#include "include/common.glsl"

#pragma host begin
struct AccumulatedSample {
    uint index; // how many samples the sums hold already, or NONE if this one is not added
    uint is_last;
    uint clamps_color;
    uint has_lens;
};

struct AccumulateConstants {
    ViewImage color;
    ViewImage sum;
    ViewImage weighted_sum;
    ViewImage resolved;
    Table samples;
};
#pragma host end
PUSH_CONSTANTS(AccumulateConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER_TABLE(readonly, AccumulatedSample, sample_table);
IMAGE_TABLE(readwrite, rgba16f, half_images);
IMAGE_TABLE(readwrite, rgba32f, sum_images);

void accumulate(uint view, ivec2 pixel, AccumulatedSample current, uint color) {
    vec4 sum = imageLoad(IMAGE(half_images, color), pixel);
    if (current.clamps_color != 0) {
        sum = min(sum, 1.0);
        imageStore(IMAGE(half_images, color), pixel, sum);
    }
    bool is_last = current.is_last != 0;
    bool adds = sum != vec4(0.0) || current.index == 0;
    if (current.index == NONE || (!adds && !is_last)) return;
    // The displayed mean gives a sample less weight the more it exceeds white. Otherwise a bright edge would stay
    // jagged. Through a lens, such samples are what makes a highlight into a bright disc.
    vec4 weighted = current.has_lens != 0 ? sum : sum / max(max_of(sum.rgb), 1.0);
    if (current.index > 0) {
        sum += imageLoad(IMAGE(sum_images, view_image(constants.sum, view)), pixel);
        if (sum != vec4(0.0)) weighted += imageLoad(IMAGE(sum_images, view_image(constants.weighted_sum, view)), pixel);
    }
    if (adds) {
        imageStore(IMAGE(sum_images, view_image(constants.sum, view)), pixel, sum);
        imageStore(IMAGE(sum_images, view_image(constants.weighted_sum, view)), pixel, weighted);
    }
    if (!is_last) return;
    // Division may round down, and a pixel that every sample covered must count as opaque.
    float count = float(current.index + 1);
    float coverage = sum.a >= count ? 1.0 : sum.a / count;
    vec3 mean = sum.rgb / count;
    vec3 displayed = weighted.a > 1e-6 ? min(weighted.rgb * (coverage / weighted.a), max_of(mean)) : mean;
    imageStore(IMAGE(half_images, color), pixel, vec4(clamp_to_half(mean), coverage));
    uint destination = view_image(constants.resolved, view);
    imageStore(IMAGE(half_images, destination), pixel, vec4(clamp_to_half(displayed), coverage));
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    AccumulatedSample current = ROW(sample_table, constants.samples, view);
    uint color = view_image(constants.color, view);
    PREFETCH(view, pixel, floatBitsToUint(imageLoad(IMAGE(half_images, color), at).a))
    do accumulate(view, pixel, current, color); while (find_next_pixel(view, pixel));
}
