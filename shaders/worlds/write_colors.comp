#version 460
#pragma listed_by_pass
// Writes the radiance of a group of worlds into its outputs, and the colours of the cameras that have a lens. Those are
// filtered from the lens's faces. Tone mapping writes a plain camera's colours itself.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct WriteColorsConstants {
    uint worlds;
    Table views;
    ViewImage radiance;
    Table exposure;
};
#pragma host end
PUSH_CONSTANTS(WriteColorsConstants);
#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/exposure.glsl"
#include "worlds/tables.glsl"
layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readonly, rgba16f, half_images);

#define OWN ROW(world_view_table, constants.views, view)

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uint in_view = uint(pixel.y) * OWN.output_size.x + uint(pixel.x);
    uint index = OWN.first_output + in_view;
    uint image = view_image(constants.radiance, view);

    vec3 radiance = vec3(0.0);
    if (OWN.rays.first == NONE) {
        radiance = imageLoad(IMAGE(half_images, image), pixel).rgb;
    } else {
        SensorRay ray = ROW(sensor_ray_table, OWN.rays, in_view);
        if (ray.face != OWN.face) return;
        ivec2 size = imageSize(IMAGE(half_images, image));
        vec4 color = vec4(0.0);
        for (int i = 0; i < 4 && ray.at.x != NO_RAY; i++) {
            ivec2 corner = ivec2(i & 1, i >> 1);
            ivec2 texel = clamp(ivec2(floor(ray.at)) + corner, ivec2(0), size - 1);
            vec2 weights = 1.0 - abs(vec2(corner) - fract(ray.at));
            radiance += imageLoad(IMAGE(half_images, image), texel).rgb * (weights.x * weights.y);
            if (!has_plane(PLANE_COLOR)) continue;
            vec4 straight = unpackUnorm4x8(ROW(uint_table, OWN.colors, texel.y * size.x + texel.x));
            color += vec4(straight.rgb, 1.0) * (straight.a * weights.x * weights.y);
        }
        if (has_plane(PLANE_COLOR)) PLANE_WORD(PLANE_COLOR, index) = packUnorm4x8(vec4(color.rgb / max(color.a, 1e-6), color.a));
    }
    if (!has_plane(PLANE_RADIANCE)) return;
    radiance /= exposure_of(view);
    [[unroll]] for (uint i = 0; i < 3; i++) PLANE_WORD(PLANE_RADIANCE, index * 3 + i) = floatBitsToUint(radiance[i]);
}
