#version 460
#pragma preload
#pragma preload TEXTURED
#pragma variant TEXTURED
#pragma variant TEXTURED EXTENDED
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma variant TEXTURED EXTENDED UNIFORM_TABLES
// Shades the pixels of one kind of material into pre-exposed radiance, with coverage in alpha. The kind that
// goes first also writes the background, and notes which other kinds each tile holds.

#include "include/common.glsl"
#include "gtao/interface.glsl"

#pragma host begin
struct ShadeConstants {
    ViewBuffer visibility;
    ViewBuffer clusters;
    Gtao gtao;
    Table exposure;
    Table atmosphere;
    ViewImage color;
    uint tile_kinds; // a word for each tile, with a bit for each kind of material in it
    uint is_first_kind;
};
#pragma host end
PUSH_CONSTANTS(ShadeConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lighting.glsl"
#include "gtao/filter.glsl"

WORKGROUP_OF_COLUMNS;

STORAGE_TABLE buffer TileKindTable { uint at[]; } tile_kind_table[];
IMAGE_TABLE(rgba16f) writeonly image2D radiance_images[];

#if defined(EXTENDED)
const uint KIND = KIND_EXTENDED;
#elif defined(TEXTURED)
const uint KIND = KIND_TEXTURED;
#else
const uint KIND = KIND_PLAIN;
#endif

vec4 background_at(uint view, ivec2 pixel) {
    if ((views[view].flags & VIEW_SHOWS_SKY) == 0) return vec4(0.0);
    return vec4(clamp_to_half(panoramas_at(view, pixel) * exposure_of(view)), 1.0);
}

void main() {
    uint tile = workgroup_tile();
    bool is_first = constants.is_first_kind != 0;
    if (tile >= dispatch.tile_count || (!is_first && (tile_kind_table[constants.tile_kinds].at[tile] & (1u << KIND)) == 0)) return;
    uint view = workgroup_view();
    PixelRegion region = region_of(view);
    uint color = view_image(constants.color, view);
    bool is_traced = (views[view].flags & VIEW_IS_TRACED) != 0;
    uint id = NONE;
    Primitive facet;
    [[dont_unroll]] for (uint row = gl_LocalInvocationID.y; row < TILE; row += gl_WorkGroupSize.y) {
        ivec2 pixel;
        if (!pixel_in_tile(region, tile - region.first_tile, uvec2(gl_LocalInvocationID.x, row), pixel)) return;
        uvec2 visibility = read_visibility(view, pixel);
        vec4 radiance;
        if (visibility.y == 0) {
            radiance = is_first ? background_at(view, pixel) : vec4(-1.0);
        } else {
            if (!THREADS_WALK_COLUMNS || visibility.x != id) {
                Hit hit = find_hit(id = visibility.x, scene.chunk_count);
                facet = load_primitive(view, hit, INSTANCE_AT(hit.slot));
                uint kind = facet.material.kind;
                if (is_first && kind != KIND && (tile_kind_table[constants.tile_kinds].at[tile] & (1u << kind)) == 0) atomicOr(tile_kind_table[constants.tile_kinds].at[tile], 1u << kind);
            }
            radiance = vec4(-1.0);
            if (facet.material.kind == KIND) {
                Surface s = surface_at(view, pixel, facet);
                radiance = vec4(radiance_of(view, s, pixel, visibility.y, ambient_visibility(view, pixel, s), is_traced), 1.0);
            }
        }
        if (radiance.a >= 0.0) imageStore(radiance_images[color], pixel, radiance);
        if (!THREADS_WALK_COLUMNS) break;
    }
}
