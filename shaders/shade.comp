#version 460
#pragma variant TEXTURED
#pragma variant TEXTURED LAYERED
// Shades the pixels of one kind of material into pre-exposed radiance, with coverage in alpha. The plain kind
// goes first: it also writes the background, and notes which other kinds each tile holds.

#include "common.glsl"
#include "views.glsl"
#include "surface.glsl"
#include "lighting.glsl"
#include "occlusion.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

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
    uint tile = FOLDED_WORKGROUP;
    if (tile >= constants.tile_count || (KIND != KIND_PLAIN && (tile_kinds[tile] & (1u << KIND)) == 0)) return;
    uint view = view_of_tile(tile);
    ivec2 pixel;
    if (!pixel_in_tile(view, tile - views[view].first_tile, gl_LocalInvocationID.xy, pixel)) return;

    uvec2 visibility = read_visibility(view, pixel);
    if (visibility.y == 0) {
        if (KIND == KIND_PLAIN) imageStore(radiance_images[views[view].radiance_image], pixel, background_at(view, pixel));
        return;
    }
    Hit hit = find_hit(visibility.x, constants.chunk_count);
    Instance instance = INSTANCE_AT(hit.slot);
    uint kind = materials[instance.material].kind;
    if (kind != KIND) {
        if (KIND == KIND_PLAIN && (tile_kinds[tile] & (1u << kind)) == 0) atomicOr(tile_kinds[tile], 1u << kind);
        return;
    }
    Surface s = surface_at(view, pixel, hit, instance);
    vec3 radiance = radiance_of(view, s, pixel, visibility.y, ambient_visibility(view, pixel, s));
    imageStore(radiance_images[views[view].radiance_image], pixel, vec4(radiance, 1.0));
}
