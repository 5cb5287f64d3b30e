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
    ViewImage weighted_sum;
    ViewImage excess_sum;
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

struct Images {
    uint color;
    uint weighted_sum;
    uint excess_sum;
};

// Returns the new sum.
vec4 add_to_sum(uint image, ivec2 pixel, vec4 term, bool is_first) {
    vec4 sum = is_first ? term : term + imageLoad(IMAGE(sum_images, image), pixel);
    if (term != vec4(0.0) || is_first) imageStore(IMAGE(sum_images, image), pixel, sum);
    return sum;
}

void accumulate(uint view, ivec2 pixel, AccumulatedSample current, Images images) {
    uint color = images.color;
    vec4 sum = imageLoad(IMAGE(half_images, color), pixel);
    if (current.clamps_color != 0) {
        sum = min(sum, 1.0);
        imageStore(IMAGE(half_images, color), pixel, sum);
    }
    bool is_first = current.index == 0;
    bool is_last = current.is_last != 0;
    if (current.index == NONE || (sum == vec4(0.0) && !is_first && !is_last)) return;
    // The displayed mean gives a sample less weight the more it exceeds white. Otherwise a bright edge would stay
    // jagged. Through a lens, such samples are what makes a highlight into a bright disc.
    vec4 weighted = current.has_lens != 0 || max_of(sum.rgb) <= 1.0 ? sum : sum / max_of(sum.rgb);
    vec4 excess = sum - weighted;
    weighted = add_to_sum(images.weighted_sum, pixel, weighted, is_first);
    if (excess != vec4(0.0) || is_first || (is_last && weighted != vec4(0.0))) {
        excess = add_to_sum(images.excess_sum, pixel, excess, is_first);
    }
    if (!is_last) return;
    sum = weighted + excess;
    // Sums and quotients may round down, and a pixel that every sample covered must count as opaque.
    float count = float(current.index + 1);
    float coverage = sum.a >= count * (1.0 - 1.0 / 4096.0) ? 1.0 : sum.a / count;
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
    Images images = Images(
        view_image(constants.color, view), view_image(constants.weighted_sum, view), view_image(constants.excess_sum, view));
    PREFETCH(view, pixel, floatBitsToUint(imageLoad(IMAGE(half_images, images.color), at).a))
    if (current.index != NONE && current.index > 0) {
        PREFETCH_LINES(2, view, pixel, floatBitsToUint(imageLoad(IMAGE(sum_images, images.weighted_sum), at).a))
    }
    do accumulate(view, pixel, current, images); while (find_next_pixel(view, pixel));
}
