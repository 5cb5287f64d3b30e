#version 460
#pragma preload
// Ground-truth ambient occlusion (GTAO; Jimenez et al. 2016, "Practical Real-Time Strategies for Accurate Indirect
// Occlusion"). It finds the two horizons in each of a few slices through a pixel's view ray, and integrates the
// cosine-weighted light that they hide. The result is noisy, and filter.glsl smooths it.

#define WALKS_IN_STRIPS
#include "include/common.glsl"
#include "gtao/interface.glsl"

#pragma host begin
struct GtaoConstants {
    ViewBuffer visibility;
    ViewBuffer occlusion;
    Table settings;
};
#pragma host end
PUSH_CONSTANTS(GtaoConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/noise.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER_TABLE(readwrite, uint, occlusion_table);

const int STEPS = 5;
const float NOTHING = 1e30;

// These are read once, since a software driver would read them again for each of a pixel's taps.
View camera;
GtaoSettings settings;
bool is_parallel;
Table keys;
ivec2 min_pixel;
ivec2 max_pixel;

uint texel_at(ivec2 pixel) {
    return uint((pixel.y - min_pixel.y) * (max_pixel.x + 1) + pixel.x);
}

// In metres along the view's axis, or NOTHING for the background and outside the view.
float depth_at(ivec2 pixel) {
    // It has no branch, so that the reads of several calls overlap.
    ivec2 inside = clamp(pixel, min_pixel, max_pixel);
    uint bits = ROW(uint_table, keys, texel_at(inside) * 2 + 1);
    return bits == 0 || inside != pixel ? NOTHING : metres_of(uintBitsToFloat(bits), camera.depth_to_metres, is_parallel);
}

// The vector from the point at `depth` in one pixel to that at `other_depth` in the pixel `steps` away. Subtracting the
// two positions would lose precision.
vec3 between(vec3 direction, float depth, ivec2 steps, float other_depth) {
    vec3 dx = camera.origin_dx + camera.direction_dx * other_depth;
    vec3 dy = camera.origin_dy + camera.direction_dy * other_depth;
    return direction * (other_depth - depth) + dx * float(steps.x) + dy * float(steps.y);
}

// The surface's tangent over one pixel, for reconstructing the normal from depths. Of the two sides, it takes the one
// whose depths extrapolate best to this pixel, so that it does not cross an edge.
vec3 tangent(ivec2 pixel, vec3 direction, float depth, ivec2 axis) {
    vec2 near = vec2(depth_at(pixel - axis), depth_at(pixel + axis));
    vec2 extrapolation_error =
        abs(2.0 * near - vec2(depth_at(pixel - 2 * axis), depth_at(pixel + 2 * axis)) - depth);
    bool goes_back = extrapolation_error.x < extrapolation_error.y;
    float other = goes_back ? near.x : near.y;
    return between(direction, depth, goes_back ? -axis : axis, other == NOTHING ? depth : other)
        * (goes_back ? -1.0 : 1.0);
}

// The cosine-weighted integral over a slice, from a horizon down to the tangent plane. `horizon` is the cosine of its angle from
// the view ray, and `tilt` is the sine and the cosine of the normal's.
float integrate_arc(float horizon, vec2 tilt) {
    float sine = sqrt(1.0 - horizon * horizon);
    float arc = atan(tilt.y * horizon + tilt.x * sine, tilt.y * sine - tilt.x * horizon);
    float at_horizon = (2.0 * horizon * horizon - 1.0) * tilt.y + 2.0 * sine * horizon * tilt.x;
    return (tilt.y + at_horizon + 2.0 * arc * tilt.x) / 4.0;
}

// Each pixel of a 4x4 block rotates its slices and offsets its steps differently. Fewer than eight rotations leave streaks, even
// in the mean of sixteen subframes.
vec2 pattern_at(ivec2 pixel) {
    uvec2 in_block = uvec2(pixel & 3);
    if (CHECKERS_OCCLUSION && settings.is_checkered != 0) {
        // A rank-1 lattice of eight points, which each subframe shifts. A search found these factors to give a low discrepancy
        // both to the samples of one pixel and to those of a block.
        const uvec2 SHIFT_FACTORS = uvec2(44, 37);
        uint cell = (in_block.x & 2) * 2 + in_block.y;
        uvec2 point = (uvec2(3, 1) * cell << 29) + SHIFT_FACTORS * camera.noise;
        return vec2(to_unit_float(point.x), to_unit_float(point.y));
    }
    uint cell = in_block.x * 4 + in_block.y;
    return vec2(to_unit_float((cell * 5u << 28) + camera.noise), to_unit_float(bitfieldReverse(cell) + hash(camera.noise)));
}

float occlusion(uint view, ivec2 pixel, float depth) {
    vec3 direction = ray_direction(view, vec2(pixel));
    vec3 to_eye = -normalize(direction);
    vec3 dx = between(direction, depth, ivec2(1, 0), depth);
    vec3 dy = between(direction, depth, ivec2(0, 1), depth);
    float pixel_size = length(dy);
    if (pixel_size < 1e-18 || !is_below(dy, 1e18)) return 0.0;
    vec3 across = tangent(pixel, direction, depth, ivec2(1, 0));
    vec3 down = tangent(pixel, direction, depth, ivec2(0, 1));
    vec3 normal = normalize_or(cross(down / pixel_size, across / pixel_size), to_eye);
    float max_radius_pixels = float(min(uint(raster_views[view].size.y) / GTAO_HEIGHT_DIVISOR, GTAO_MAX_PIXELS));
    float radius_pixels = min(settings.radius / pixel_size, max_radius_pixels);
    float radius = radius_pixels * pixel_size;
    if (radius_pixels <= 1.0) return 0.0;
    float falloff = 3.0 / radius;
    // This bias keeps rounded depths, and a normal that is a pixel off, from making a smooth surface its own horizon.
    float rounding = 0.5 * pixel_size + 4e-6 * (abs(depth) + abs(camera.depth_to_metres.y));

    uint slices = settings.slices;
    vec2 pattern = pattern_at(pixel);
    float rotation = pattern.x;
    float step_offset = pattern.y;
    float hidden = 0.0;
    for (uint slice = 0; slice < slices; slice++) {
        float azimuth = (float(slice) + rotation) * PI / float(slices);
        vec2 heading = vec2(cos(azimuth), sin(azimuth));
        vec3 along = (dx * heading.x + dy * heading.y) / pixel_size;
        along = normalize(along - to_eye * dot(along, to_eye));
        vec2 projected = vec2(dot(normal, along), max(dot(normal, to_eye), 1e-4));
        float projected_length = length(projected);
        ivec2 taps[STEPS];
        vec2 tap_depths[STEPS];
        [[unroll]] for (int i = 0; i < STEPS; i++) {
            float along_slice = (float(i) + step_offset) / float(STEPS);
            taps[i] = whole_to_int(round(heading * mix(1.0, radius_pixels, along_slice * along_slice)));
            tap_depths[i] = vec2(depth_at(pixel - taps[i]), depth_at(pixel + taps[i]));
        }
        for (int side = -1; side < 2; side += 2) {
            // Horizons are kept as cosines from the view ray, and start at the tangent plane.
            vec2 tilt = vec2(projected.x * float(side), projected.y) / projected_length;
            float unoccluded = -tilt.x;
            float horizon = unoccluded;
            [[unroll]] for (int i = 0; i < STEPS; i++) {
                float other_depth = side < 0 ? tap_depths[i].x : tap_depths[i].y;
                if (abs(other_depth - depth) > radius) continue;
                vec3 to_other = between(direction, depth, taps[i] * side, other_depth);
                float span = length(to_other);
                float weight = clamp(3.0 - span * falloff, 0.0, 1.0);
                if (dot(to_other, normal) > 0.05 * span + rounding) {
                    horizon = max(horizon, mix(unoccluded, dot(to_other, to_eye) / span, weight));
                }
            }
            if (horizon > unoccluded) hidden += projected_length * integrate_arc(clamp(horizon, -1.0, 1.0), tilt);
        }
    }
    return hidden / float(slices);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    camera = VIEW(view);
    settings = ROW(gtao_settings_table, constants.settings, view);
    is_parallel = is_orthographic(view);
    keys = view_buffer(constants.visibility, view);
    keys.first *= 2;
    min_pixel = ivec2(0, raster_views[view].first_row);
    max_pixel = ivec2(raster_views[view].size.x, raster_views[view].end_row) - 1;
    Table result = view_buffer(constants.occlusion, view);
    PREFETCH(view, pixel, ROW(uint_table, keys, texel_at(at) * 2) | ROW(occlusion_table, result, texel_at(at)))
    bool is_checkered = CHECKERS_OCCLUSION && settings.is_checkered != 0;
    if (is_checkered && !has_own_search(pixel, camera.noise) && !find_next_pixel(view, pixel)) return;
    do {
        float depth = depth_at(pixel);
        float hidden = depth == NOTHING ? 0.0 : occlusion(view, pixel, depth);
        uint steps = whole_to_uint(hidden > 0.0 ? floor(min(hidden * GTAO_STEPS + 0.5, 255.0)) : 0.0);
        ROW(occlusion_table, result, texel_at(pixel)) = floatBitsToUint(depth) & ~255u | steps;
    } while (find_next_pixel(view, pixel) && (!is_checkered || find_next_pixel(view, pixel)));
}
