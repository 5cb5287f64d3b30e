#version 460
#pragma preload
// Ground-truth ambient occlusion (Jimenez et al. 2016): finds the horizons in slices through each pixel's view ray,
// and integrates the cosine-weighted light that they hide.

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

layout(local_size_x = TILE, local_size_y = TILE) in;

STORAGE_TABLE writeonly buffer OcclusionTable { uint at[]; } occlusion_table[];

const int STEPS = 5;
const float NOTHING = 1e30;

ivec2 least, most;

// Along the view's axis.
float depth_at(uint view, ivec2 pixel) {
    uint bits = pixel == clamp(pixel, least, most) ? read_visibility(view, pixel).y : 0;
    return bits == 0 ? NOTHING : metres_at(view, uintBitsToFloat(bits));
}

// From the point at `depth` in one pixel to that at `other_depth` in the pixel `steps` away, without cancellation.
vec3 between(uint view, vec3 direction, float depth, ivec2 steps, float other_depth) {
    vec3 dx = views[view].origin_dx + views[view].direction_dx * other_depth;
    vec3 dy = views[view].origin_dy + views[view].direction_dy * other_depth;
    return direction * (other_depth - depth) + dx * float(steps.x) + dy * float(steps.y);
}

// Along the surface, one pixel on. Of its two sides, it takes the one that runs straight on to this pixel.
vec3 tangent(uint view, ivec2 pixel, vec3 direction, float depth, ivec2 axis) {
    vec2 near = vec2(depth_at(view, pixel - axis), depth_at(view, pixel + axis));
    vec2 bend = abs(2.0 * near - vec2(depth_at(view, pixel - 2 * axis), depth_at(view, pixel + 2 * axis)) - depth);
    bool goes_back = bend.x < bend.y;
    float other = goes_back ? near.x : near.y;
    return between(view, direction, depth, goes_back ? -axis : axis, other == NOTHING ? depth : other) * (goes_back ? -1.0 : 1.0);
}

// The light between the view ray and a horizon at `angle` from it, for a normal at `tilt`.
float arc(float angle, float tilt) {
    return (cos(tilt) - cos(2.0 * angle - tilt) + 2.0 * angle * sin(tilt)) / 4.0;
}

float occlusion(uint view, ivec2 pixel, float depth) {
    vec3 direction = ray_direction(view, vec2(pixel)), to_eye = -normalize(direction);
    vec3 dx = between(view, direction, depth, ivec2(1, 0), depth), dy = between(view, direction, depth, ivec2(0, 1), depth);
    float pixel_size = length(dy);
    vec3 across = tangent(view, pixel, direction, depth, ivec2(1, 0)), down = tangent(view, pixel, direction, depth, ivec2(0, 1));
    vec3 normal = normalize_or(cross(down / pixel_size, across / pixel_size), to_eye);
    float widest = float(min(uint(raster_views[view].size.y) / GTAO_HEIGHT_DIVISOR, GTAO_MAX_PIXELS));
    float reach = min(ROW(gtao_settings_table, constants.settings, view).radius / pixel_size, widest), radius = reach * pixel_size;
    if (!(reach > 1.0)) return 0.0;
    // Rounded depths and a normal that is a pixel off must not make a smooth surface its own horizon.
    float rounding = 0.5 * pixel_size + 4e-6 * (abs(depth) + abs(views[view].depth_to_metres.y));

    uint cell = uint(pixel.x & 3) * 4 + uint(pixel.y & 3), slices = ROW(gtao_settings_table, constants.settings, view).slices;
    float turn = to_unit_float((cell * 5u << 28) + views[view].noise), stagger = to_unit_float(bitfieldReverse(cell) + hash(views[view].noise));
    float hidden = 0.0;
    for (uint slice = 0; slice < slices; slice++) {
        float around = (float(slice) + turn) * PI / float(slices);
        vec2 heading = vec2(cos(around), sin(around));
        vec3 along = (dx * heading.x + dy * heading.y) / pixel_size;
        along = normalize(along - to_eye * dot(along, to_eye));
        vec2 projected = vec2(dot(normal, along), max(dot(normal, to_eye), 1e-4));
        for (float side = -1.0; side < 2.0; side += 2.0) {
            float tilt = atan(projected.x * side, projected.y), open = -sin(tilt), horizon = open;
            for (int i = 0; i < STEPS; i++) {
                float share = (float(i) + stagger) / float(STEPS);
                ivec2 steps = ivec2(round(heading * side * mix(1.0, reach, share * share)));
                float other_depth = depth_at(view, pixel + steps);
                if (abs(other_depth - depth) > radius) continue;
                vec3 to_other = between(view, direction, depth, steps, other_depth);
                float span = length(to_other), weight = clamp(3.0 - 3.0 * span / radius, 0.0, 1.0);
                if (dot(to_other, normal) > 0.05 * span + rounding) horizon = max(horizon, mix(open, dot(to_other, to_eye) / span, weight));
            }
            if (horizon > open) hidden += length(projected) * (arc(tilt + PI / 2.0, tilt) - arc(acos(min(horizon, 1.0)), tilt));
        }
    }
    return hidden / float(slices);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    least = ivec2(0, raster_views[view].first_row);
    most = ivec2(raster_views[view].size.x, raster_views[view].end_row) - 1;

    float depth = depth_at(view, pixel), hidden = depth == NOTHING ? 0.0 : occlusion(view, pixel, depth);
    uint steps = hidden > 0.0 ? uint(min(hidden * GTAO_STEPS + 0.5, 255.0)) : 0;
    Table result = view_buffer(constants.occlusion, view);
    occlusion_table[result.storage].at[result.first + texel_of(view, pixel)] = floatBitsToUint(depth) & ~255u | steps;
}
