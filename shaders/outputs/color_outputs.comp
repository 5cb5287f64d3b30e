#version 460
#pragma preload
// Packs views' finished colours, or their radiance in nits, into a buffer for reading back.

#include "include/common.glsl"
#include "include/target.glsl"
#include "outputs/interface.glsl"

#pragma host begin
struct ColorOutputConstants {
    OutputRound round;
    ViewImage radiance;
    Table exposure;
    Target target;
};
#pragma host end
PUSH_CONSTANTS(ColorOutputConstants);

#include "include/handles.glsl"
#include "include/exposure.glsl"
#include "outputs/jobs.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readonly, rgba16f, half_images);

void main() {
    uint job;
    uint index;
    ivec2 pixel;
    if (!find_job(job, pixel, index)) return;
    uint view = JOB(job).view;
    uint first = JOB(job).first_word;

    if (JOB(job).mode == OUTPUT_COLOR) {
        Viewport viewport = viewport_of(constants.target, view);
        ivec2 at = pixel + viewport.corner;
        OUTPUT_WORD(first + index) = is_visible(viewport, at)
            ? packUnorm4x8(imageLoad(IMAGE(target_images, constants.target.image), at))
            : 0;
        return;
    }
    vec4 radiance = imageLoad(IMAGE(half_images, view_image(constants.radiance, view)), pixel);
    radiance.rgb /= exposure_of(view);
    [[unroll]] for (int i = 0; i < 4; i++) OUTPUT_WORD(first + index * 4 + i) = floatBitsToUint(radiance[i]);
}
