#version 460
#pragma preload
// Temporal anti-aliasing (TAA; Karis 2014, "High-Quality Temporal Supersampling"): blends this frame's jittered sample
// into the history that its motion vector leads to.
//
// History that is unlike everything now around the pixel must show something else. So it is clamped, in YCoCg, to the
// range of the 3x3 neighbourhood and to a few standard deviations around its mean.

#include "include/common.glsl"

#pragma host begin
struct TaaConstants {
    ViewImage color;
    ViewImage motion;
    ViewImage history; // the last frame's `resolved`
    ViewImage resolved;
    Table history_weights;
    Table exposure;
};
#pragma host end
PUSH_CONSTANTS(TaaConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/exposure.glsl"
#include "anti_aliasing/colors.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const mat4 TO_YCOCG = mat4(0.25, 0.5, -0.25, 0.0, 0.5, 0.0, 0.5, 0.0, 0.25, -0.5, -0.25, 0.0, 0.0, 0.0, 0.0, 1.0);
const mat4 TO_RGB = mat4(1.0, 1.0, 1.0, 0.0, 1.0, 0.0, -1.0, 0.0, -1.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0);

// A Catmull-Rom filter, which keeps the history sharp as it is resampled frame after frame. It takes five bilinear
// taps, and leaves out the corners.
vec4 history_at(uint view, vec2 at) {
    vec2 first = floor(at);
    vec2 t = at - first;
    vec2 size = vec2(size_of(view));
    vec2 before = -0.5 * t * (1.0 - t) * (1.0 - t);
    vec2 after = -0.5 * t * t * (1.0 - t);
    vec2 inner = 1.0 - before - after;
    vec2 middle = first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    vec3 taps[5] = {
        vec3(middle, inner.x * inner.y),
        vec3(first.x - 1.0, middle.y, before.x * inner.y),
        vec3(first.x + 2.0, middle.y, after.x * inner.y),
        vec3(middle.x, first.y - 1.0, inner.x * before.y),
        vec3(middle.x, first.y + 2.0, inner.x * after.y),
    };
    vec4 sum = vec4(0.0);
    vec4 gain = vec4(vec3(exposure_change_of(view)), 1.0);
    float total = 0.0;
    [[unroll]] for (int i = 0; i < 5; i++) {
        vec2 uv = (taps[i].xy + 0.5) / size;
        vec4 tap = textureLod(SAMPLED(view_texture(constants.history, view), CLAMP_SAMPLER), uv, 0.0);
        sum += compressed(tap * gain) * taps[i].z;
        total += taps[i].z;
    }
    return sum / total;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;

    // An edge moves with the surface in front, so take the motion of the nearest pixel in the neighbourhood.
    vec3 motion = vec3(0.0, 0.0, -1.0);
    vec4 current;
    vec4 sum = vec4(0.0);
    vec4 squares = vec4(0.0);
    vec4 min_color = vec4(9.0);
    vec4 max_color = vec4(-9.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 other = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size_of(view) - 1);
        vec4 color = TO_YCOCG * compressed(color_at(view, other));
        if (i == 4) current = color;
        sum += color;
        squares += color * color;
        min_color = min(min_color, color);
        max_color = max(max_color, color);
        vec3 other_motion = imageLoad(IMAGE(half_images, view_image(constants.motion, view)), other).xyz;
        if (other_motion.z > motion.z) motion = other_motion;
    }

    vec2 previous_pixel = vec2(pixel) + motion.xy;
    vec4 mean = sum / 9.0;
    vec4 blended = mix(current, mean, 0.5);
    if (all(greaterThan(previous_pixel, vec2(-1.0))) && all(lessThan(previous_pixel, vec2(size_of(view))))) {
        // The history of a still pixel is clamped less tightly, or thin features would flicker.
        float speed = min(length(motion.xy), 1.0);
        vec4 deviation = sqrt(max(squares / 9.0 - mean * mean, 0.0)) * mix(3.0, 1.25, speed);
        vec4 history = TO_YCOCG * history_at(view, previous_pixel);
        history = min(max(history, max(min_color, mean - deviation)), min(max_color, mean + deviation));
        if (is_below(history.xyz, 1e30)) {
            float history_weight = min(ROW(float_table, constants.history_weights, view), mix(1.0, 0.875, speed));
            blended = mix(current, history, history_weight);
        }
    }
    imageStore(IMAGE(half_images, view_image(constants.resolved, view)), pixel, expanded(TO_RGB * blended));
}
