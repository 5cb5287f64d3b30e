#version 460
// The last step of depth peeling: composites each pixel's translucent surfaces over its opaque radiance, and puts the
// nearest one that is at least half opaque in the visibility buffer.

#include "include/common.glsl"

#pragma host begin
struct CompositePeelsConstants {
    ViewBuffer visibility;
    ViewBuffer peels;
    ViewImage color;
    ViewImage transmittance; // the fraction of the background that gets through, and in alpha its mean over RGB
    Table earlier_samples; // how many samples `transmittance` is the mean of so far
};
#pragma host end
PUSH_CONSTANTS(CompositePeelsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "translucency/peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, radiance_images);
BUFFER_TABLE(writeonly, uvec2, visibility_table);

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;

    Peel peel = PEEL_AT(view, pixel);
    vec4 opaque = imageLoad(IMAGE(radiance_images, view_image(constants.color, view)), pixel);
    vec3 arriving = 1.0 - unpack_color(peel.blocked);
    vec3 to_background = min(unpack_color(peel.to_background) + arriving * (1.0 - opaque.a), 1.0);
    vec3 radiance = clamp_to_half(unpack_color(peel.light) + arriving * opaque.rgb);
    float coverage = 1.0 - (to_background.r + to_background.g + to_background.b) / 3.0;
    imageStore(IMAGE(radiance_images, view_image(constants.color, view)), pixel, vec4(radiance, max(coverage, 0.0)));
    uint transmittance = view_image(constants.transmittance, view);
    if (transmittance != NONE) {
        vec4 tint = vec4(to_background, 1.0 - coverage);
        uint earlier = ROW(uint_table, constants.earlier_samples, view);
        if (earlier > 0) {
            tint = mix(imageLoad(IMAGE(radiance_images, transmittance), pixel), tint, 1.0 / float(earlier + 1));
        }
        imageStore(IMAGE(radiance_images, transmittance), pixel, rounded_to_half(tint));
    }
    if (peel.front.y != 0) {
        Table visibility = view_buffer(constants.visibility, view);
        ARRAY(visibility_table, visibility.storage)[visibility.first + texel_of(view, pixel)] = peel.front;
    }
}
