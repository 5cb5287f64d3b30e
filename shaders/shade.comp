#version 460
#pragma variant TEXTURED
#pragma variant TEXTURED LAYERED
#pragma variant UNIFORM
#pragma variant TEXTURED UNIFORM
#pragma variant TEXTURED LAYERED UNIFORM
// Shades the pixels of one kind of material into pre-exposed radiance, with coverage in alpha. The kind that
// goes first also writes the background, and notes which other kinds each tile holds.

#include "common.glsl"
#include "views.glsl"
#include "surface.glsl"
#include "lighting.glsl"
#include "occlusion.glsl"

layout(local_size_x = TILE, local_size_y_id = 1) in;

BUFFER(BIND_TILE_KINDS) buffer TileKinds { uint tile_kinds[]; };
IMAGE_TABLE(rgba16f) writeonly image2D radiance_images[];

#if defined(LAYERED)
const uint KIND = KIND_LAYERED;
#elif defined(TEXTURED)
const uint KIND = KIND_TEXTURED;
#else
const uint KIND = KIND_PLAIN;
#endif

vec4 background_at(uint view, ivec2 pixel) {
    if ((views[view].flags & SHOWS_SKY) == 0) return vec4(0.0);
    return vec4(storable(panoramas_at(view, pixel) * exposure_of(view)), 1.0);
}

void main() {
    uint tile = FOLDED_WORKGROUP + (IS_SOFTWARE ? views[constants.view].first_tile : 0);
    bool is_first = constants.is_first_kind != 0;
    if (tile >= constants.tile_count || (!is_first && (tile_kinds[tile] & (1u << KIND)) == 0)) return;
    uint view = IS_SOFTWARE ? constants.view : view_of_tile(tile), id = NONE;
    uint first_sun = IS_SOFTWARE ? constants.first_sun : views[view].first_sun;
    Facet facet;
    [[dont_unroll]] for (uint row = gl_LocalInvocationID.y; row < TILE; row += gl_WorkGroupSize.y) {
        ivec2 pixel;
        if (!pixel_in_tile(view, tile - views[view].first_tile, uvec2(gl_LocalInvocationID.x, row), pixel)) return;
        uvec2 visibility = read_visibility(view, pixel);
        vec4 radiance;
        if (visibility.y == 0) {
            radiance = is_first ? background_at(view, pixel) : vec4(-1.0);
        } else {
            if (!IS_SOFTWARE || visibility.x != id) {
                Hit hit = find_hit(id = visibility.x, constants.chunk_count);
                facet = facet_of(view, hit, INSTANCE_AT(hit.slot));
                uint kind = facet.material.kind;
                if (is_first && kind != KIND && (tile_kinds[tile] & (1u << kind)) == 0) atomicOr(tile_kinds[tile], 1u << kind);
            }
            radiance = vec4(-1.0);
            if (facet.material.kind == KIND) {
                Surface s = surface_at(view, pixel, facet);
                radiance = vec4(radiance_of(view, first_sun, s, pixel, visibility.y, ambient_visibility(view, pixel, s), views[view].trace != NONE), 1.0);
            }
        }
        if (radiance.a >= 0.0) imageStore(radiance_images[views[view].radiance_image], pixel, radiance);
        if (!IS_SOFTWARE) break;
    }
}
