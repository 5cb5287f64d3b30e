#version 460
// Finds each pixel's kernel from its depth or its motion.
//
// An anti-aliased pixel on an edge has some of the nearer surface's colour, but may have the depth of the farther one. It is
// given to the nearer, since it would otherwise spread a halo of that colour, or stay behind as a sharp outline.

#include "include/common.glsl"
#include "camera_blur/interface.glsl"

Spread spread_of_surface(uint view, ivec2 pixel) {
    float depth = max(texelFetch(TEXTURE(view_texture(constants.shapes, view)), pixel, 0).w, 1e-6);
    float most = float(BLUR_REACH * blur.tile_size);
    if (blur.shutter == 0.0) {
        float radius = clamp(blur.confusion.x + blur.confusion.y / depth, -most, most);
        return Spread(vec2(abs(radius), 0.0), sign(radius) * log2(1.0 + abs(radius)) * 2.0);
    }
    vec2 streak = texelFetch(TEXTURE(view_texture(constants.motions, view)), pixel, 0).xy * (0.5 * blur.shutter);
    streak = is_below(streak.xyy, 1e15) ? streak * (most / max(length(streak), most)) : vec2(0.0);
    return Spread(streak, log2(depth) * 8.0);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    load_settings(view);
    uint source = view_texture(constants.source, view);
    ivec2 last = textureSize(TEXTURE(source), 0) - 1;
    vec4 color = texelFetch(TEXTURE(source), pixel, 0);
    Spread spread = spread_of_surface(view, pixel);
    [[dont_unroll]] for (int side = 0; side < 4; side++) {
        ivec2 way = (side < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (1 - 2 * (side & 1));
        ivec2 neighbour = clamp(pixel + way, ivec2(0), last);
        Spread nearer = spread_of_surface(view, neighbour);
        if (nearer.order > spread.order - 1.0) continue;
        vec4 opposite = texelFetch(TEXTURE(source), clamp(pixel - way, ivec2(0), last), 0);
        vec4 across = texelFetch(TEXTURE(source), neighbour, 0) - opposite;
        if (dot(color - opposite, across) > 0.08 * dot(across, across)) spread = nearer;
    }
    imageStore(IMAGE(half_images, view_image(constants.destination, view)), pixel, vec4(spread.kernel, spread.order, 0.0));
}
