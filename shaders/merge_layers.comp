#version 460
// Puts each pixel's translucent layers over its opaque radiance, and its nearest surface in the visibility buffer.

#include "common.glsl"
#include "views.glsl"
#include "peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(rgba16f) image2D radiance_images[];
STORAGE_TABLE writeonly buffer VisibilityTable { uvec2 at[]; } visibility_table[];

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel)) return;

    Peel peel = PEEL_AT(view, pixel);
    vec4 opaque = imageLoad(radiance_images[views[view].radiance_image], pixel);
    vec3 arriving = 1.0 - unpack_color(peel.blocked);
    vec3 to_background = min(unpack_color(peel.to_background) + arriving * (1.0 - opaque.a), 1.0);
    vec3 radiance = storable(unpack_color(peel.light) + arriving * opaque.rgb);
    float coverage = 1.0 - (to_background.r + to_background.g + to_background.b) / 3.0;
    imageStore(radiance_images[views[view].radiance_image], pixel, vec4(radiance, max(coverage, 0.0)));
    vec4 tint = vec4(to_background, 1.0 - coverage);
    uint earlier = views[view].sample_index;
    if (earlier > 0) tint = mix(imageLoad(radiance_images[views[view].tint_image], pixel), tint, 1.0 / float(earlier + 1));
    imageStore(radiance_images[views[view].tint_image], pixel, tint);
    if (peel.front.y != 0) {
        visibility_table[raster_views[view].storage].at[raster_views[view].first_texel + texel_of(view, pixel)] = peel.front;
    }
}
