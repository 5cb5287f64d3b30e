#version 460
#pragma preload
// Fast approximate anti-aliasing (FXAA; Lottes 2009). It follows an edge both ways to its next stair steps, and blends
// across the edge by the area that the line through those steps cuts off the pixel.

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

const float MIN_CONTRAST = 0.03;
const float RELATIVE_CONTRAST = 0.125;
const float SUBPIXEL_BLEND = 0.5;
const int SEARCH_STEPS = 10;

uint view;

// Perceptual brightness. The background is not known yet, so it is given a value that contrasts with any other.
float luma_at(ivec2 pixel) {
    vec4 color = compressed(color_at(view, pixel));
    return sqrt(luminance(color.rgb)) - 0.5 * (1.0 - color.a);
}

// Searches along an edge for its next step. Returns the distance in pixels, and how the mean luma of the edge's two
// sides has changed there.
vec2 edge_end(ivec2 pixel, ivec2 along, ivec2 across, float edge_luma, float contrast) {
    int offset = 0;
    float change = 0.0;
    for (int i = 0; i < SEARCH_STEPS && abs(change) < 0.25 * contrast; i++) {
        offset += max(i - 3, 1);
        change = 0.5 * (luma_at(pixel + along * offset) + luma_at(pixel + along * offset + across)) - edge_luma;
    }
    return vec2(float(offset) - 0.5, change);
}

void main() {
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    const ivec2 X = ivec2(1, 0);
    const ivec2 Y = ivec2(0, 1);
    vec4 color = color_at(view, pixel);
    float luma = luma_at(pixel);
    vec4 sides = vec4(luma_at(pixel - X), luma_at(pixel + X), luma_at(pixel - Y), luma_at(pixel + Y));
    float max_luma = max(max_of(sides.xyz), max(sides.w, luma));
    float min_luma = min(-max_of(-sides.xyz), min(sides.w, luma));
    float range = max_luma - min_luma;

    if (range > max(MIN_CONTRAST, max_luma * RELATIVE_CONTRAST)) {
        vec4 corners =
            vec4(luma_at(pixel - X - Y), luma_at(pixel + X - Y), luma_at(pixel - X + Y), luma_at(pixel + X + Y));
        // Second differences tell whether the edge is horizontal or vertical.
        vec3 curvature_y = vec3(corners.xy + corners.zw - 2.0 * sides.xy, 2.0 * (sides.z + sides.w - 2.0 * luma));
        vec3 curvature_x = vec3(corners.xz + corners.yw - 2.0 * sides.zw, 2.0 * (sides.x + sides.y - 2.0 * luma));
        bool is_horizontal = dot(abs(curvature_y), vec3(1.0)) >= dot(abs(curvature_x), vec3(1.0));
        // The edge lies on the side with the greater contrast.
        vec2 beside = is_horizontal ? sides.zw : sides.xy;
        bool is_before = abs(beside.x - luma) >= abs(beside.y - luma);
        ivec2 along = is_horizontal ? X : Y;
        ivec2 across = (is_horizontal ? Y : X) * (is_before ? -1 : 1);
        float other = is_before ? beside.x : beside.y;
        float edge_luma = 0.5 * (luma + other);
        float contrast = abs(other - luma);

        vec2 back = edge_end(pixel, -along, across, edge_luma, contrast);
        vec2 forward = edge_end(pixel, along, across, edge_luma, contrast);
        vec2 nearer = back.x < forward.x ? back : forward;
        float edge_blend = (nearer.y < 0.0) != (luma < edge_luma) ? 0.5 - nearer.x / (back.x + forward.x) : 0.0;
        // Subpixel anti-aliasing: also blend a pixel that differs from the mean of its neighbours.
        float subpixel = smoothstep(0.0, 1.0, abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - luma) / range);
        vec4 neighbour = color_at(view, pixel + across);
        color = expanded(mix(compressed(color), compressed(neighbour),
            max(edge_blend, subpixel * subpixel * SUBPIXEL_BLEND)));
    }
    imageStore(IMAGE(half_images, view_image(constants.resolved, view)), pixel, color);
}
