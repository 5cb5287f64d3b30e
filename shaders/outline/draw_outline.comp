#version 460
// Draws selection outlines over a view's finished image, by dilating the mask from outline_mask.comp. With a debug
// view, the mask's colours replace the image first.

#include "include/common.glsl"
#include "include/target.glsl"

#pragma host begin
struct OutlineStyle {
    vec4 color;
    uint shows_debug_view;
};

struct OutlineConstants {
    ViewImage mask;
    Table styles;
    Target target;
};
#pragma host end
PUSH_CONSTANTS(OutlineConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, OutlineStyle, style_table);

const int RADIUS = 2;
const int SPAN = int(TILE) + 2 * RADIUS;

// A bit for each outlined pixel in the tile and around it.
shared uint rows[SPAN];

void main() {
    if (workgroup_tile() >= dispatch.tile_count) return;
    uint view;
    ivec2 pixel;
    // A thread without a pixel still helps to load the tile.
    bool is_in_view = find_pixel(view, pixel);
    uint mask = view_image(constants.mask, view);
    ivec2 local = ivec2(gl_LocalInvocationID.xy);
    ivec2 last = imageSize(IMAGE(target_images, mask)) - 1;
    if (gl_LocalInvocationIndex < SPAN) rows[gl_LocalInvocationIndex] = 0;
    barrier();
    for (int i = int(gl_LocalInvocationIndex); i < SPAN * SPAN; i += int(TILE * TILE)) {
        ivec2 at = ivec2(i % SPAN, i / SPAN);
        float alpha = imageLoad(IMAGE(target_images, mask), clamp(pixel - local + at - RADIUS, ivec2(0), last)).a;
        if (alpha > 0.75) atomicOr(rows[at.y], 1u << at.x);
    }
    barrier();
    Viewport viewport = viewport_of(constants.target, view);
    ivec2 in_target = pixel + viewport.corner;
    if (!is_in_view || !is_visible(viewport, in_target)) return;
    OutlineStyle style = ROW(style_table, constants.styles, view);

    // The line lies just outside the objects.
    float coverage = 0.0;
    [[unroll]] for (int y = -RADIUS; y <= RADIUS; y++) {
        uint row = rows[local.y + RADIUS + y] >> local.x;
        [[unroll]] for (int x = -RADIUS; x <= RADIUS; x++) {
            if ((row & 1u << RADIUS + x) != 0) coverage = max(coverage, min(RADIUS + 1.0 - length(vec2(x, y)), 1.0));
        }
    }
    if ((rows[local.y + RADIUS] & 1u << local.x + RADIUS) != 0) coverage = 0.0;
    if (coverage == 0.0 && style.shows_debug_view == 0) return;

    vec4 color = imageLoad(IMAGE(target_images, constants.target.image), in_target);
    if (style.shows_debug_view != 0) color = vec4(imageLoad(IMAGE(target_images, mask), pixel).rgb, 1.0);
    color = style.color * coverage + color * (1.0 - style.color.a * coverage);
    imageStore(IMAGE(target_images, constants.target.image), in_target, color);
}
