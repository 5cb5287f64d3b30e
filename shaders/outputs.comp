#version 460
// Writes one view's metric depth, normals or ids as tightly packed rows, for reading back.

#define TEXTURED
#include "common.glsl"
#include "views.glsl"
#include "surface.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER(BIND_OUTPUT) writeonly buffer Output { uint words[]; };

const uint INFINITY_BITS = 0x7F800000;

void main() {
    uint view = constants.view;
    ivec2 pixel;
    if (!pixel_in_tile(view, FOLDED_WORKGROUP, gl_LocalInvocationID.xy, pixel)) return;
    uint texel = texel_of(view, pixel) - texel_of(view, ivec2(0, views[view].rows.x));

    if (constants.mode == OUTPUT_DEPTH) {
        float depth = texelFetch(textures[constants.image], pixel, 0).r;
        words[texel] = depth == 0.0 ? INFINITY_BITS : floatBitsToUint(metres_at(view, depth));
        return;
    }

    uvec2 visibility = read_visibility(view, pixel);
    uvec3 value = uvec3(0);
    if (visibility.y != 0) {
        Hit hit = find_hit(visibility.x, constants.chunk_count);
        Instance instance = INSTANCE_AT(hit.slot);
        if (constants.mode == OUTPUT_ID) value.x = instance.id;
        else value = floatBitsToUint(surface_at(view, pixel, hit, instance).normal);
    }
    if (constants.mode == OUTPUT_ID) {
        words[texel] = value.x;
    } else {
        [[unroll]] for (int i = 0; i < 3; i++) words[texel * 3 + i] = value[i];
    }
}
