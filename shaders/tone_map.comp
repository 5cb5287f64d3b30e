#version 460
// Takes each picture through its bloom, its tone curve and the one sRGB encode, into its part of the target.

#include "common.glsl"
#include "pictures.glsl"
#include "noise.glsl"
#include "srgb.glsl"
#include "tone_curves.glsl"

layout(local_size_x = TILE, local_size_y_id = 1) in;

IMAGE_TABLE(rgba8) image2D target_images[];

// Mixes in linear light. `behind` and the result are as targets store them: encoded, then multiplied by alpha.
vec4 over_background(uint curve, vec4 radiance, vec3 to_background, vec4 behind) {
    // A blended surface is tone mapped at its own brightness. A highlight on clear glass covers as much as it is bright.
    float coverage = clamp(max(radiance.a, max_of(through_curve(curve, radiance.rgb))), 1e-6, 1.0);
    float kept = (1.0 - coverage) / max(1.0 - radiance.a, 1e-6);
    vec3 backing = behind.a > 0.0 ? decode_srgb(behind.rgb / behind.a) * behind.a : vec3(0.0);
    vec3 color = through_curve(curve, radiance.rgb / coverage) * coverage + backing * to_background * kept;
    float alpha = coverage + behind.a * (1.0 - coverage);
    return vec4(encode_srgb(min(color / alpha, 1.0)) * alpha, alpha);
}

// Triangular noise of one step either way. It fades at black and white, which it would otherwise speckle.
vec3 dithered(vec4 color, ivec2 pixel, uint seed) {
    uint bits = scrambled(scrambled(uint(pixel.x) + seed) + uint(pixel.y));
    float noise = fraction_of(bits) - fraction_of(bits << 16);
    return color.rgb + noise * clamp(min(color.rgb, color.a - color.rgb), 0.0, 1.0 / 255.0);
}

void develop(uint picture, ivec2 pixel) {
    #define PICTURE pictures[picture]
    ivec2 in_target = pixel + PICTURE.corner;
    if (any(lessThan(in_target, PICTURE.visible_min)) || any(greaterThanEqual(in_target, PICTURE.visible_max))) return;

    vec4 radiance = color_at(picture, PICTURE.smooth_image, pixel);
    if (PICTURE.bloom != NONE) {
        vec2 uv = (vec2(pixel) + 0.5) / vec2(PICTURE.size);
        vec3 spread = textureLod(sampler2D(textures[PICTURE.bloom], samplers[constants.clamped_sampler]), uv, 0.0).rgb;
        radiance.rgb = mix(radiance.rgb, spread, PICTURE.bloom_strength);
    }
    vec4 color = PICTURE.background;
    if (radiance.a >= 1.0) {
        color = vec4(encode_srgb(through_curve(PICTURE.tone_map, radiance.rgb)), 1.0);
    } else if (radiance != vec4(0.0)) {
        vec4 behind = PICTURE.has_background != 0 ? color : imageLoad(target_images[constants.target], in_target);
        vec4 tint = PICTURE.tint_image == NONE ? vec4(0.0) : imageLoad(half_images[PICTURE.tint_image], pixel);
        vec3 to_background = (1.0 - radiance.a) * (tint.a > 1e-4 ? tint.rgb / tint.a : vec3(1.0));
        color = over_background(PICTURE.tone_map, radiance, min(to_background, 1.0), behind);
    } else if (PICTURE.has_background == 0) {
        return;
    }
    if (PICTURE.dither != NONE && radiance.a > 0.0) color.rgb = dithered(color, pixel, PICTURE.dither);
    imageStore(target_images[constants.target], in_target, color);
}

void main() {
    uint picture;
    ivec2 pixel;
    if (!find_pixel(picture, pixel)) return;
    [[dont_unroll]] for (int row = 0; row < (IS_SOFTWARE ? TILE : 1); row++) develop(picture, pixel + ivec2(0, row));
}
