#version 460
#pragma variant NEIGHBOURS
// Finds the widest kernel in each tile, and with NEIGHBOURS the widest of those that can reach it (McGuire et al. 2012, "A
// Reconstruction Filter for Plausible Motion Blur"). It has a thread for each tile.

#include "include/common.glsl"
#include "camera_blur/interface.glsl"

void main() {
    uint view;
    ivec2 tile;
    if (!find_pixel(view, tile)) return;
    load_settings(view);
#ifdef NEIGHBOURS
    uint tiles = view_texture(constants.tiles, view);
    ivec2 first = max(tile - BLUR_REACH, 0);
    ivec2 end = min(tile + BLUR_REACH + 1, textureSize(TEXTURE(tiles), 0));
#else
    ivec2 first = tile * blur.tile_size;
    ivec2 end = min(first + blur.tile_size, textureSize(TEXTURE(spreads), 0));
#endif
    vec2 widest = vec2(0.0);
    for (ivec2 at = first; at.y < end.y; at = at.x + 1 == end.x ? ivec2(first.x, at.y + 1) : at + ivec2(1, 0)) {
#ifdef NEIGHBOURS
        vec2 kernel = texelFetch(TEXTURE(tiles), at, 0).xy;
        if (length(kernel) < length(vec2(max(abs(at - tile) - 1, 0) * blur.tile_size))) continue;
#else
        vec2 kernel = spread_at(at).kernel;
#endif
        if (dot(kernel, kernel) > dot(widest, widest)) widest = kernel;
    }
    imageStore(IMAGE(half_images, view_image(constants.destination, view)), tile, vec4(widest, 0.0, 0.0));
}
