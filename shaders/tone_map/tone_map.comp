#version 460
#pragma preload
// Tone mapping: applies each view's tone curve, composites it over its background, encodes it as sRGB, dithers it, and
// writes it to the target. The scene's colour is encoded nowhere else.

#include "include/common.glsl"
#include "include/target.glsl"

#pragma host begin
struct Display {
    vec4 background;
    uint has_background; // without one, what the target holds shows through
    uint alpha_is_coverage; // otherwise alpha is fitted for compositing
    uint dither_seed; // NONE without dither
    // For a view in a batch of worlds, its background, and the packed pixels that take the place of the target. Those have
    // straight alpha. Both have a `first` of NONE otherwise.
    Table own_background;
    Table pixels;
};

struct ToneMapConstants {
    Table color;
    ViewImage transmittance; // the colour that translucent surfaces give the background
    Table displays;
    Target target;
};
#pragma host end
PUSH_CONSTANTS(ToneMapConstants);

#include "include/handles.glsl"

IMAGE_TABLE(readonly, rgba16f, half_images);

#include "include/pixels.glsl"
#include "include/post_color.glsl"
#include "include/noise.glsl"
#include "include/srgb.glsl"
#include "include/tone_curves.glsl"
#include "tone_map/matte.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER_TABLE(readonly, Display, display_table);
BUFFER_TABLE(writeonly, uint, pixel_table);

// Blends in linear light. `behind` and the result are in the form that targets store: encoded, then multiplied by
// alpha.
vec4 over_background(ToneCurve curve, vec4 radiance, vec3 to_background, vec4 behind, bool alpha_is_coverage) {
    // A blended surface is tone mapped at its own brightness, before it is multiplied by its coverage. A highlight on
    // clear glass has no coverage of its own, so its brightness is used as that.
    float coverage = clamp(max(radiance.a, max_of(apply_tone_curve(curve, radiance.rgb))), 1e-6, 1.0);
    vec3 own = apply_tone_curve(curve, radiance.rgb / coverage) * coverage;
    vec3 passed = to_background * ((1.0 - coverage) / max(1.0 - radiance.a, 1e-6));
    vec3 over_black = encode_srgb(min(own + passed * decode_srgb(behind.rgb), 1.0));
    if (behind.a >= 1.0) return vec4(over_black, 1.0);
    if (alpha_is_coverage) {
        float alpha = mix(behind.a, 1.0, radiance.a);
        return vec4(min(over_black, alpha), alpha);
    }
    vec3 over_white = encode_srgb(min(own + passed * decode_srgb(behind.rgb + (1.0 - behind.a)), 1.0));
    return fit_matte(over_black, over_white);
}

// Adds noise with a triangular distribution, of one 8-bit step either way. It fades out at black and white, which it
// would otherwise speckle.
vec3 dithered(vec4 color, ivec2 pixel, uint seed) {
    uint bits = hash(hash(uint(pixel.x) + seed) + uint(pixel.y));
    float noise = to_unit_float(bits) - to_unit_float(bits << 16);
    return color.rgb + noise * clamp(min(color.rgb, color.a - color.rgb), 0.0, 1.0 / 255.0);
}

void write_pixel( ToneCurve curve, Display display, vec4 radiance, PixelWalk walk, ivec2 in_target) {
    ivec2 pixel = walk.pixel;
    vec4 color = display.background;
    if (radiance.a >= 1.0) {
        color = vec4(encode_srgb(apply_tone_curve(curve, radiance.rgb)), 1.0);
    } else if (radiance != vec4(0.0)) {
        vec4 behind =
            display.has_background != 0 ? color : imageLoad(IMAGE(target_images, constants.target.image), in_target);
        uint transmittance = view_image(constants.transmittance, walk.view);
        vec4 tint = transmittance == NONE ? vec4(0.0) : imageLoad(IMAGE(half_images, transmittance), pixel);
        vec3 to_background = (1.0 - radiance.a) * (tint.a > 1e-4 ? tint.rgb / tint.a : vec3(1.0));
        color = over_background(curve, radiance, min(to_background, 1.0), behind, display.alpha_is_coverage != 0);
    } else if (display.has_background == 0) {
        return;
    }
    if (display.dither_seed != NONE && radiance.a > 0.0) {
        color.rgb = mix(dithered(color, pixel, display.dither_seed), color.rgb, curve.bypass);
    }
    if (display.pixels.first == NONE) {
        imageStore(IMAGE(target_images, constants.target.image), in_target, color);
    } else {
        vec4 straight = color.a > 0.0 ? vec4(color.rgb / color.a, color.a) : vec4(0.0);
        ROW(pixel_table, display.pixels, pixel.y * walk.end.x + pixel.x) = packUnorm4x8(straight);
    }
}

void main() {
    PixelWalk walk = begin_walk();
    if (walk.pixel.y >= walk.end.y) return;
    uint view = walk.view;
    PostColor source = post_color_of(view);
    Display display = ROW(display_table, constants.displays, view);
    if (display.own_background.first != NONE) display.background = ROW(vec4_table, display.own_background, 0);
    Viewport viewport = viewport_of(constants.target, view);
    PREFETCH(view, walk.pixel, floatBitsToUint(imageLoad(IMAGE(half_images, source.image), at).a))
    [[dont_unroll]] for (uint i = 0; i < WALK_STEPS; i++, advance(walk)) {
        ivec2 in_target = walk.pixel + viewport.corner;
        if (has_pixel(walk) && is_visible(viewport, in_target)) {
            ToneCurve curve;
            vec4 radiance = load_post_color(source, walk.pixel, walk.end, curve);
            write_pixel(curve, display, radiance, walk, in_target);
        }
    }
}
