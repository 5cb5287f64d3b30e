#version 460
#pragma needs_user_code pass
// Runs a user's pass for each pixel of one view. The user's code writes only its own pixel, and to other images than it reads,
// so its result does not depend on the order of the threads.

#include "include/common.glsl"

#pragma host begin
const uint PASS_INPUTS = 12;
const uint PASS_OUTPUTS = 4;

struct PassOutput {
    uint image;
    uint initial; // the texture that it starts as, or NONE for zero
    uint is_color; // which has half floats
};

struct ViewPassRow {
    ShaderArguments arguments;
    uint inputs[PASS_INPUTS]; // textures, or NONE for zero
    PassOutput outputs[PASS_OUTPUTS];
    mat3 origins; // from a pixel's x, y and 1 to its ray, as in a View
    mat3 directions;
    float time;
    float delta;
    uint seed;
    uint has_history;
};

struct ViewPassConstants {
    Table row;
    Table exposure;
};
#pragma host end
PUSH_CONSTANTS(ViewPassConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/exposure.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, ViewPassRow, row_table);
IMAGE_TABLE(writeonly, rgba16f, half_images);
IMAGE_TABLE(writeonly, rgba32f, float_images);

#define OWN ROW(row_table, constants.row, 0)
#define ARGUMENTS OWN.arguments
#define IMAGE_IN(slot) slot
#include "user/arguments.glsl"

PixelRegion region;
vec4 results[PASS_OUTPUTS];

vec4 fetch(uint image, ivec2 pixel) {
    ivec2 inside = clamp(pixel, ivec2(0, region.rows.x), ivec2(region.width, region.rows.y) - 1);
    return image == NONE ? vec4(0.0) : texelFetch(TEXTURE(image), inside, 0);
}

vec4 user_read(uint image, ivec2 pixel) {
    return fetch(OWN.inputs[min(image, PASS_INPUTS - 1)], pixel);
}

// Not every device can filter 32-bit floats.
vec4 user_sample(uint image, vec2 pixel) {
    ivec2 first = ivec2(floor(clamp(pixel, -1.0, 65536.0)));
    vec2 along = fract(pixel);
    vec4 upper = mix(user_read(image, first), user_read(image, first + ivec2(1, 0)), along.x);
    vec4 lower = mix(user_read(image, first + ivec2(0, 1)), user_read(image, first + 1), along.x);
    return mix(upper, lower, along.y);
}

void user_write(uint image, vec4 value) {
    results[min(image, PASS_OUTPUTS - 1)] = value;
}

vec3 user_point_at(vec2 pixel, float depth) {
    return OWN.origins * vec3(pixel, 1.0) + OWN.directions * vec3(pixel, 1.0) * depth;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    region = region_of(view);
    [[unroll]] for (uint i = 0; i < USER_OUTPUTS; i++) results[i] = fetch(OWN.outputs[i].initial, pixel);

    ivec2 size = textureSize(TEXTURE(OWN.inputs[PASS_INPUTS - 1]), 0);
    run_user_code(UserView(size, OWN.time, OWN.delta, exposure_of(view), OWN.seed, OWN.has_history != 0), pixel);

    [[unroll]] for (uint i = 0; i < USER_OUTPUTS; i++) {
        uint image = OWN.outputs[i].image;
        if (OWN.outputs[i].is_color == 0) {
            imageStore(IMAGE(float_images, image), pixel, results[i]);
        } else {
            vec4 color = rounded_to_half(results[i]);
            imageStore(IMAGE(half_images, image), pixel, vec4(color.rgb, min(color.a, 1.0)));
        }
    }
}
