#version 460
// Puts thick and rough glass in front of the picture that it refracts, and notes the tint that translucent surfaces give a
// flat background; see shade_lists.comp.

#include "include/common.glsl"
#include "translucency/interface.glsl"

#pragma host begin
struct FinishListsConstants {
    ViewBuffer pixels;
    FragmentPool pool;
    ViewBuffer refractions;
    ViewImage color;
    ViewImage backdrop; // a copy of `color` with mipmaps
    ViewImage transmittance; // the fraction of the background that gets through, and in alpha its mean over RGB
    Table earlier_samples; // how many samples `transmittance` is the mean of so far
};
#pragma host end
PUSH_CONSTANTS(FinishListsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "translucency/fragment_lists.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, Refraction, refraction_table);
IMAGE_TABLE(readwrite, rgba16f, half_images);

// The backdrop around a point, blurred as a rough surface would blur it. Alpha is coverage.
vec4 backdrop_at(uint view, vec2 pixel, float blur) {
    PixelRegion region = region_of(view);
    vec2 size = vec2(region.width, region.rows.y - region.rows.x);
    float level = log2(max(size.x, size.y)) * blur;
    // Four taps, each half a texel from the point, hide the blocks of a coarse mip level.
    vec2 tap_offset = vec2(0.5 * (exp2(level) - 1.0));
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 at = pixel - vec2(0, region.rows.x) + tap_offset * (vec2(tap & 1, tap >> 1) * 2.0 - 1.0);
        sum += textureLod(SAMPLED(view_texture(constants.backdrop, view), CLAMP_SAMPLER), at / size, level);
    }
    return sum / 4.0;
}

// Returns the backdrop's light as seen through the glass, and in `clear` the fraction of the background that shows. With
// dispersion, each channel is refracted separately.
vec3 refracted_light(uint view, Refraction refraction, out vec3 clear) {
    vec3 light = vec3(0.0);
    clear = vec3(0.0);
    int channels = refraction.dispersion != uvec2(0) ? 3 : 1;
    [[dont_unroll]] for (int channel = 0; channel < channels; channel++) {
        uint shift = channel == 0 ? refraction.dispersion.x : channel == 2 ? refraction.dispersion.y : 0;
        vec2 pixel = refraction.pixel + unpackHalf2x16(shift);
        vec4 behind = backdrop_at(view, pixel, refraction.blur);
        vec3 mask = channels == 3 ? vec3(equal(ivec3(0, 1, 2), ivec3(channel))) : vec3(1.0);
        light += mask * behind.rgb;
        clear += mask * (1.0 - behind.a);
    }
    return light;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    Table place = locate_pixel(constants.pixels, view, pixel);
    PixelList list = LIST(place);
    uint color = view_image(constants.color, view);
    vec4 radiance = imageLoad(IMAGE(half_images, color), pixel);
    vec3 tint = unpack_tint(list.extra);
    vec3 to_background = tint * (1.0 - radiance.a);
    if (list.state == LIST_REFRACTS) {
        Table at = locate_pixel(constants.refractions, view, pixel);
        Refraction refraction = ARRAY(refraction_table, at.storage)[at.first];
        vec3 clear;
        vec3 light = unpack_color(refraction.refracted) * refracted_light(view, refraction, clear);
        light += unpack_color(refraction.light) + unpack_color(refraction.passed) * radiance.rgb;
        to_background = unpack_color(refraction.passed) * to_background + unpack_color(refraction.refracted) * clear * tint;
        to_background = min(to_background, 1.0);
        imageStore(IMAGE(half_images, color), pixel, vec4(clamp_to_half(light), max(1.0 - mean_of(to_background), 0.0)));
    }

    uint transmittance = view_image(constants.transmittance, view);
    if (transmittance == NONE) return;
    vec4 mean = vec4(to_background, mean_of(to_background));
    uint earlier = ROW(uint_table, constants.earlier_samples, view);
    if (earlier > 0) mean = mix(imageLoad(IMAGE(half_images, transmittance), pixel), mean, 1.0 / float(earlier + 1));
    imageStore(IMAGE(half_images, transmittance), pixel, rounded_to_half(mean));
}
