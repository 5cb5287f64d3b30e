#version 460
#pragma preload
#pragma preload TEXTURED
#pragma variant TEXTURED
#pragma variant TEXTURED EXTENDED
#pragma variant CATCHER
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma variant TEXTURED EXTENDED UNIFORM_TABLES
#pragma variant NO_EFFECTS
#pragma variant NO_EFFECTS NO_SHADOW_MAPS
#pragma variant TEXTURED NO_EFFECTS
#pragma variant TEXTURED NO_EFFECTS NO_SHADOW_MAPS
#pragma user_code surface TEXTURED
// Shades a visibility buffer (Burns and Hunt 2013, "The Visibility Buffer") into pre-exposed radiance, with coverage in
// alpha.
//
// Each kind of material has a variant and a dispatch of its own. The first dispatch also writes the background and
// classifies the tiles, so that the later ones skip the tiles that have none of their kind.

#include "include/common.glsl"
#include "gtao/interface.glsl"

#pragma host begin
struct ShadeConstants {
    ViewBuffer visibility;
    ViewBuffer clusters;
    Gtao gtao;
    ViewBuffer environment_shadows;
    Table exposure;
    Table atmosphere;
    ViewImage color;
    uint tile_kinds; // a word for each tile, with a bit for each kind of material in it
    uint is_first_kind;
    ViewImage traced_light; // this and the next are for catch_shadows.glsl
    uint is_after_rays;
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

BUFFER_TABLE(readwrite, uint, tile_kind_table);
IMAGE_TABLE(readwrite, rgba16f, radiance_images);

#if defined(CATCHER)
const uint KIND = KIND_CATCHER;
#elif defined(EXTENDED)
const uint KIND = KIND_EXTENDED;
#elif defined(TEXTURED)
const uint KIND = KIND_TEXTURED;
#else
const uint KIND = KIND_PLAIN;
#endif

#define TILE_KINDS(tile) ARRAY(tile_kind_table, constants.tile_kinds)[tile]

bool has_kind(uint tile, uint kind) {
    return (TILE_KINDS(tile) & (1u << kind)) != 0;
}

vec4 background_at(uint view, ivec2 pixel) {
    if ((views[view].flags & VIEW_SHOWS_SKY) == 0) return vec4(0.0);
    return vec4(clamp_to_half(panoramas_at(view, pixel) * exposure_of(view)), 1.0);
}

#ifdef CATCHER
#include "shade/catch_shadows.glsl"
#endif

void main() {
    PixelWalk walk = begin_walk();
    bool is_first = constants.is_first_kind != 0;
    if (walk.tile >= dispatch.tile_count) return;
    if (THREADS_WALK_COLUMNS && !is_first && !has_kind(walk.tile, KIND)) return;
    uint view = walk.view;
    uint color = view_image(constants.color, view);

    uint id = NONE;
    Primitive primitive;
    [[dont_unroll]] for (uint i = 0; i < WALK_STEPS; i++, advance(walk)) {
        if (!has_pixel(walk) || (!THREADS_WALK_COLUMNS && !is_first && !has_kind(walk.tile, KIND))) continue;
        ivec2 pixel = walk.pixel;
        uvec2 visibility = read_visibility(view, pixel);

        // A negative alpha means that the pixel belongs to another dispatch.
        vec4 radiance;
        if (visibility.y == 0) {
            radiance = is_first ? background_at(view, pixel) : vec4(-1.0);
        } else {
            if (!THREADS_WALK_COLUMNS || visibility.x != id) {
                id = visibility.x;
                Hit hit = find_hit(view, id, scene.chunk_count);
                primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
            }
            uint kind = primitive.material.kind;
            radiance = vec4(-1.0);
            if (kind == KIND) {
                Surface s = surface_at(view, pixel, primitive);
#ifdef CATCHER
                radiance = catch_shadows(view, s, walk, visibility.y, color);
#else
                vec2 ambient = HAS_EFFECTS ? ambient_visibility(view, pixel, s) : vec2(1.0);
                // Reading this before the loop would make old Radeons spill.
                bool is_traced = (views[view].flags & VIEW_IS_TRACED) != 0;
                radiance = vec4(radiance_of(view, s, walk.corner, visibility.y, ambient, is_traced), 1.0);
#endif
            } else if (is_first && !has_kind(walk.tile, kind)) {
                atomicOr(TILE_KINDS(walk.tile), 1u << kind);
            }
        }
        if (radiance.a >= 0.0) imageStore(IMAGE(radiance_images, color), pixel, radiance);
    }
}
