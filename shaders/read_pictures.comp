#version 460
// Writes pictures' finished colours, and their radiance in nits, for reading back.

#include "common.glsl"
#include "pictures.glsl"
#include "output_jobs.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba8) readonly image2D target_images[];

void main() {
    uint job, index;
    ivec2 pixel;
    if (!find_job(job, pixel, index)) return;
    uint picture = jobs[job].source, first = jobs[job].first_word;

    if (jobs[job].mode == OUTPUT_COLOR) {
        ivec2 at = pixel + pictures[picture].corner;
        bool is_visible = all(greaterThanEqual(at, pictures[picture].visible_min)) && all(lessThan(at, pictures[picture].visible_max));
        words[first + index] = is_visible ? packUnorm4x8(imageLoad(target_images[constants.target], at)) : 0;
        return;
    }
    vec4 radiance = color_at(picture, pictures[picture].true_image, pixel);
    radiance.rgb /= exposures_of(picture).x;
    [[unroll]] for (int i = 0; i < 4; i++) words[first + index * 4 + i] = floatBitsToUint(radiance[i]);
}
