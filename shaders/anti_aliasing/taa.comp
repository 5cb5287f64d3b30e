#version 460
#pragma preload
// Temporal anti-aliasing: blends this frame's sample into the history that its motion leads to. History that is
// unlike anything around the pixel now shows something else, and is pulled to what is there.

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

const mat4 TO_LUMA_CHROMA = mat4(0.25, 0.5, -0.25, 0.0, 0.5, 0.0, 0.5, 0.0, 0.25, -0.5, -0.25, 0.0, 0.0, 0.0, 0.0, 1.0);
const mat4 TO_RGB = mat4(1.0, 1.0, 1.0, 0.0, 1.0, 0.0, -1.0, 0.0, -1.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0);

// Catmull-Rom, which does not blur as it is applied again and again, in five bilinear taps without its corners.
vec4 history_at(uint view, vec2 at) {
    vec2 first = floor(at), t = at - first, size = vec2(size_of(view));
    vec2 before = -0.5 * t * (1.0 - t) * (1.0 - t), after = -0.5 * t * t * (1.0 - t), inner = 1.0 - before - after;
    vec2 middle = first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    vec3 taps[5] = {
        vec3(middle, inner.x * inner.y),
        vec3(first.x - 1.0, middle.y, before.x * inner.y),
        vec3(first.x + 2.0, middle.y, after.x * inner.y),
        vec3(middle.x, first.y - 1.0, inner.x * before.y),
        vec3(middle.x, first.y + 2.0, inner.x * after.y),
    };
    vec4 sum = vec4(0.0), gain = vec4(vec3(exposure_change_of(view)), 1.0);
    float total = 0.0;
    [[unroll]] for (int i = 0; i < 5; i++) {
        vec2 uv = (taps[i].xy + 0.5) / size;
        sum += compressed(textureLod(sampler2D(textures[view_texture(constants.history, view)], samplers[CLAMP_SAMPLER]), uv, 0.0) * gain) * taps[i].z;
        total += taps[i].z;
    }
    return sum / total;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;

    // An edge moves with what is in front, so the motion is that of the nearest pixel around.
    vec3 motion = vec3(0.0, 0.0, -1.0);
    vec4 now, sum = vec4(0.0), squares = vec4(0.0), least = vec4(9.0), most = vec4(-9.0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 other = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), size_of(view) - 1);
        vec4 color = TO_LUMA_CHROMA * compressed(color_at(view, other));
        if (i == 4) now = color;
        sum += color;
        squares += color * color;
        least = min(least, color);
        most = max(most, color);
        vec3 other_motion = imageLoad(half_images[view_image(constants.motion, view)], other).xyz;
        if (other_motion.z > motion.z) motion = other_motion;
    }

    vec2 was = vec2(pixel) + motion.xy;
    vec4 mean = sum / 9.0, blended = mix(now, mean, 0.5);
    if (all(greaterThan(was, vec2(-1.0))) && all(lessThan(was, vec2(size_of(view))))) {
        // What stands still is trusted further, or thin things would flicker.
        float haste = min(length(motion.xy), 1.0);
        vec4 spread = sqrt(max(squares / 9.0 - mean * mean, 0.0)) * mix(3.0, 1.25, haste);
        vec4 history = TO_LUMA_CHROMA * history_at(view, was);
        history = min(max(history, max(least, mean - spread)), min(most, mean + spread));
        if (!any(isnan(history))) blended = mix(now, history, min(ROW(float_table, constants.history_weights, view), mix(1.0, 0.875, haste)));
    }
    imageStore(half_images[view_image(constants.resolved, view)], pixel, expanded(TO_RGB * blended));
}
