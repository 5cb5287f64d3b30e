#version 460
// Takes each view's radiance through its tone curve and the one sRGB encode, into its part of the target.

#include "common.glsl"
#include "views.glsl"
#include "srgb.glsl"
#include "peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba16f) readonly image2D radiance_images[];
IMAGE_TABLE(rgba8) image2D target_images[];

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

vec3 displayed(uint view, vec3 radiance) {
    return clamp(views[view].tone_map == TONE_MAP_NEUTRAL ? neutral(radiance) : radiance, 0.0, 1.0);
}

// Mixes in linear light. `behind` and the result are as targets store them: encoded, then multiplied by alpha.
vec4 over_background(uint view, vec4 radiance, vec3 to_background, vec4 behind) {
    // A blended surface is tone mapped at its own brightness. A highlight on clear glass covers as much as it is bright.
    float coverage = clamp(max(radiance.a, max_of(displayed(view, radiance.rgb))), 1e-6, 1.0);
    float kept = (1.0 - coverage) / max(1.0 - radiance.a, 1e-6);
    vec3 backing = behind.a > 0.0 ? decode_srgb(behind.rgb / behind.a) * behind.a : vec3(0.0);
    vec3 color = displayed(view, radiance.rgb / coverage) * coverage + backing * to_background * kept;
    float alpha = coverage + behind.a * (1.0 - coverage);
    return vec4(encode_srgb(min(color / alpha, 1.0)) * alpha, alpha);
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
    bool has_background = views[view].has_background != 0;
    vec4 color = views[view].background;
    if (radiance.a >= 1.0) {
        color = vec4(encode_srgb(displayed(view, radiance.rgb)), 1.0);
    } else if (radiance != vec4(0.0)) {
        // Only translucent layers leave a pixel partly covered.
        vec4 behind = has_background ? color : imageLoad(target_images[constants.image], in_target);
        color = over_background(view, radiance, unpack_color(PEEL_AT(view, pixel).to_background), behind);
    } else if (!has_background) {
        return;
    }
    imageStore(target_images[constants.image], in_target, color);
}
