#version 460
#pragma preload
// Fast approximate anti-aliasing, after Lottes: follows an edge both ways to its next steps, and blends across it by
// the area that the line through those steps cuts off the pixel.

#include "include/common.glsl"

#pragma host begin
struct FxaaConstants {
    ViewImage color;
    ViewImage resolved;
};
#pragma host end
PUSH_CONSTANTS(FxaaConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "anti_aliasing/colors.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const float LEAST_CONTRAST = 0.03, RELATIVE_CONTRAST = 0.125, LONE_PIXEL_BLEND = 0.5;
const int SEARCH_STEPS = 10;

uint view;

// About as bright as it will look. The background is unknown, and is given a level that contrasts with any other.
float level_at(ivec2 pixel) {
    vec4 color = compressed(color_at(view, pixel));
    return sqrt(luminance(color.rgb)) - 0.5 * (1.0 - color.a);
}

// How many pixels on the edge takes a step, and how the level between its two sides has changed there.
vec2 edge_end(ivec2 pixel, ivec2 along, ivec2 across, float level, float contrast) {
    int gone = 0;
    float change = 0.0;
    for (int i = 0; i < SEARCH_STEPS && abs(change) < 0.25 * contrast; i++) {
        gone += max(i - 3, 1);
        change = 0.5 * (level_at(pixel + along * gone) + level_at(pixel + along * gone + across)) - level;
    }
    return vec2(float(gone) - 0.5, change);
}

void main() {
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    const ivec2 X = ivec2(1, 0), Y = ivec2(0, 1);
    vec4 color = color_at(view, pixel);
    float here = level_at(pixel);
    vec4 sides = vec4(level_at(pixel - X), level_at(pixel + X), level_at(pixel - Y), level_at(pixel + Y));
    float most = max(max_of(sides.xyz), max(sides.w, here)), range = most - min(-max_of(-sides.xyz), min(sides.w, here));

    if (range > max(LEAST_CONTRAST, most * RELATIVE_CONTRAST)) {
        vec4 corners = vec4(level_at(pixel - X - Y), level_at(pixel + X - Y), level_at(pixel - X + Y), level_at(pixel + X + Y));
        vec3 bend_down = vec3(corners.xy + corners.zw - 2.0 * sides.xy, 2.0 * (sides.z + sides.w - 2.0 * here));
        vec3 bend_across = vec3(corners.xz + corners.yw - 2.0 * sides.zw, 2.0 * (sides.x + sides.y - 2.0 * here));
        bool is_level = dot(abs(bend_down), vec3(1.0)) >= dot(abs(bend_across), vec3(1.0));
        vec2 beside = is_level ? sides.zw : sides.xy;
        bool is_before = abs(beside.x - here) >= abs(beside.y - here);
        ivec2 along = is_level ? X : Y, across = (is_level ? Y : X) * (is_before ? -1 : 1);
        float other = is_before ? beside.x : beside.y, level = 0.5 * (here + other), contrast = abs(other - here);

        vec2 back = edge_end(pixel, -along, across, level, contrast), on = edge_end(pixel, along, across, level, contrast);
        vec2 nearer = back.x < on.x ? back : on;
        float cut = (nearer.y < 0.0) != (here < level) ? 0.5 - nearer.x / (back.x + on.x) : 0.0;
        float lone = smoothstep(0.0, 1.0, abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - here) / range);
        vec4 neighbour = color_at(view, pixel + across);
        color = expanded(mix(compressed(color), compressed(neighbour), max(cut, lone * lone * LONE_PIXEL_BLEND)));
    }
    imageStore(half_images[view_image(constants.resolved, view)], pixel, color);
}
