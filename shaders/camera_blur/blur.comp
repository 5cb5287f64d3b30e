#version 460
// Gathers what its neighbours spread onto each pixel (Jimenez 2014, "Next Generation Post Processing in Call of Duty: Advanced
// Warfare").
//
// What is in front covers the pixel by as much as lands on it. The pixel's own surface then covers it likewise. Where that
// thins out, at its edges, the picture does not hold what is behind, so the farther pixels nearby stand in for that.

#include "include/common.glsl"
#include "include/noise.glsl"
#include "camera_blur/interface.glsl"

struct Layer {
    vec4 color; // weighted
    float weight;
};

// The share of a pixel's colour that lands on one at this offset, for each unit of area, or of length along a streak.
float density(vec2 kernel, vec2 offset) {
    float reach = max(length(kernel), 0.5);
    float covered = clamp(reach + 0.5 - length(offset), 0.0, 1.0);
    if (blur.shutter == 0.0) return covered / (PI * (reach * reach + 1.0 / 12.0));
    bool is_along = abs(dot(kernel, offset)) >= 0.7 * length(kernel) * length(offset);
    return is_along ? covered / (2.0 * reach) : 0.0;
}

// Adds the pixels under a kernel to the layer in front, or else to the pixel's own layer and the one behind it.
void gather(uint source, ivec2 pixel, Spread own, vec2 kernel, bool is_front, inout Layer near, inout Layer behind) {
    ivec2 last = textureSize(TEXTURE(source), 0) - 1;
    float reach = length(kernel);
    bool is_disc = blur.shutter == 0.0;
    int count = min(int(ceil(reach)), is_disc ? blur.steps : 3 * blur.steps);
    // Taps skip pixels only in a wide kernel. Noise then moves them, so that it hides the copies that they would make.
    float spacing = max(reach / float(max(count, 1)), 1.0);
    uint bits = hash(hash(uint(pixel.x) + blur.seed) + uint(pixel.y));
    vec2 jitter = (vec2(to_unit_float(bits), to_unit_float(bits << 16)) - 0.5) * (spacing - 1.0);
    vec2 along = is_disc || reach == 0.0 ? vec2(1.0, 0.0) : kernel / reach;
    int rows = is_disc ? count : 0;
    for (ivec2 tap = ivec2(-count, -rows); tap.y <= rows; tap = tap.x == count ? ivec2(-count, tap.y + 1) : tap + ivec2(1, 0)) {
        vec2 offset = is_disc ? round(vec2(tap) * spacing + jitter) : along * (float(tap.x) * spacing + jitter.x);
        ivec2 at = clamp(pixel + ivec2(round(offset)), ivec2(0), last);
        Spread other = spread_at(at);
        float in_front = clamp(own.order - other.order - 0.5, 0.0, 1.0);
        float farther = clamp(other.order - own.order - 0.5, 0.0, 1.0);
        // At one depth, the faster surface is taken to pass over the slower.
        float passes_over = is_disc ? 0.0 : clamp(length(other.kernel) - 2.0 * length(own.kernel) - 1.0, 0.0, 1.0);
        in_front = max(in_front, passes_over * (1.0 - farther));
        float area = is_disc ? spacing * spacing : spacing;
        float weight = density(other.kernel, offset) * area * (is_front ? in_front : 1.0 - in_front - farther);
        float fill = is_front ? 0.0 : density(own.kernel, offset) * farther;
        if (weight + fill <= 0.0) continue;
        vec4 color = texelFetch(TEXTURE(source), at, 0);
        near = Layer(near.color + color * weight, near.weight + weight);
        behind = Layer(behind.color + color * fill, behind.weight + fill);
    }
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    load_settings(view);
    uint source = view_texture(constants.source, view);
    vec4 color = texelFetch(TEXTURE(source), pixel, 0);
    vec2 widest = texelFetch(TEXTURE(view_texture(constants.tiles, view)), pixel / blur.tile_size, 0).xy;
    if (length(widest) > 0.5) {
        Spread own = spread_at(pixel);
        Layer front = Layer(vec4(0.0), 0.0);
        Layer same = front;
        Layer behind = front;
        gather(source, pixel, own, widest, true, front, behind);
        if (length(own.kernel) > 0.5) gather(source, pixel, own, own.kernel, false, same, behind);

        float uncovered = max(1.0 - front.weight, 0.0);
        if (same.weight > 1e-6) color = same.color / same.weight;
        if (behind.weight > 1e-6 && uncovered > same.weight) {
            // A few taps at the very edge of a kernel must not fill what is missing only by rounding.
            float filled = min(1.0 - same.weight / uncovered, 4.0 * behind.weight * float(blur.tile_size));
            color = mix(color, behind.color / behind.weight, filled);
        }
        color = color * uncovered + front.color / max(front.weight, 1.0);
        // Whatever was opaque has to stay exactly so.
        color.a = color.a > 0.9995 ? 1.0 : color.a;
    }
    imageStore(IMAGE(half_images, view_image(constants.destination, view)), pixel, rounded_to_half(color));
}
