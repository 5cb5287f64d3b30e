#version 460
// Takes each view's radiance through its tone curve and the one sRGB encode, into its part of the target.

#include "common.glsl"
#include "views.glsl"
#include "srgb.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba16f) readonly image2D radiance_images[];
IMAGE_TABLE(rgba8) writeonly image2D target_images[];

// Khronos PBR Neutral: takes off a dielectric's 4% of reflected white, leaves the middle range as it is,
// and above the knee compresses the brightest channel while fading towards white.
vec3 neutral(vec3 color) {
    const float REFLECTED = 0.04, KNEE = 0.8 - REFLECTED, DESATURATION = 0.15;
    float darkest = min(-max_of(-color), 2.0 * REFLECTED);
    color -= darkest - darkest * darkest / (4.0 * REFLECTED);
    float peak = max_of(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float saturation = 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    return mix(vec3(compressed), color * (compressed / peak), saturation);
}

void main() {
    uint tile = FOLDED_WORKGROUP;
    if (tile >= constants.tile_count) return;
    uint view = view_of_tile(tile);
    ivec2 pixel;
    if (!pixel_in_tile(view, tile - views[view].first_tile, gl_LocalInvocationID.xy, pixel)) return;
    ivec2 in_target = pixel + views[view].corner;
    if (any(lessThan(in_target, views[view].visible_min)) || any(greaterThanEqual(in_target, views[view].visible_max))) return;

    vec4 radiance = imageLoad(radiance_images[views[view].radiance_image], pixel);
    vec4 color = views[view].background;
    if (radiance.a > 0.0) {
        vec3 mapped = views[view].tone_map == TONE_MAP_NEUTRAL ? neutral(radiance.rgb) : radiance.rgb;
        color = vec4(encode_srgb(clamp(mapped, 0.0, 1.0)), 1.0);
    } else if (views[view].has_background == 0) {
        return;
    }
    imageStore(target_images[constants.image], in_target, color);
}
